"""Draws a classifier's bounded region in the plane of two couplings."""

from collections.abc import Mapping
from pathlib import Path

from hepmargin.bfb.arguments import require_one_of
from hepmargin.bfb.points import coupling_index
from hepmargin.plots.bfb import Axis, coupling_slice
from hepmargin.runtime.files import PathName, require_new
from hepmargin.workflows.bfb.loading import as_classifier


def draw_slice(
    model: PathName, out: Path, x: Axis, y: Axis, fixed: Mapping[str, float], resolution: int
) -> dict[str, float]:
    """Returns the couplings that the slice holds fixed. Those that are not in `fixed` are zero."""
    require_one_of("The picture's ending", out.suffix.lower(), (".png", ".pdf", ".svg"))
    require_new([out], [model])
    classifier = as_classifier(model)

    def own_spelling(name: str) -> str:
        return classifier.couplings[coupling_index(name, classifier.couplings)]

    x_name, y_name = own_spelling(x[0]), own_spelling(y[0])
    given = {own_spelling(name): value for name, value in fixed.items()}
    point = {name: given.get(name, 0.0) for name in classifier.couplings if name not in (x_name, y_name)}
    coupling_slice(classifier, point, (x_name, *x[1:]), (y_name, *y[1:]), out, resolution)
    return point
