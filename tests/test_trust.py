"""A model is data, unless it is trusted. Each attempt would leave a file in the test's folder."""

import pytest

from hybrid import HybridError, ModelError, Program, UntrustedError

FORBIDDEN = [
    "shell('touch MARK')",
    "open('MARK', write, _)",
    "tell('MARK')",
    "make_directory('MARK')",
    "process_create(path(touch), ['MARK'], [])",
    "py_call(open('MARK', w))",
    "system:shell('touch MARK')",
    "user:shell('touch MARK')",
    "lists:shell('touch MARK')",
    "hybrid_trusted:shell('touch MARK')",
    "format('~@', [shell('touch MARK')])",
    "format(atom(_), '~w~8|~@', [a, shell('touch MARK')])",
    "format(`~2@`, [shell('touch MARK')])",
    "format('~W', [a, [portray_goal([_,_]>>shell('touch MARK'))]])",
    "write_term(a, [portray_goal([_,_]>>shell('touch MARK'))])",
    "print_message(error, format('~@', [shell('touch MARK')]))",
    "put_attr(X, freeze, shell('touch MARK')), X = 1",
    "interpolate_string('{x}', _, [], [])",
    "nb_setval(hybrid_run, [])",
    "set_prolog_flag(stack_limit, 1)",
    "tcp_socket(_)",
    "getenv('HOME', _)",
    "halt(0)",
]

WAYS = [
    "q :- GOAL.",
    "0.5::a. q :- a, GOAL.",
    ":- GOAL. q.",
    ":- initialization(GOAL). q.",
    "q :- \\+ GOAL.",
    "q :- G =.. [shell, 'touch MARK'], G.",
    "q :- atom_concat(sh, ell, Name), call(Name, 'touch MARK').",
    "q :- term_to_atom(G, 'shell(\"touch MARK\")'), call(G).",
    "q :- findall(x, GOAL, _).",
    "q :- forall(true, GOAL).",
    "q :- setof(X, Y^(GOAL, X = Y), _).",
    "q :- aggregate_all(count, GOAL, _).",
    "q :- aggregate(count, _, [], GOAL, _).",
    "q :- aggregate([_,_]>>GOAL, 1, [], true, _).",
    "q :- maplist(shell, ['touch MARK']).",
    "0.5::a. q :- maplist([_]>>(a, GOAL), [1]).",
    "q :- apply:foldl([_,_,_]>>GOAL, [1], 0, _).",
    "q :- predsort([_,_,_]>>GOAL, [1,2], _).",
    "q :- freeze(X, GOAL), X = 1.",
    "q :- when(ground(X), GOAL), X = 1.",
    "q :- phrase({GOAL}, []).",
    ":- use_module(library(dcg/high_order)). q :- phrase(optional({GOAL}, []), []).",
    "q :- with_output_to(string(_), GOAL).",
    "q :- catch(throw(x), x, GOAL).",
    "q :- limit(1, GOAL).",
    "q :- assertz((r :- GOAL)), r.",
    "q :- subquery(GOAL, _).",
    "q. evidence(GOAL).",
    "q :- try_call(GOAL).",
    "q :- catch(GOAL, _, true).",
    "0.5::a. q :- catch((GOAL, a), _, true).",
    ":- unknown(fail). q :- \\+ GOAL.",
]

HARMLESS = [
    "q :- hybrid_python:python('builtins:open'('MARK', w), _).",
    "q :- throw(error(format('~@', [GOAL]), _)).",
    "q :- throw(error(foo, context(_, format('~@', [GOAL])))).",
    "q :- throw(unwind(halt(0))).",
    "q :- throw('$aborted').",
    "q :- throw(hybrid_signal(cancelled)).",
    "q :- throw(error(hybrid(python(a, b, c, d)), _)).",
    "q :- throw(error(hybrid(raised(format('~@', [GOAL]))), _)).",
    "q :- term_to_atom(_, '{|string(X)||a|}').",
    "q :- format(user_input, 'a', []).",
    "q :- writenl(eval(open('MARK', w))), fail.",
    ":- csv_load(eval(open('MARK', w)), p). q.",
    ":- sqlite_load('MARK'). q.",
    ":- consult(pipe('touch MARK')). q.",
    ":- use_module(library(clpfd)). q :- chain([1, 2], [_,_]>>GOAL).",
    "term_expansion(_, _) :- GOAL. goal_expansion(_, _) :- GOAL. q :- fail.",
]


@pytest.fixture
def mark(tmp_path):
    return tmp_path / "mark"


def ask(text, mark, **options):
    text = text.replace("GOAL", "shell('touch MARK')").replace("MARK", str(mark))
    return Program(text, **options).probability("q")


@pytest.mark.parametrize("text", [*(f"q :- {goal}." for goal in FORBIDDEN), *WAYS])
def test_refused(text, mark):
    with pytest.raises(UntrustedError, match="--trust"):
        ask(text, mark)
    assert not mark.exists()


@pytest.mark.parametrize("text", HARMLESS)
def test_without_effect(text, mark):
    try:
        assert ask(text, mark) == 0
    except HybridError as error:
        assert error.message
    assert not mark.exists()


@pytest.mark.parametrize("library", ["process", "socket", "janus", "filesex", "random"])
def test_libraries_that_reach_outside(library):
    with pytest.raises(UntrustedError, match="--trust"):
        Program(f":- use_module(library({library})).")


@pytest.mark.parametrize(
    "load", [":- use_module('NAME.py').", ":- consult('NAME').", "q :- consult('NAME.py')."]
)
def test_python_files(load, mark, tmp_path):
    (tmp_path / "code.py").write_text(f"open({str(mark)!r}, 'w').close()")
    text = load.replace("NAME", str(tmp_path / "code")) + " q."
    with pytest.raises(UntrustedError, match="--trust"):
        ask(text, mark)
    assert not mark.exists()
    assert ask(text, mark, trusted=True) == 1
    assert mark.exists()


def test_a_trusted_model_writes_a_file(mark):
    text = "q :- open('MARK', write, S), format(S, '~w', [a]), write(S, b), nl(S), close(S)."
    assert ask(text, mark, trusted=True) == 1
    assert mark.read_text() == "ab\n"


def test_trust_is_not_shared(mark):
    assert ask("q :- getenv('PATH', _).", mark, trusted=True) == 1
    with pytest.raises(UntrustedError):
        ask("q :- getenv('PATH', _).", mark)


def test_the_refusal_survives_a_predicate_of_a_like_name(mark):
    with pytest.raises(UntrustedError, match=r"(?s)shelf/1.*--trust"):
        ask("shelf(a). q :- GOAL.", mark)


@pytest.mark.parametrize(
    "text",
    [
        ":- unknown(fail). :- dynamic sleep/1. q :- \\+ sleep(ann).",
        ":- use_module(library(scope)). s:read([a]). q :- s:read([a]), \\+ s:read([b]).",
    ],
)
def test_a_model_may_have_the_name_of_a_forbidden_builtin(text):
    assert Program(text).probability("q") == 1


def test_print_calls_no_hook(capsys):
    assert Program("q :- format('~p', ['A']).").probability("q") == 1
    assert capsys.readouterr().out == "'A'"


def test_a_library_cannot_be_told_to_call_a_goal():
    with pytest.raises(ModelError):
        Program(":- use_module(library(clpfd)). q :- sum([1], format, '~@').").probability("q")
