"""hybrid.torch. .ci/torch runs this file with a CPU build."""

import copy
import runpy
from pathlib import Path

import pytest

from hybrid import InputError, ModelError, Program

torch = pytest.importorskip("torch")

from hybrid.torch import Layer  # noqa: E402

EXAMPLES = Path(__file__).parent.parent / "examples/learning"
ALARM = """
0.1::burglar. 0.2::quake(strong); 0.3::quake(mild).
0.9::alarm :- burglar.
0.7::alarm :- quake(strong).
0.6::call :- alarm.
0.1::call :- quake(mild).
query(burglar). query(alarm). query(call).
"""


def chances(*shape):
    torch.manual_seed(1)
    return (0.05 + 0.4 * torch.rand(*shape, dtype=torch.float64)).requires_grad_()


@pytest.mark.parametrize("engine", ["bdd", "tree"])
@pytest.mark.parametrize("evidence", [None, {"call": torch.tensor([True, False, True])}])
def test_autograd_agrees_with_finite_differences(engine, evidence):
    layer = Layer(Program(ALARM), ["burglar", "quake(_)"], engine=engine)
    assert layer.heads == ["burglar", "quake(strong)", "quake(mild)"]
    assert layer.queries == ["burglar", "alarm", "call"]
    assert torch.autograd.gradcheck(
        lambda *given: layer(*given, evidence=evidence), (chances(3), chances(3, 2))
    )


def test_sums_are_a_convolution_of_softmaxes():
    program = Program.from_file(EXAMPLES / "digits.pl")
    layer = copy.deepcopy(Layer(program, ["digit(left,_)", "digit(right,_)"]))
    logits = chances(4, 2, 10).detach().float().requires_grad_()
    digits = (5 * logits).softmax(-1)
    places = (torch.arange(10)[:, None] + torch.arange(10)).flatten()
    products = (digits[:, 0, :, None] * digits[:, 1, None, :]).flatten(1)
    expected, found = torch.zeros(4, 19).index_add(1, places, products), layer(digits)
    torch.testing.assert_close(found, expected)
    slopes = [
        torch.autograd.grad(sums[:, 3:12].log().sum(), logits, retain_graph=True)
        for sums in (found, expected)
    ]
    torch.testing.assert_close(*slopes, rtol=1e-4, atol=1e-4)


def test_bad_inputs_are_named():
    layer = Layer(Program(ALARM), "quake(_)")
    with pytest.raises(InputError, match="takes 2 columns"):
        layer(torch.zeros(5, 3))
    with pytest.raises(ModelError, match="more than 1"):
        layer(torch.full((5, 2), 0.6))
    with pytest.raises(InputError, match="more than one probability"):
        Layer(Program(ALARM), "alarm")


def test_digits_are_learnt_from_sums():
    assert runpy.run_path(str(EXAMPLES / "digits.py"))["held_out_accuracy"]() >= 0.9
