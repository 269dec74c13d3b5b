"""What all the modes that take a model share: their options, loading, and output."""

import inspect
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from hybrid import __version__, files
from hybrid.bridge.model import MAX_RULES, Source, file_source, text_source
from hybrid.bridge.workers import time_limit_error
from hybrid.cli import MODES
from hybrid.cli.terminal import Terminal, run_and_exit
from hybrid.engines.protocol import EngineName
from hybrid.errors import HybridError, TimeLimitError

if TYPE_CHECKING:
    from hybrid.api.program import Program

KnowledgeOption = Annotated[
    Literal["auto", "bdd", "pyeda", "tree", "sdd", "sddx", "nnf", "ddnnf", "kbest", "fsdd", "fbdd"],
    typer.Option(
        "-k",
        "--knowledge",
        metavar="auto|bdd|pyeda|tree",
        help="The engine. ProbLog's other names mean auto.",
    ),
]
JobsOption = Annotated[int, typer.Option("-j", "--jobs", min=1, help="Use so many processes.")]


def engine_named(knowledge: str) -> EngineName:
    engines: dict[str, EngineName] = {"bdd": "bdd", "pyeda": "pyeda", "tree": "tree"}
    return engines.get(knowledge, "auto")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


@dataclass
class Options:
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="FILE...", help="Models; - is standard input.", show_default=False),
    ] = None
    output: Annotated[
        str | None, typer.Option("-o", "--output", metavar="FILE", help="Write the result here.")
    ] = None
    timeout: Annotated[
        float, typer.Option("-t", "--timeout", min=0, max=1e9, help="Stop after so many seconds.")
    ] = 0
    verbose: Annotated[
        int, typer.Option("-v", "--verbose", count=True, help="Show each stage's time and size.")
    ] = 0
    combine: Annotated[bool, typer.Option("--combine", help="Read all files as one model.")] = False
    semantics: Annotated[
        Literal["instance", "clause"],
        typer.Option(help="One coin for each ground instance of a clause, or for each clause."),
    ] = "instance"
    arguments: Annotated[
        list[str] | None, typer.Option("-a", "--arg", help="An argument for cmd_args/1.")
    ] = None
    libraries: Annotated[
        list[str] | None,
        typer.Option("-L", "--library", help="A directory of libraries, or one to load."),
    ] = None
    trust: Annotated[
        bool, typer.Option("--trust", help="Let the model use the shell, files and Python.")
    ] = False
    max_rules: Annotated[
        int, typer.Option(min=1, help="Stop a grounding that grows past this.")
    ] = MAX_RULES
    max_memory: Annotated[
        float | None,
        typer.Option(
            min=0.1, max=1e6, metavar="GB", help="Memory limit. [default: half the machine's]"
        ),
    ] = None
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False

    @cached_property
    def terminal(self) -> Terminal:
        return Terminal(self.verbose > 0, int(self.max_memory * 2**30) if self.max_memory else None)

    def load(self, paths: Iterable[str]) -> "Program":
        from hybrid.api.program import Program

        return Program(
            sources=[_source(path) for path in paths],
            semantics=self.semantics,
            trusted=self.trust,
            arguments=self.arguments or (),
            libraries=self.libraries or (),
            max_rules=self.max_rules,
        )

    def write(self, pieces: Iterable[str]) -> None:
        if self.output in (None, "-"):
            sys.stdout.writelines(pieces)
        else:
            files.write_text(self.output, pieces)


def _source(path: str) -> Source:
    if path == "-":
        return text_source(files.decode(sys.stdin.buffer.read(), "standard input"), "<stdin>")
    return file_source(path)


class Run:
    """One mode at work on one model."""

    def __init__(self, options: Options, paths: list[str]) -> None:
        self.options = options
        self.paths = paths
        self._start = time.monotonic()

    @property
    def is_one_of_several(self) -> bool:
        return len(self.paths) < len(self.options.paths or ())

    def seconds_left(self) -> float | None:
        limit = self.options.timeout
        return max(0.0, limit - (time.monotonic() - self._start)) if limit else None

    def job[T](self, work: Callable[[], T]) -> T:
        """Do the work within what is left of `-t`."""
        try:
            return self.options.terminal.run(work, self.seconds_left())
        except TimeLimitError as error:
            if self.seconds_left() != 0:
                raise
            raise time_limit_error(self.options.timeout, error.hint) from None

    @cached_property
    def program(self) -> "Program":
        return self.job(lambda: self.options.load(self.paths))


type Output = str | Iterable[str]
"""All of a mode's text, or its pieces as they come. Line ends are included."""


def mode(
    *,
    ignored_flags: Iterable[str] = (),
    ignored_options: Iterable[str] = (),
    web: bool = False,
    together: bool = False,
    needs_model: bool = True,
    epilog: str | None = None,
) -> Callable[[Callable[..., Output]], typer.Typer]:
    """Make a command of a function that takes a `Run`, and then its own Typer options.

    The ignored flags, and options with a value, only tune ProbLog's internals. With `web`,
    ProbLog's `--web` means `--format json`. With `together`, one run gets all the files.
    """

    def decorate(function: Callable[..., Output]) -> typer.Typer:
        own = list(inspect.signature(function).parameters.values())[1:]
        shared = inspect.signature(Options).parameters
        hidden = [_hidden("ignored_flag", ignored_flags, bool)]
        hidden += [_hidden("ignored_option", ignored_options, list[str] | None)]
        hidden += [_hidden("web", ["--web"] * web, bool)]

        def command(context: typer.Context, **values: Any) -> None:
            options = Options(**{name: values[name] for name in shared})
            if mistake := _mistake_in(options, needs_model):
                context.fail(mistake)
            settings = {parameter.name: values[parameter.name] for parameter in own}
            if values.get("web"):
                settings["format"] = "json"
            run_and_exit(
                options.terminal,
                lambda: _run_all(options, together, lambda run: function(run, **settings)),
            )

        parameters = [*inspect.signature(command).parameters.values()][:1]
        parameters += [*own, *shared.values(), *filter(None, hidden)]
        signature = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in parameters])
        command.__signature__ = signature  # type: ignore[attr-defined]
        command.__annotations__ = {p.name: p.annotation for p in parameters}
        app = plain_app()
        app.command(help=function.__doc__, epilog=epilog)(command)
        return app

    return decorate


def _mistake_in(options: Options, needs_model: bool) -> str | None:
    if not options.paths:
        return "no model given" if needs_model and sys.stdin.isatty() else None
    for path in options.paths:
        if not os.path.exists(path) and path != "-":
            from hybrid.bridge.callbacks import closest

            for meant in closest(path.lower(), list(MODES)):
                return (
                    f"there is no file {path}; did you mean `hybrid {meant}`? A mode comes first."
                )
    if lost := files.overwritten([options.output], options.paths):
        return f"the output would overwrite {lost}"
    return None


def plain_app() -> typer.Typer:
    return typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def _hidden(name: str, spellings: Iterable[str], kind: Any) -> inspect.Parameter | None:
    if not (flags := list(spellings)):
        return None
    annotation = Annotated[kind, typer.Option(*flags, hidden=True)]
    default = False if kind is bool else None
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )


def _run_all(options: Options, together: bool, answer: Callable[[Run], Output]) -> int:
    paths = options.paths or ["-"]
    failures = 0

    def pieces(run: Run) -> Iterable[str]:
        output = answer(run)
        return [output] if isinstance(output, str) else output

    def each_file() -> Iterator[str]:
        nonlocal failures
        for path in paths:
            try:
                yield from pieces(Run(options, [path]))
            except HybridError as error:
                sys.stdout.flush()
                options.terminal.error(error)
                failures += 1

    alone = together or options.combine or len(paths) == 1
    options.write(pieces(Run(options, paths)) if alone else each_file())
    return min(failures, 1)
