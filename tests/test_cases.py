"""Every example and case that states its answers gives them on the command line."""

from pathlib import Path

import pytest

from tests.stated import SLACK, printed_score, printed_values, stated

ROOT = Path(__file__).parent.parent
MODELS = [*sorted(ROOT.glob("examples/**/*.pl")), *sorted(ROOT.glob("tests/cases/*.pl"))]


@pytest.mark.parametrize(
    "model", [model for model in MODELS if stated(model)], ids=lambda m: f"{m.parent.name}/{m.stem}"
)
def test_stated_answers(model, hybrid_command):
    case = stated(model)
    done = hybrid_command(*case.arguments)
    if case.error:
        assert done.returncode == 1
        message = done.stderr.replace(model.name, "").lower()
        assert [word for word in case.error if word not in message] == []
        return
    assert done.returncode == 0, done.stderr
    values = printed_values(case.mode, done.stdout)
    expected = pytest.approx(case.values, rel=1e-6, abs=SLACK.get(case.mode, 0))
    assert {atom: values.get(atom) for atom in case.values} == expected
    if case.score is not None:
        assert printed_score(done.stdout) == pytest.approx(case.score, rel=1e-6, abs=0)
