"""`hybrid sample` and `hybrid bounds`."""

import json
import signal
import subprocess
import sys

import pytest

from benchmarks.workloads import workload
from hybrid import Program, TimeLimitError
from hybrid.cli.listing import Listing
from tests.stated import printed_values

SEEN = (
    "0.3::cloudy. 0.8::rain :- cloudy. dry :- \\+rain. evidence(rain). query(dry). query(cloudy). "
)


def listed(text, count=1, as_evidence=False, oneline=False, strip_tag=False, **options):
    samples = Program(text).sample(count, **options)
    return "".join(Listing(as_evidence, oneline, strip_tag).text(samples.batches))


def test_samples_are_written_as_problog_writes_them():
    assert listed(SEEN, 2) == "cloudy.\n----------------\ncloudy.\n"
    assert listed(SEEN, 100).count("----------------\n") == 99
    assert listed(SEEN, with_facts=True, with_probability=True, oneline=True) == (
        "cloudy. rain. % Probability: 0.24\n"
    )
    assert listed(SEEN, as_evidence=True) == "evidence(cloudy).\nevidence(\\+dry).\n"
    assert listed("constant(4)::x. query(x).") == "x = 4.\n"
    assert listed("t(f(1,'a,b'),2). u. query(t(_,_)). query(u).", strip_tag=True) == (
        "f(1,'a,b').\nu.\n"
    )
    assert listed("a.", 2, oneline=True) == "\n\n"


def test_a_probability_below_the_range_of_floats_is_written_rightly():
    text = "0.1::c(I) :- between(1,400,I). evidence(c(_))."
    mantissa, exponent = listed(text, with_probability=True).split()[-1].split("e")
    assert (float(mantissa), exponent) == (1, "-400")


def test_evidence_that_is_written_can_be_read_back():
    model = "0.5::a. 0.5::b. 'x y'(1) :- a. p(1) :- fail. "
    queries = ["(a, b)", "(a ; b)", "\\+a", "\\+ (a, b)", "'x y'(_)", "p(_)"]
    for seed in range(6):
        (sample,) = Program(model).sample(1, queries, seed=seed)
        evidence = listed(model, as_evidence=True, queries=queries, seed=seed)
        assert dict(Program(model + evidence).marginals(queries)) == pytest.approx(
            {atom: float(holds) for atom, holds in sample.items()}
        )


def test_the_command_lists_and_estimates(hybrid_command, model_file):
    model = model_file("0.25::a. query(a).")
    lines = hybrid_command("sample", model, "-N", 9, "-s", 2, "--format", "json").stdout
    expected = Program.from_file(model).sample(9, seed=2)
    assert expected == [json.loads(line)["atoms"] for line in lines.splitlines()]
    output = hybrid_command("sample", model, "--estimate", "-N", 50_000, "-s", 1).stdout
    assert output.startswith("% Probability estimate after 50000 samples (")
    assert printed_values("sample", output) == pytest.approx({"a": 0.25}, abs=0.01)
    assert "(95%: 0.24" in output


def test_bounds_are_rounded_outwards(hybrid_command):
    done = hybrid_command("-k", "kbest", "-", stdin="1/3::a. 0.3::b. query(a). query(b).")
    assert done.stdout == "a:\t0.33333333 .. 0.33333334\nb:\t0.3 .. 0.3\n"


def test_ctrl_c_prints_the_best_bounds_so_far(model_file):
    model = model_file(workload("mesh", 16, 1))
    command = [sys.executable, "-m", "hybrid", "bounds", model, "-v", "--format", "json"]
    with subprocess.Popen(command, stdout=-1, stderr=-1, text=True) as process:
        reports = (line for line in process.stderr if line.startswith("widest interval: 0."))
        next(reports), next(reports)
        process.send_signal(signal.SIGINT)
        ((low, high),) = json.loads(process.stdout.read())["bounds"].values()
    assert process.returncode == 0
    assert 0 < high - low < 1


def test_ctrl_c_ends_endless_samples_cleanly_while_they_are_written(model_file):
    command = [sys.executable, "-m", "hybrid", "sample", model_file("a. query(a)."), "-N", "0"]
    with subprocess.Popen(command, stdout=-1, text=True) as process:
        start = process.stdout.read(100_000)  # the next batch does not fit in the pipe
        process.send_signal(signal.SIGINT)
        output = start + process.stdout.read()
    assert process.returncode == 0
    assert output.endswith("-\na.\n")


def test_web_means_json_and_samples_of_nothing_get_a_warning(hybrid_command):
    done = hybrid_command("sample", "-", "--web", stdin="0.5::a.")
    assert json.loads(done.stdout) == {"atoms": {}}
    assert "has no query" in done.stderr


def test_bounds_that_wait_for_an_endless_grounding_point_to_samples():
    with pytest.raises(TimeLimitError, match="need the whole grounding"):
        Program("0.5::s(_). up(N) :- s(N), M is N+1, up(M).").bounds("up(0)", timeout=0.3)
