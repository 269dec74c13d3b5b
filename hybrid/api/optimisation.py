"""The best world, assignment and decisions."""

from hybrid.api.base import ProgramBase


class Optimisation(ProgramBase):
    pass
