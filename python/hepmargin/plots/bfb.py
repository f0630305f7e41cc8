"""Figures of a BFB classifier. Each function returns its figure, and saves it if given a path."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from hepmargin.bfb import Classifier, Oracle, f1_score
from hepmargin.bfb.arguments import require_whole
from hepmargin.bfb.arrays import Booleans, Floats
from hepmargin.bfb.classifiers.uncertainty import above_quantile, quantiles
from hepmargin.bfb.model_format import MEASURES
from hepmargin.bfb.oracles.labelling import OracleLike, as_labels, label_function
from hepmargin.bfb.points import Points, PointsLike, coupling_index
from hepmargin.errors import InputError
from hepmargin.plots.style import BLUE, ORANGE, figure, literal
from hepmargin.runtime.files import PathName

type Target = PathName | None
type Axis = tuple[str, float, float]  # a coupling, and its range


def learning_curves(
    classifiers: Classifier | Sequence[Classifier], path: Target = None, names: Sequence[str] = ()
) -> Figure:
    """1 − F1 on the validation points against the number of labelled points, or its change if there were no labels."""
    runs = [classifiers] if isinstance(classifiers, Classifier) else classifiers
    with figure(path) as drawn:
        axes = drawn.subplots()
        for index, run in enumerate(runs):
            label = literal(names[index] if index < len(names) else run.potential.name)
            if run.history[-1]["f1"] is not None:
                errors = [1 - entry["f1"] for entry in run.history]
            else:
                errors = [entry["f1_change"] for entry in run.history]
                label += " (change per round)"
            axes.plot([entry["points"] for entry in run.history], np.array(errors, float), "o-", label=label)
        axes.set_yscale("symlog", linthresh=1e-4)
        axes.set(xlabel="Labelled points", ylabel="1 − F1", ylim=(0, None))
        axes.legend()
    return drawn


def f1_against_doubt(classifier: Classifier, points: PointsLike, labels: Any, path: Target = None) -> Figure:
    """1 − F1 on the points that remain when the most doubtful share of each predicted class is left out."""
    prediction = classifier.predict(points)
    truth = as_labels(labels, len(prediction.bounded), "The labels")
    table = quantiles(prediction)
    shares = np.unique(np.geomspace(0.001, 0.5, 40).round(3))
    with figure(path) as drawn:
        axes = drawn.subplots()
        for measure in MEASURES:
            errors = []
            for share in shares:
                kept = ~above_quantile(prediction, table, share, measure)
                errors.append(1 - f1_score(truth[kept], prediction.bounded[kept]))
            axes.plot(1 - shares, errors, label=measure.replace("_", " "))
        axes.set_yscale("symlog", linthresh=1e-4)
        axes.set(xlabel="Quantile of doubt that is kept", ylabel="1 − F1", ylim=(0, None))
        axes.legend()
    return drawn


def coupling_slice(
    classifier: Classifier,
    point: PointsLike,
    x: Axis,
    y: Axis,
    path: Target = None,
    resolution: int = 200,
    oracle: OracleLike = None,
) -> Figure:
    """The plane through `point` in which two couplings, each given as (name, from, to), vary.

    It shows the network's bounded region, the oracle's boundary, and a band with more mutual information than
    95% of the calibration points that were predicted to be bounded.
    """
    require_whole("resolution", resolution, 2, 2000)
    grid, points = _plane(classifier.couplings, point, x, y, resolution)
    prediction = classifier.predict(points)
    truth = label_function(oracle or Oracle(classifier.potential), classifier.potential)(points)
    # Nearly all unbounded points are far from the boundary, so their own quantile would cover most of a slice.
    doubtful = classifier.doubtful(replace(prediction, bounded=np.ones(len(points), dtype=bool)))

    def on_grid(region: Booleans) -> Floats:
        return region.reshape(resolution, resolution).astype(float)

    with figure(path) as drawn:
        axes = drawn.subplots()
        handles: list[Any] = [Line2D([], [], color="black", label="True boundary")]
        regions = (prediction.bounded, BLUE, "Bounded, by the network"), (doubtful, ORANGE, "Doubtful")
        for region, colour, label in regions:
            axes.contourf(*grid, on_grid(region), levels=[0.5, 1.5], colors=[colour], alpha=0.55)
            handles.append(Patch(color=colour, alpha=0.55, label=label))
        if truth.any() and not truth.all():
            axes.contour(*grid, on_grid(truth), levels=[0.5], colors="black", linewidths=1)
        title = f"{classifier.potential.name}: {np.mean(truth == prediction.bounded):.2%} right"
        axes.set(xlabel=literal(x[0]), ylabel=literal(y[0]), title=literal(title, 80))
        axes.legend(handles=handles, frameon=True)
    return drawn


def _plane(
    couplings: Sequence[str], point: PointsLike, x: Axis, y: Axis, resolution: int
) -> tuple[Sequence[Floats], Floats]:
    """The grid of the two couplings that vary, and a whole point for each of its nodes."""
    x_name, x_from, x_to = x
    y_name, y_from, y_to = y
    x_column, y_column = coupling_index(x_name, couplings), coupling_index(y_name, couplings)
    if x_column == y_column or not (-np.inf < x_from < x_to < np.inf and -np.inf < y_from < y_to < np.inf):
        raise InputError(f"A slice needs two different couplings, each with a rising range, but got {x} and {y}.")
    if isinstance(point, dict):  # it need not have the two that vary
        point = {x_name: 1.0, y_name: 1.0} | point
    fixed = Points(point, couplings).given()
    if len(fixed) != 1:
        raise InputError(f"A slice goes through one point, not {len(fixed)}.")

    x_grid, y_grid = np.meshgrid(np.linspace(x_from, x_to, resolution), np.linspace(y_from, y_to, resolution))
    points = np.repeat(fixed, resolution**2, axis=0)
    points[:, x_column] = x_grid.ravel()
    points[:, y_column] = y_grid.ravel()
    points[~points.any(axis=1), x_column] = 1.0  # the origin has no direction, so it borrows one
    return (x_grid, y_grid), points
