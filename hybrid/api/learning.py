"""Learning probabilities from examples."""

from hybrid.api.base import ProgramBase


class Learning(ProgramBase):
    pass
