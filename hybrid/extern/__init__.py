"""Python files that define predicates for a model, written as they are for ProbLog."""

from hybrid.extern.decorators import problog_export, problog_export_nondet, problog_export_raw

__all__ = ["problog_export", "problog_export_nondet", "problog_export_raw"]
