"""The default mode, and what all modes share: input, output, and how a run ends."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

import hybrid
from benchmarks.workloads import workload

WEATHER = "0.3::cloudy. 0.8::rain :- cloudy. query(rain). query(cloudy).\n"
TABLE = "cloudy:\t0.3       \n  rain:\t0.24      \n"
ENDLESS = "0.5::a. spin :- between(1, inf, _), fail. q :- a, spin. query(q).\n"
COMMAND = [sys.executable, "-m", "hybrid"]


def test_the_table_is_problogs(hybrid_command, model_file):
    done = hybrid_command(model_file(WEATHER))
    assert (done.returncode, done.stdout, done.stderr) == (0, TABLE, "")


def test_the_other_formats(hybrid_command):
    prolog = hybrid_command("-", "--format", "prolog", stdin=WEATHER).stdout
    assert prolog == "problog_result(cloudy, 0.3).\nproblog_result(rain, 0.24).\n"
    data = json.loads(hybrid_command("--format", "json", stdin=WEATHER).stdout)
    assert data == {"probabilities": {"cloudy": 0.3, "rain": pytest.approx(0.24)}}


def test_problogs_tuning_flags_change_nothing(hybrid_command):
    flags = ["-k", "sdd", "--nologspace", "--propagate-evidence", "--recursion-limit", "50"]
    assert hybrid_command(*flags, stdin=WEATHER).stdout == TABLE


def test_version_and_a_bad_flag(hybrid_command):
    assert hybrid_command("--version").stdout == f"{hybrid.__version__}\n"
    assert hybrid_command("--colour").returncode == 2


def test_verbose_goes_to_stderr(hybrid_command):
    done = hybrid_command("-v", stdin=WEATHER)
    assert done.stdout == TABLE
    assert all(f"{stage}: " in done.stderr for stage in ("reading", "grounding", "compile"))


def test_several_files_run_apart_and_one_failure_stops_no_other(hybrid_command, model_file):
    bad, good = model_file("query(rain).", "bad.pl"), model_file(WEATHER, "good.pl")
    done = hybrid_command(bad, good)
    assert (done.returncode, done.stdout) == (1, f"Results for {good}:\n{TABLE}")
    assert f"{bad}:1:" in done.stderr


def test_combine(hybrid_command, model_file):
    seen = model_file("evidence(cloudy).", "seen.pl")
    assert "rain:\t0.8 " in hybrid_command("--combine", model_file(WEATHER), seen).stdout


@pytest.mark.parametrize(
    ("name", "cause"), [("absent.pl", "No such file"), (".", "Is a directory")]
)
def test_an_unreadable_file(hybrid_command, tmp_path, name, cause):
    done = hybrid_command(tmp_path / name)
    assert done.returncode == 1
    assert cause in done.stderr


def test_a_misspelt_mode_is_recognised(hybrid_command, model_file):
    done = hybrid_command("smaple", model_file(WEATHER))
    assert (done.returncode, done.stdout) == (2, "")
    assert "did you mean `hybrid sample`" in done.stderr


def test_output_is_utf8_in_any_locale(hybrid_command, model_file):
    model = model_file("0.5::'été'. query('été').", "été.pl")
    plain = {**os.environ, "LC_ALL": "C"}
    assert hybrid_command(model, env=plain).stdout == "été:\t0.5       \n"


def test_an_output_file_is_whole_or_untouched(hybrid_command, tmp_path):
    target = tmp_path / "result.txt"
    assert hybrid_command("-o", target, stdin=WEATHER).stdout == ""
    assert hybrid_command("-o", target, stdin="query(snow).").returncode == 1
    assert target.read_text() == TABLE
    assert list(tmp_path.iterdir()) == [target]


def test_output_to_a_redirected_descriptor_keeps_what_is_there(model_file):
    log = model_file("before\n", "log")
    with open(log, "a") as stream:
        subprocess.run([*COMMAND, model_file(WEATHER), "-o", "/dev/stdout"], stdout=stream)
    assert log.read_text() == "before\n" + TABLE


def test_a_model_is_not_overwritten_by_its_result(hybrid_command, model_file):
    model = model_file(WEATHER)
    done = hybrid_command(model, "-o", model)
    assert (done.returncode, model.read_text()) == (2, WEATHER)


def test_a_file_that_cannot_grow_is_left_as_it_was(hybrid_command, tmp_path):
    import resource

    hybrid_command(stdin=WEATHER)  # so that no cache remains to be written
    target = tmp_path / "result.txt"
    target.write_text("before")
    done = hybrid_command(
        *["-o", target],
        stdin="0.5::p(X) :- between(1, 2000, X). query(p(_)).",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
    )
    assert (done.returncode, target.read_text()) == (1, "before")
    assert "cannot write" in done.stderr
    assert list(tmp_path.iterdir()) == [target]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk(model_file):
    with open("/dev/full", "w") as full:
        done = subprocess.run([*COMMAND, model_file(WEATHER)], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert done.stderr == b"error: cannot write the output: No space left on device\n"


def test_a_closed_pipe_ends_it_quietly(model_file):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, model_file(WEATHER)], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


STUCK = {"reading": ENDLESS, "simplify": workload("mesh", 14, 1)}
"""By the last stage that ends: one model is stuck in Prolog, the other in an engine."""


@pytest.mark.parametrize("stage", STUCK)
def test_timeout(hybrid_command, stage):
    done = hybrid_command("-t", "1", "-k", "bdd", stdin=STUCK[stage])
    assert done.returncode == 1
    assert "no answer in 1 s" in done.stderr
    assert "hybrid bounds" in done.stderr


@pytest.mark.parametrize("stage", STUCK)
def test_ctrl_c(model_file, tmp_path, stage):
    model = model_file(STUCK[stage])
    command = [*COMMAND, model, "-v", "-k", "bdd", "-o", tmp_path / "result"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert any(line.startswith(stage) for line in process.stderr)
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        assert process.stderr.read().endswith("interrupted\n")
    assert process.returncode == 130
    assert list(tmp_path.iterdir()) == [model]


def test_a_small_model_loads_nothing_heavy(model_file):
    command = [sys.executable, "-X", "importtime", "-m", "hybrid", model_file(WEATHER)]
    lines = subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    loaded = {line.split("|")[-1].strip() for line in lines}
    assert "janus_swi" in loaded
    assert "hybrid.engines.bdd.oxidd_classes" not in loaded
    assert not loaded & {"numpy", "pydantic", "rich", "prompt_toolkit", "multiprocessing"}
