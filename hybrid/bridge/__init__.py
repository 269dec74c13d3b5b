"""The bridge to SWI-Prolog: the only importer of janus."""

from hybrid.bridge.model import Model, Question, ground_file

__all__ = ["Model", "Question", "ground_file"]
