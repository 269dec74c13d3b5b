"""The ground program, its worlds and its Bayesian network."""

from hybrid.api.base import ProgramBase


class Export(ProgramBase):
    pass
