"""The program that the shell has been told, and what each statement does."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from hybrid.api.program import Program
from hybrid.api.statements import Statement, bindings, read_statement
from hybrid.cli.command import Options
from hybrid.cli.shell.statements import split_statements
from hybrid.cli.terminal import Terminal
from hybrid.engines.protocol import EngineName
from hybrid.errors import InputError, UndefinedPredicateError
from hybrid.formats.reading import read_model
from hybrid.formats.results import table
from hybrid.terms import Term, Variable

HELP = """\
Goal.                       the probability of each answer, given the model's evidence
Goal | Evidence.            the same, given more: l(john,X) | f(mary,tom), \\+f(mary,pedro).
query(Goal).                the answers as a table; `query.` asks the model's own queries
explain(Goal).              proofs and influences, or why it fails; also `explain.`
mpe.                        the most probable world; mpe(Goal) is one in which Goal holds
sample.  sample(N).         random worlds; sample(N, Goal) shows the answers to Goal
                            (all of these take `| Evidence`)
consult('file.pl').         load a file, or load it again; also [file].
0.3::a.  b :- a.            add a clause; a plain fact is added with assert(fact).
evidence(Goal).             add evidence
listing.  listing(Name).    show the program
undo.  reset.               forget the last typed clause, or everything
option(show_zero, yes).     show answers with probability 0 too
halt.                       leave, as Ctrl-D does. Ctrl-C stops a question, and Tab completes.
"""
COMMANDS = [
    *["assert", "consult", "evidence", "explain", "halt", "help", "listing", "mpe", "option"],
    *["query", "reset", "sample", "show_zero", "undo"],
]
ANSWER_END = "-" * 15

type Evidence = dict[Any, bool]


class Halt(Exception):
    pass


class Session:
    def __init__(self, options: Options, engine: EngineName) -> None:
        self.options = options
        self._engine = engine
        self._show_zero = False
        self._paths: list[str] = []
        self._typed: list[str] = []
        self._words: set[str] | None = None
        if "-" in (options.paths or ()):
            raise InputError("the shell reads its questions from standard input, not a model")
        self._program = options.terminal.run(lambda: self._load(options.paths or [], []))

    def answer(self, text: str) -> str:
        usual = self.options.terminal
        terminal = Terminal(usual.verbose, usual.memory_limit)  # its clock starts now
        return terminal.run(lambda: self._obey(text), self.options.timeout or None)

    def words(self) -> set[str]:
        """What can be completed."""
        if self._words is None:
            self._words = set(COMMANDS)
            with suppress(InputError):  # a file may have gone since
                for clause in self._clauses():
                    self._words.update(re.findall(r"\b[a-z]\w*", clause))
        return self._words

    def _obey(self, text: str) -> str:
        text = text.removeprefix("?-").lstrip()
        statement = read_statement(self._program, text)
        if _is_clause(statement.term):
            return self._add(text)
        match statement.term:
            case "halt" | "quit" | "exit":
                raise Halt
            case "help":
                return HELP
            case "reset":
                self._program = self._load([], [])
            case "undo":
                self._program = self._load(self._paths, self._typed[:-1])
            case "listing":
                return "".join(f"{clause}\n" for clause in self._clauses())
            case Term("listing", (str(name) | Term("/", (str(name), int())),)):
                return "".join(
                    f"{clause}\n" for clause in self._clauses() if _defines(clause, name)
                )
            case Term("consult" | "use_module", (Term("library", _),)):
                return self._add(f":- {text}")
            case Term("consult", (names,)) | (list() as names):
                self._consult(names if isinstance(names, list) else [names])
            case Term("assert" | "assertz", (_,)):
                return self._add(f"{text[text.index('(') + 1 : text.rindex(')')]}.")
            case Term("option", (name, value)):
                return self._option(name, value)
            case _:
                return self._ask(statement, *_with_evidence(statement.term))
        return ""

    def _ask(self, statement: Statement, question: Any, seen: Evidence) -> str:
        program, engine = self._program, self._engine
        match question:
            case Term("query" | "explain" | "mpe" as name, (inner,)):
                goal, more = _with_evidence(inner)
                return self._report(name, [_as_goal(goal)], seen | more)
            case "query" | "explain" | "mpe":
                return self._report(question, None, seen)
            case "sample":
                return self._sample(1, None, seen)
            case Term("sample", (int(count),)):
                return self._sample(count, None, seen)
            case Term("sample", (int(count), goal)):
                return self._sample(count, [_as_goal(goal)], seen)
        try:
            found = program.marginals([_as_goal(question)], seen, engine=engine)
        except UndefinedPredicateError as error:
            if error.positions:
                raise
            hint = f"{error.hint}\nhint: to add a plain fact, type assert(FACT)."
            raise UndefinedPredicateError(error.message, (), hint) from None
        answers = [each for each in found.answers if each.probability or self._show_zero]
        answers.sort(key=lambda answer: answer.atom)
        lines = []
        for named, answer in zip(bindings(statement, question, answers), answers, strict=True):
            lines += [f"{name} = {value}," for name, value in named]
            lines += [f"p: {answer.probability:.8g};", ANSWER_END]
        return "\n".join(lines or ["p: 0;", ANSWER_END]) + "\n"

    def _report(self, name: str, goals: list[Term] | None, seen: Evidence) -> str:
        program, engine = self._program, self._engine
        if name == "mpe":
            from hybrid.cli.mpe import world_text

            return world_text(program.mpe(goals, seen, engine=engine))
        if name == "query" and (found := program.marginals(goals, seen, engine=engine)):
            return table(found)
        if name == "explain" and (
            why := program.explain(goals, seen, pictures=False, engine=engine)
        ):
            return str(why)
        raise InputError("the program has no query", hint=f"name one: {name}(GOAL).")

    def _sample(self, count: int, goals: list[Term] | None, seen: Evidence) -> str:
        def line(atom: str, value: object) -> str:
            return f"{atom}.\n" if value is True else f"{atom} = {value}.\n"

        worlds = (
            "".join(line(atom, value) for atom, value in world.items() if value is not False)
            for world in self._program.sample(count, goals, seen)
        )
        return "".join(f"{world}{ANSWER_END}\n" for world in worlds)

    def _option(self, name: Any, value: Any) -> str:
        if name == "show_zero" and isinstance(value, Variable):
            return f"show_zero = {'yes' if self._show_zero else 'no'}\n"
        if name != "show_zero" or value not in ("yes", "no"):
            raise InputError("the only option is show_zero, which is yes or no")
        self._show_zero = value == "yes"
        return ""

    def _add(self, clause: str) -> str:
        self._program.add_clauses(clause)
        self._typed.append(clause)
        self._words = None
        return ""

    def _consult(self, names: Sequence[Any]) -> None:
        """All is read afresh, so a file that has changed replaces what it said before."""
        paths = [*self._paths, *map(_file_named, names)]
        distinct = {os.path.realpath(path): path for path in paths}
        self._program = self._load(list(distinct.values()), self._typed)

    def _load(self, paths: list[str], typed: list[str]) -> Program:
        program = self.options.load(paths)
        for clause in typed:
            program.add_clauses(clause)
        self._paths, self._typed, self._words = paths, typed, None
        return program

    def _clauses(self) -> Iterator[str]:
        for path in self._paths:
            yield from split_statements(read_model(path))[0]
        yield from self._typed


def _is_clause(term: Any) -> bool:
    while isinstance(term, Term) and term.name == ";":
        term = term.args[0]
    return isinstance(term, Term) and term.name in (":-", "<-", "-->", "::", "~", "evidence")


def _defines(clause: str, name: str) -> bool:
    head = re.split(r":-|<-|-->|~", clause, maxsplit=1)[0]
    return bool(re.search(rf"(?:^|::|;|\\\+)\s*'?{re.escape(name)}'?\s*(?:[(.;]|$)", head))


def _with_evidence(term: Any) -> tuple[Any, Evidence]:
    if not (isinstance(term, Term) and term.name == "|" and len(term.args) == 2):
        return term, {}
    question, rest = term.args
    seen = []
    while isinstance(rest, Term) and rest.name == "," and len(rest.args) == 2:
        first, rest = rest.args
        seen.append(first)
    return question, dict.fromkeys(map(_as_goal, [*seen, rest]), True)


def _as_goal(term: Any) -> Term:
    """A `str` would be read again as text, which a quoted atom does not survive."""
    if isinstance(term, Term):
        return term
    if type(term) is not str:
        raise InputError("a goal is expected, such as `rain` or `path(a,X)`")
    return Term(term)


def _file_named(name: Any) -> str:
    if not isinstance(name, str) or name == "-":
        raise InputError("consult takes a file's name", hint="put it in quotes: consult('a.pl').")
    path = os.path.expanduser(name)
    return f"{path}.pl" if not os.path.isfile(path) and os.path.isfile(f"{path}.pl") else path
