"""Samples and anytime bounds."""

from hybrid.api.base import ProgramBase


class Approximation(ProgramBase):
    pass
