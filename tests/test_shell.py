"""The shell, piped and through a real terminal."""

import os
import sys
from pathlib import Path

import pexpect
import pytest

from hybrid.cli.command import Options
from hybrid.cli.shell.session import Session
from hybrid.cli.shell.statements import split_statements
from hybrid.errors import HybridError

LIKES = str(Path(__file__).parent.parent / "examples/likes.pl")
END = "-" * 15 + "\n"


@pytest.fixture
def say():
    session = Session(Options([LIKES]), "auto")
    return lambda text: "".join(map(session.answer, split_statements(text)[0]))


def test_statements_end_only_at_a_full_stop():
    text = "a('x. y'). % no. \n0.5::b :- X =.. [f], /* c. */ Y = 0'. , Z = \"d. \".\n  c("
    first, second = split_statements(text)[0]
    assert (first, second[:6], second[-6:]) == ("a('x. y').", "0.5::b", '"d. ".')
    assert split_statements(text)[1] == "c("


def test_answers_and_evidence(say):
    assert say("f(mary,X).") == f"X = pedro,\np: 0.5;\n{END}X = tom,\np: 0.5;\n{END}"
    assert say("l(john,tom) | f(john,mary), \\+f(mary,tom).") == f"p: 0.16;\n{END}"
    assert say("l(tom,X).") == f"p: 0;\n{END}"
    assert say("[H|T] = [1,'A b'].") == f"H = 1,\nT = ['A b'],\np: 1;\n{END}"
    assert say("query(l(john,tom)).").split() == say("query.").split() == ["l(john,tom):", "0.24"]


def test_zero_answers_are_an_option(say):
    question = "f(mary,X) | \\+f(mary,tom)."
    assert "tom" not in say(question)
    assert "X = tom,\np: 0;" in say(f"option(show_zero, yes). {question}")


def test_a_mistyped_observation_can_be_undone(say):
    assert say("0.2::a. evidence(nosuch). undo. a.") == f"p: 0.2;\n{END}"


def test_typed_clauses(say):
    say("0.2::a; 0.3::b. assert(sure). c :- a, sure. evidence(\\+b).")
    assert say("c.") == f"p: {0.2 / 0.7:.8g};\n{END}"
    assert say("listing(b). listing(sure/0).") == "0.2::a; 0.3::b.\nsure.\n"
    assert say("listing.").startswith("l(X,Y) :- f(X,Y).\n")
    assert say("reset. listing.") == ""


def test_consulting_again_replaces_the_file_and_a_bad_one_changes_nothing(say, model_file):
    path = model_file("0.5::a. 0.5::b. evidence((a ; b)).")
    assert "p: 0.66666667;" in say(f"consult('{path}'). 0.5::c :- a. a.")
    model_file("0.1::a.")
    assert "p: 0.05;" in say(f"['{path.with_suffix('')}']. c.")
    with pytest.raises(HybridError, match="syntax"):
        say(f"consult('{model_file('0.9::a. b(.', 'bad.pl')}').")
    assert "p: 0.1;" in say("a.")


def test_other_tasks(say):
    assert "% P=0.4\n" in say("explain(l(john,tom) | f(john,mary)).")
    assert "\\+f(mary,tom)\n" in say("mpe | \\+f(mary,tom).")
    assert say("sample(2, l(mary,tom)) | f(mary,tom).") == f"l(mary,tom).\n{END}" * 2


def test_piped(hybrid_command):
    typed = f"\ufeffconsult('{LIKES}').\r\nnosuch.\nl(john,\n  tom).\nf(.\nf(john,mary)"
    done = hybrid_command("shell", stdin=typed)
    assert (done.returncode, done.stdout) == (0, f"p: 0.24;\n{END}p: 0.5;\n{END}")
    assert "unknown predicate nosuch/0" in done.stderr and "syntax error" in done.stderr


def spawn(state):
    settings = {"XDG_STATE_HOME": str(state), "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    command = ["-m", "hybrid", "shell", LIKES]
    shell = pexpect.spawn(
        sys.executable, command, env=os.environ | settings, encoding="utf-8", timeout=60
    )
    shell.expect_exact("?-")
    return shell


def ask(shell, keys, answer):
    shell.send(keys)
    shell.expect_exact(answer)
    shell.expect_exact("?-")


def leave(shell, keys):
    shell.send(keys)
    shell.expect(pexpect.EOF)
    shell.close()
    assert shell.exitstatus == 0


@pytest.mark.filterwarnings("ignore:.*forkpty")  # the child only starts a program
def test_in_a_terminal(tmp_path):
    shell = spawn(tmp_path)
    ask(shell, "l(john,\rtom) |\rf(john,mary).\r", "p: 0.48;")
    ask(shell, "nosuch.\r", "unknown predicate nosuch/0")
    shell.send("f(mary,pe\t")
    shell.expect_exact("dro")
    ask(shell, ").\r", "p: 0.5;")
    shell.send("half(typed\x03")
    shell.expect_exact("\n")
    shell.expect_exact("?-")
    shell.send("between(1, 10000000000, X), X < 0.\r")
    shell.expect(r"\x1b\[\?2004l")  # the prompt has let go of the terminal
    shell.delaybeforesend = 0.5
    ask(shell, "\x03", "interrupted")
    shell.delaybeforesend = None
    ask(shell, "l(mary,tom).\r", "p: 0.6;")
    leave(shell, "\x04")

    shell = spawn(tmp_path)
    shell.send("\x1b[A")
    shell.expect_exact("l(mary,tom).")
    ask(shell, "\r", "p: 0.6;")
    leave(shell, "halt.\r")
