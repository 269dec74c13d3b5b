"""Learn to read single digits from the sums of pairs. Needs PyTorch and scikit-learn."""

from pathlib import Path

import torch
from sklearn.datasets import load_digits

from hybrid import Program
from hybrid.torch import Layer

HELD_OUT = 360
EPOCHS = 30
PAIRS_IN_BATCH = 32


def train(pairs, sums):
    """The network is never told a digit, only what each pair of images adds up to."""
    program = Program.from_file(Path(__file__).with_name("digits.pl"))
    addition = Layer(program, inputs=["digit(left,_)", "digit(right,_)"])
    network = torch.nn.Sequential(
        torch.nn.Linear(64, 128), torch.nn.ReLU(), torch.nn.Linear(128, 10), torch.nn.Softmax(-1)
    )
    optimiser = torch.optim.Adam(network.parameters(), lr=0.005)
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(sums)).split(PAIRS_IN_BATCH):
            chances = addition(network(pairs[batch, 0]), network(pairs[batch, 1]))
            loss = -chances.gather(1, sums[batch, None]).log().mean()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
    return network


def held_out_accuracy(seed=0):
    torch.manual_seed(seed)
    pixels, labels = map(torch.as_tensor, load_digits(return_X_y=True))
    images = pixels.float() / 16
    order = torch.randperm(len(images))
    held_out, rest = order[:HELD_OUT], order[HELD_OUT:]
    pairs = rest[: len(rest) // 2 * 2].reshape(-1, 2)
    network = train(images[pairs], labels[pairs].sum(dim=1))
    return (network(images[held_out]).argmax(dim=1) == labels[held_out]).float().mean().item()


if __name__ == "__main__":
    print(f"{held_out_accuracy():.1%} of single held-out digits are read rightly")
