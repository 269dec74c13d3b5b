"""Every snippet of the manual runs.

- `console`: each `$` line gives the output under it, where `...` stands for anything;
- `pycon`: doctests, which share names within a page;
- `prolog`: a model that loads. With `?-` lines it is code for swipl, whose goals must succeed.
  If its first line is a comment such as `% coins.pl`, later snippets find it under that name.
"""

import doctest
import re
import subprocess
from pathlib import Path

import pytest

from hybrid import Program

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
LENIENT = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
SWIPL = ["swipl", "-p", f"library={ROOT / 'prolog'}", "-q", "--on-error=status"]


def run_console(text, _):
    for command, expected in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
        plain = command.replace("./run swipl", " ".join(SWIPL[:3])).replace("./run ", "")
        done = subprocess.run(
            ["bash", "-c", f"({plain}) 2>&1"], input="", capture_output=True, encoding="utf-8"
        )
        if not doctest.OutputChecker().check_output(expected, done.stdout, LENIENT):
            assert done.stdout == expected, command


def run_pycon(text, names):
    test = doctest.DocTestParser().get_doctest(text, {}, "snippet", None, 0)
    test.globs = names
    assert doctest.DocTestRunner(optionflags=LENIENT).run(test, clear_globs=False).failed == 0


def run_prolog(text, _):
    if named := re.match(r"% (\S+\.\w+)\n", text):
        Path(named[1]).write_text(text, "utf-8")
    if not re.search(r"^\?- |library\(hybrid\)", text, re.M):
        Program(text)
        return
    header = "" if "library(hybrid)" in text else ":- use_module(library(hybrid)).\n"
    Path("snippet.pl").write_text(header + text, "utf-8")
    done = subprocess.run(
        [*SWIPL, "-g", "halt", "snippet.pl"], input="", capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "Goal (directive) failed" not in done.stderr


RUNNERS = {"console": run_console, "pycon": run_pycon, "prolog": run_prolog}
NOT_RUN = {"text", "sh"}  # output on its own, and commands that install or take minutes


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_snippets(page, tmp_path, monkeypatch):
    for directory in ("examples", "benchmarks"):
        (tmp_path / directory).symlink_to(ROOT / directory)
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "snippet"}
    for kind, text in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        if kind not in NOT_RUN:
            RUNNERS[kind](text, names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
