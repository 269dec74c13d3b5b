"""Python functions as predicates."""

import sys

import pytest

from hybrid import InputError, ModelError, Program, Term

MODULE = """
from problog.extern import problog_export, problog_export_nondet, problog_export_raw
from problog.logic import Constant, Term, term2list, unquote

@problog_export("+int", "+int", "-int", "-float")
def divide(a, b):
    return a // b, a / b

@problog_export("+str", "+str", "-str", functor="glue")
def concatenate(a, b):
    return unquote(a) + b

@problog_export("+list", "-list")
def backwards(members):
    return members[::-1]

@problog_export("+term", "-term")
def wrap(term):
    return Term(term.functor, Constant(len(term2list(term.args[0]))), Term.from_string("g(x)"))

@problog_export_nondet("+int", "-int")
def below(limit):
    return list(range(limit))

@problog_export_raw("+term", "+term")
def either(a, b, **context):
    return [(Term("left" if a is None else "given"), b)]
"""


@pytest.mark.parametrize(
    "goal",
    [
        "divide(7, 2, 3, 3.5), \\+ divide(7, 2, 4, _)",
        "glue('A b', \"c\", 'A bc')",
        'backwards([a, "s", 1, [2.5], f(X)], [f(Y), [2.5], 1, "s", a]), X == Y',
        r"""backwards(["\"q\"", '\'q\''], ['\'q\'', "\"q\""])""",
        "wrap(f([a,b]), f(2, g(x)))",
        "findall(X, below(3, X), [0,1,2])",
        "either(X, b), X == left, either(given, _)",
    ],
)
def test_a_file_written_for_problog(goal, model_file):
    model_file(MODULE, "code.py")
    model = model_file(f":- use_module('code.py'). q :- {goal}.")
    assert Program.from_file(model, trusted=True).probability("q") == 1
    assert "problog" not in sys.modules


@pytest.mark.parametrize(
    ("code", "goal", "words"),
    [
        (MODULE, "divide(1, 0, _, _)", "divide/4 raised ZeroDivisionError.*code.py:7"),
        (MODULE, "divide(a, 1, _, _)", "argument 1 of divide must be of type int"),
        (MODULE, "divide(1, _, _, _)", "argument 2 .* is unbound.*model.pl:1"),
        ("def broken(:", "true", "SyntaxError"),
        ("import problog.engine", "true", "not for problog.engine.*code.py:1"),
        ("raise SystemExit", "true", "SystemExit"),
    ],
)
def test_faults_in_a_file(code, goal, words, model_file):
    model_file(code, "code.py")
    model = model_file(f":- use_module('code.py'). q :- {goal}.")
    with pytest.raises(ModelError, match=f"(?s){words}"):
        Program.from_file(model, trusted=True).probability("q")


def test_the_decorator():
    program = Program("P::near(A,B) :- distance(A,B,D), P is 1/D. 0.5::c(1). 0.5::c(2).")

    @program.predicate
    def distance(a, b):
        return abs(a - b) or None

    @program.predicate(name="even")
    def is_even(number):
        return number % 2 == 0

    @program.predicate(outputs=2)
    def parts(term):
        yield from enumerate(term.args)

    assert distance(1, 5) == 4
    assert program.probability("near(1,5)") == 0.25
    assert program.probability("near(1,1)") == 0
    assert program.probability("c(X), even(X)") == 0.5
    assert set(program.marginals("parts(f(a,[1]),_,_)")) == {
        "parts(f(a,[1]),0,a)",
        "parts(f(a,[1]),1,[1])",
    }


def test_a_predicate_belongs_to_one_program_and_can_be_replaced():
    program = Program()
    program.predicate(lambda: Term("f", 1), name="made")
    program.predicate(lambda: Term("f", 2), name="made")
    assert list(program.marginals("made(_)")) == ["made(f(2))"]
    with pytest.raises(ModelError, match="unknown predicate"):
        Program().marginals("made(_)")


def test_a_name_that_is_taken():
    with pytest.raises(InputError, match="p/2"):
        Program("p(1,2).").predicate(lambda x: x, name="p")
