"""Files of `evidence` facts, with a line of dashes between one example and the next.

Such a file repeats a few facts many times, so Prolog reads each spelling of a fact only once. An
example that holds anything else, a mistake included, is run as a program.
"""

import re
from array import array
from collections.abc import Iterator, Mapping
from itertools import batched, chain

import numpy as np

from hybrid.bridge.learning import Sighting, read_evidence, run_example
from hybrid.bridge.model import Goal
from hybrid.bridge.spelling import clause_start, line_at
from hybrid.errors import HybridError, ParseError, Position
from hybrid.job import checkpoint, warn
from hybrid.tasks.learning.examples import Collection, Sightings

_SEPARATOR = re.compile(r"\n[ \t]*---[^\n]*")
_FACT_END = re.compile(r"\)\.(?=\s|\Z)")
_COMMENT = re.compile(
    r"""(%[^\n]*|/\*[\s\S]*?\*/)|0(?<!\w0)'\\?.|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*\""""
)
_BLOCKS_AT_ONCE = 2000


class EvidenceFile:
    def __init__(self, module: str, name: str, text: str, goals: Mapping[Goal, int]) -> None:
        """`goals` must number any goal that it is asked for."""
        self._module, self._name, self._text, self._goals = module, name, text, goals
        self._codes: dict[str, int | None] = {}
        """By a fact's text: its goal's number plus 1, times its sign; None for other text."""
        self._spans: list[tuple[int, int]] = []
        """Where each distinct example is first found."""
        self._has_warned = False
        self._bare = _without_comments(text)

    def collection(self) -> Collection:
        counts = self._count_examples()
        codes, sizes = array("i"), []
        for batch in batched(enumerate(counts), _BLOCKS_AT_ONCE):
            checkpoint()
            split = [(number, _FACT_END.split(block)) for number, block in batch]
            self._read_facts(chain.from_iterable(facts[:-1] for _, facts in split))
            for number, (*facts, rest) in split:
                found = list(map(self._codes.__getitem__, facts))
                if None in found or rest.strip():
                    found = [code for code, _ in self._run(number, locating=False)]
                codes.fromlist(found)  # type: ignore[arg-type]
                sizes.append(len(found))
        signed = np.array(codes, np.intp)
        examples = np.repeat(np.arange(len(sizes)), sizes)
        sightings = Sightings(examples, np.abs(signed) - 1, np.sign(signed).astype(np.int8))
        seen = sightings if signed.all() else sightings.where(signed != 0)
        return Collection(seen, list(counts.values()), self._example_name, self._position)

    def _count_examples(self) -> dict[str, int]:
        counts: dict[str, int] = {}
        start, text = 0, f"\n{self._bare}\n---"
        for separator in _SEPARATOR.finditer(text):
            block = text[start + 1 : separator.start()]
            if block in counts:
                counts[block] += 1
            elif block.strip():
                counts[block] = 1
                self._spans.append((start, separator.start() - 1))
            start = separator.end()
        return counts

    def _read_facts(self, facts: Iterator[str]) -> None:
        if new := [fact for fact in dict.fromkeys(facts) if fact not in self._codes]:
            read = read_evidence(self._module, [f"{fact})" for fact in new])
            for fact, sighting in zip(new, read, strict=True):
                self._codes[fact] = sighting and self._code(sighting)

    def _code(self, sighting: Sighting) -> int:
        goal, sign = sighting
        return sign and sign * (self._goals[goal] + 1)

    def _run(self, example: int, locating: bool) -> list[tuple[int, Position | None]]:
        start, stop = self._spans[example]
        try:
            seen, strays, model = run_example(self._text[start:stop], self._name)
        except HybridError as error:
            for each in (error, *(error.others if isinstance(error, ParseError) else ())):
                each.positions = tuple(self._shifted(place, start) for place in each.positions)
            raise
        if strays and not self._has_warned and (stray := model.locate(min(strays))):
            self._has_warned = True
            message = "in an example, a clause that is not evidence has no effect"
            hint = "write evidence(Atom, true) for what was seen; facts belong in the model"
            warn(str(HybridError(message, [self._shifted(stray, start)], hint)))
        places = (model.locate(at) if locating else None for at, _ in seen)
        return [
            (self._code(sighting), place and self._shifted(place, start))
            for (_, sighting), place in zip(seen, places, strict=True)
        ]

    def _shifted(self, place: Position, start: int) -> Position:
        return place._replace(line=place.line + self._text.count("\n", 0, start))

    def _example_name(self, example: int) -> str:
        line, _, _ = line_at(self._text, clause_start(self._bare, self._spans[example][0]))
        return f"the example at {self._name}:{line}"

    def _position(self, example: int, atom: int) -> Position | None:
        found = (place for code, place in self._run(example, True) if abs(code) == atom + 1)
        return next(found, None)


def _without_comments(text: str) -> str:
    """The text with blanks for its comments, so that every offset stays as it is."""
    if "%" not in text and "/*" not in text:
        return text

    def blanked(found: re.Match[str]) -> str:
        return "\n".join(" " * len(line) for line in found[1].split("\n")) if found[1] else found[0]

    return _COMMENT.sub(blanked, text)
