"""Python functions as predicates."""

from hybrid.api.base import ProgramBase


class Predicates(ProgramBase):
    pass
