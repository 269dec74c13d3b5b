"""The explanations of a model's queries, and the forms that they can take."""

from typing import Any, Literal, get_args

from hybrid.errors import InputError
from hybrid.formats.explanation.text import report
from hybrid.tasks.explanation.records import Explained, Failure, Findings, PictureName

type Format = Literal["text", "json", "dot", "svg", "html"]


class Explanations(Findings):
    """By the query's text, in which spacing does not matter. It prints as `hybrid explain` does."""

    def __init__(self, found: Findings) -> None:
        super().__init__(found.values(), found.program, found.evidence, found.limit)

    def __repr__(self) -> str:
        return report(self)

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as `--format json` writes it."""
        return {
            "program": list(self.program),
            "evidence": list(self.evidence),
            "probabilities": {text: each.probability for text, each in self.items()},
            "explanations": [_as_data(each) for each in self.values()],
        }

    def to_dot(self, picture: PictureName = "bdd") -> str:
        """The "sld" tree, the explanation "graph" or the "bdd", for Graphviz."""
        from hybrid.formats.explanation.dot import dot_text

        if picture not in (names := get_args(PictureName.__value__)):
            raise InputError(f"the picture must be one of {', '.join(names)}, not {picture!r}")
        drawn = {text: each.pictures[picture] for text, each in self.items() if each.pictures}
        if self and not drawn:
            raise InputError("these explanations were made without pictures")
        return dot_text(drawn)

    def to_svg(self, picture: PictureName = "bdd") -> str:
        from hybrid.formats.graphviz import svg

        return svg(self.to_dot(picture))

    def to_html(self) -> str:
        """A page that needs no other file."""
        from hybrid.formats.explanation.page import page

        return page(self)

    def _repr_html_(self) -> str:
        from hybrid.formats.explanation.page import fragment

        return fragment(self)

    def written(self, format: Format, picture: PictureName = "bdd") -> str:
        if format == "json":
            import json

            return json.dumps(self.to_dict(), ensure_ascii=False) + "\n"
        if format in ("dot", "svg"):
            return self.to_dot(picture) if format == "dot" else self.to_svg(picture)
        return self.to_html() if format == "html" else report(self)


def _as_data(each: Explained) -> dict[str, Any]:
    def failure(stop: Failure) -> dict[str, Any]:
        return stop._asdict() | {"causes": [failure(cause) for cause in stop.causes]}

    data = {name: value for name, value in vars(each).items() if name != "pictures"}
    for name in ("proofs", "minimal_proofs"):
        data[name] = [{"goals": list(goals), "probability": p} for goals, p in data[name]]
    data["influences"] = [row._asdict() for row in each.influences]
    data["failures"] = [failure(stop) for stop in each.failures]
    return data
