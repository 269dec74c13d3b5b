"""Deep terms, long derivations and tight caps end in an answer or a clear message."""

import resource

import pytest

from hybrid import LimitError, ModelError, Program

PEANO = "0.5::a. up(0,z). up(N,s(T)) :- N > 0, M is N-1, up(M,T). q(N,T) :- a, up(N,T)."


def test_a_deep_answer():
    (answer,) = Program(PEANO).marginals("q(20000,_)").answers
    term, depth = answer.args[1], 0
    while term != "z":
        term, depth = term.args[0], depth + 1
    assert (depth, answer.atom.count("s("), answer.probability) == (20000, 20000, 0.5)


@pytest.mark.parametrize(
    ("text", "error", "cause"),
    [
        ("q(X) :- X = f(X).", ModelError, "contains itself"),
        ("0.5::a. q(X) :- a, X = f(X).", ModelError, "contains itself"),
        ("0.5::p(_). q(a) :- X = f(X), p(X).", ModelError, "p/1 contains itself"),
        ("q(X) :- X is 9**(9**9).", LimitError, "integer"),
        ("t(0,a). t(N,f(X,X)) :- succ(M,N), t(M,X). q(X) :- t(60,X).", LimitError, "size of terms"),
    ],
)
def test_an_answer_that_cannot_be_written(text, error, cause):
    with pytest.raises(error, match=cause):
        Program(text).marginals("q(_)", timeout=60)


def capped(gigabytes):
    return lambda: resource.setrlimit(resource.RLIMIT_AS, (gigabytes << 30, gigabytes << 30))


def test_a_cap_on_memory_stops_only_what_needs_more(hybrid_command):
    assert "0.5" in hybrid_command(stdin="0.5::a. query(a).", preexec_fn=capped(1)).stdout
    endless = "0.5::a. p(N) :- a, M is N+1, p(M). query(p(0))."
    done = hybrid_command(stdin=endless, preexec_fn=capped(1))
    assert done.returncode == 1
    assert "memory, in p/1" in done.stderr
