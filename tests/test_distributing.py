"""Independent queries on several workers."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from hybrid import ImpossibleEvidenceError, Program

RINGS = """
P::link(R,X,Y) :- between(1,3,R), between(0,7,X), member(D,[1,3]), Y is (X+D) mod 8, P is R/5.
reach(_,0).
reach(R,Y) :- reach(R,X), link(R,X,Y).
evidence(reach(2,4)).
query(reach(R,6)) :- between(1,3,R).
"""


def test_the_number_of_workers_changes_no_digit(hybrid_command):
    alone = hybrid_command("--format", "json", stdin=RINGS).stdout
    assert alone.count("reach") == 3
    assert hybrid_command("--format", "json", "--jobs", "2", stdin=RINGS).stdout == alone


def test_an_executor():
    program = Program(RINGS)
    with ThreadPoolExecutor(3) as executor:
        assert program.marginals(executor=executor) == program.marginals()
        with pytest.raises(ImpossibleEvidenceError, match=r"link\(1,0,1\)"):
            seen = {"link(1,0,1)": True, "reach(1,1)": False}
            program.marginals(evidence=seen, executor=executor)
