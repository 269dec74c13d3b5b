"""`hybrid lfi MODEL EXAMPLES...`: learning from interpretations."""

import zlib
from typing import Annotated

import typer

from hybrid import files
from hybrid.cli.command import JobsOption, KnowledgeOption, Output, Run, engine_named, mode
from hybrid.errors import InputError


@mode(
    ignored_flags=["--logspace", "--propagate-evidence", "--dont-propagate-evidence"],
    together=True,
)
def app(
    run: Run,
    output_model: Annotated[
        str | None,
        typer.Option("-O", "--output-model", metavar="FILE", help="Write the learnt model here."),
    ] = None,
    max_steps: Annotated[
        int, typer.Option("-n", "--max-steps", min=0, help="Stop after so many steps.")
    ] = 10_000,
    tolerance: Annotated[
        float, typer.Option("-d", "--tolerance", min=0, help="Stop when a step gains no more.")
    ] = 1e-10,
    seed: Annotated[str, typer.Option("-s", "--seed", help="For the random starts.")] = "0",
    prior: Annotated[
        float, typer.Option(min=0, metavar="COUNT", help="Add this count to each outcome.")
    ] = 0,
    restarts: Annotated[
        int, typer.Option(min=0, help="Further runs from random weights. The best one counts.")
    ] = 0,
    normalize: Annotated[
        bool,
        typer.Option("--normalize/--nonormalize", help="Make a disjunction's heads add up to 1."),
    ] = False,
    leak: Annotated[
        float | None,
        typer.Option(
            "-l",
            "--leak-probabilities",
            min=0,
            max=1,
            metavar="P",
            help="Add P::atom for each atom that is seen true.",
        ),
    ] = None,
    knowledge: KnowledgeOption = "auto",
    jobs: JobsOption = 1,
    logger: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write each step's log-likelihood here.")
    ] = None,
) -> Output:
    """Learn the t(_) weights of a model, the first FILE, from the examples in the others.

    Examples are evidence facts with a line of --- between them, or CSV with a column for each
    atom. Prints the log-likelihood, the weights, their heads, and the number of steps.
    """
    model, *examples = run.paths
    if not examples:
        raise InputError("no examples given", hint="the usage is `hybrid lfi MODEL EXAMPLES...`")
    if source := files.overwritten([output_model, logger], run.paths):
        raise InputError(f"the output would overwrite {source}")
    if shared := files.written_twice([run.options.output, output_model, logger]):
        raise InputError(f"two outputs would go to {shared}", hint="give each a file of its own")
    program = run.job(lambda: run.options.load([model]))
    learnt = run.job(
        lambda: program.learn(
            ["/dev/stdin" if path == "-" else path for path in examples],
            max_steps=max_steps,
            tolerance=tolerance,
            seed=int(seed) if seed.isdecimal() else zlib.crc32(seed.encode(errors="replace")),
            prior=prior,
            restarts=restarts,
            normalize=normalize,
            leak=leak,
            engine=engine_named(knowledge),
            jobs=jobs,
        )
    )
    text = run.job(learnt.text) if output_model == "-" else ""
    if output_model and not text:
        run.job(lambda: learnt.write(output_model))
    if logger:
        log = [f"step {n}: log-likelihood {score!r}\n" for n, score in enumerate(learnt.history)]
        if logger == "-":
            text = "".join([*log, text])
        else:
            files.write_text(logger, log)
    values = [float(f"{value:.8g}") for value in learnt.values]
    heads = ", ".join(f"{weight.label}::{weight.head}" for weight in learnt.weights)
    return f"{text}{learnt.log_likelihood!r} {values} [{heads}] {learnt.steps}\n"
