"""Models that state their answers in comments, or in NAME.expect beside them.

% mode: prob            the mode to run; lfi reads its examples from NAME.ev
% args: -k bdd          more flags
% expect: ATOM VALUE    a probability, a learnt weight, or 0 or 1 for mpe, map and dt
% score: NUMBER         the score of mpe, map or dt
% error: WORD ...       it must be refused, with each word in the message
"""

import re
import shlex
from dataclasses import dataclass

MODE_FLAGS = {
    "sample": ["--estimate", "-N", "100000", "-s", "1"],
    "lfi": ["-s", "1"],
    "mpe": ["--full"],
}
SLACK = {"sample": 0.012, "lfi": 0.002}


@dataclass
class Case:
    mode: str
    arguments: list
    values: dict
    score: float | None
    error: list | None


def stated(model):
    sidecar = model.with_suffix(".expect")
    text = (sidecar if sidecar.exists() else model).read_text("utf-8", "replace")

    def field(name):
        return re.findall(rf"^% {name}: (.*?)\s*$", text, re.MULTILINE)

    if not (field("expect") or field("score") or field("error")):
        return None
    mode = [*field("mode"), "prob"][0]
    files = [model, model.with_suffix(".ev")] if mode == "lfi" else [model]
    pairs = (line.rsplit(None, 1) for line in field("expect"))
    return Case(
        mode,
        [mode, *files, *MODE_FLAGS.get(mode, []), *shlex.split(" ".join(field("args")))],
        {key(atom): float(value) for atom, value in pairs},
        float(field("score")[0]) if field("score") else None,
        field("error")[0].lower().split() if field("error") else None,
    )


def key(atom):
    return re.sub(r"(?<![\w'\"])[A-Z_]\w*", "_", re.sub(r"\s", "", atom))


def printed_values(mode, output):
    if mode == "lfi":
        weights, heads = re.search(r"^\S+ \[(.*?)\] \[(.*)\] \d+$", output, re.MULTILINE).groups()
        atoms = re.split(r"(?:^|, )t\([^:]*\)::", heads)[1:]
        return dict(zip(map(key, atoms), map(float, weights.split(",")), strict=True))
    if mode == "mpe":
        literals = [line for line in output.splitlines() if line and line[0] != "%"]
        return {key(line.removeprefix("\\+")): float(line[0] != "\\") for line in literals}
    rows = re.findall(r"^(.+):\t *([-+.\de]+)", output, re.MULTILINE)
    return {key(atom): float(value) for atom, value in rows}


def printed_score(output):
    return float(re.search(r"^(?:SCORE|% Probability): (\S+)", output, re.MULTILINE)[1])
