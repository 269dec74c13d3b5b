"""Why a query has its probability."""

from hybrid.api.base import ProgramBase


class Explanation(ProgramBase):
    pass
