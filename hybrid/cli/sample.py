"""`hybrid sample`: random worlds, or estimates from them."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from hybrid.cli.command import JobsOption, Output, Run, mode
from hybrid.cli.text import headed, json_line, warn_of_no_query
from hybrid.errors import TimeLimitError
from hybrid.formats.results import table
from hybrid.tasks.intervals import last_in_time

if TYPE_CHECKING:
    from hybrid.tasks.sampling.batches import Batch, Samples


def _flag(name: str, purpose: str) -> Any:
    return typer.Option(name, help=purpose)


@mode(
    ignored_flags=[
        *["--propagate-evidence", "--dont-propagate-evidence", "--full-trace", "--progress"],
    ],
    web=True,
)
def app(
    run: Run,
    count: Annotated[
        int | None,
        typer.Option(
            "-N",
            "-n",
            min=0,
            help="How many samples; 0 is until -t or Ctrl-C. [default: 1, or 0 with --estimate]",
        ),
    ] = None,
    estimate: Annotated[
        bool, _flag("--estimate", "Print each query's probability and a 95% interval.")
    ] = False,
    with_facts: Annotated[
        bool, _flag("--with-facts", "Add the heads of the probabilistic clauses that are reached.")
    ] = False,
    with_probability: Annotated[
        bool, _flag("--with-probability", "Add the probability of the outcomes that were drawn.")
    ] = False,
    as_evidence: Annotated[bool, _flag("--as-evidence", "Write examples for lfi.")] = False,
    oneline: Annotated[bool, _flag("--oneline", "Write each sample on one line.")] = False,
    strip_tag: Annotated[bool, _flag("--strip-tag", "Write each atom's first argument.")] = False,
    seed: Annotated[
        float | None, typer.Option("-s", "--seed", help="Draw the same samples each time.")
    ] = None,
    jobs: JobsOption = 1,
    format: Annotated[Literal["text", "json"], typer.Option()] = "text",
) -> Output:
    """Print the queries that hold in random worlds that agree with the evidence."""
    if estimate:
        return _estimate(run, count or None, seed, jobs, format)
    from hybrid.cli.listing import Listing

    wanted = 1 if count is None else count or None
    drawn = run.program.iter_samples(
        wanted, seed=seed, with_facts=with_facts, with_probability=with_probability, jobs=jobs
    )
    batches = _in_time(run, drawn, wanted)
    listing = Listing(as_evidence, oneline, strip_tag)
    if format == "json":
        return listing.json_lines(run, batches)
    return listing.text(batches, before=headed(run, ""))


def _in_time(run: Run, drawn: Iterator["Samples"], wanted: int | None) -> Iterator["Batch"]:
    done = 0
    try:
        while samples := run.job(lambda: next(drawn, None)):
            if not done and not any(batch.atoms for batch in samples.batches):
                warn_of_no_query(run)
            done += len(samples)
            with nullcontext() if wanted else _holding_back_ctrl_c():
                yield from samples.batches
    except (TimeLimitError, KeyboardInterrupt) as reason:
        if not done or (wanted and isinstance(reason, KeyboardInterrupt)):
            raise
        _say_if_short(run, done, wanted)


@contextmanager
def _holding_back_ctrl_c() -> Iterator[None]:
    """It is how an endless run ends, so it must not spoil what is being written. A second does."""
    held: list[int] = []

    def hold(number: int, _: object) -> None:
        if held:
            raise KeyboardInterrupt
        held.append(number)

    usual = {number: signal.signal(number, hold) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
    if held:
        raise KeyboardInterrupt


def _say_if_short(run: Run, done: int, wanted: int | None) -> None:
    if wanted and done < wanted:
        run.options.terminal.say(f"warning: stopped after {done:,} of {wanted:,} samples")


def _estimate(run: Run, wanted: int | None, seed: float | None, jobs: int, format: str) -> str:
    program, terminal = run.program, run.options.terminal
    if not wanted and not run.options.timeout:
        terminal.say("sampling until Ctrl-C; -N or -t sets an end")
    start = time.perf_counter()
    improving = program.iter_estimates(n=wanted, seed=seed, jobs=jobs)
    found = last_in_time(improving, run.job, (TimeLimitError, KeyboardInterrupt))
    rate = found.samples / (time.perf_counter() - start)
    _say_if_short(run, found.samples, wanted)
    if not found:
        warn_of_no_query(run)
    if found.caveat:
        terminal.say(f"warning: {found.caveat}")
    if format == "json":
        content = {
            "probabilities": dict(sorted(found.items())),
            "intervals": dict(sorted(found.intervals.items())),
            "samples": found.samples,
            "effective_samples": found.effective_samples,
        }
        return json_line(run, content)
    lines = [f"% Probability estimate after {found.samples} samples ({rate:.4f} samples/second):\n"]
    if found.effective_samples < found.samples:
        lines.append(f"% They are weighted, and worth {found.effective_samples:.0f} samples.\n")
    cells = {
        atom: f"{found[atom]:<10.8g}\t(95%: {low:.4g} .. {high:.4g})"
        for atom, (low, high) in found.intervals.items()
    }
    return headed(run, "".join([*lines, table(cells)]))
