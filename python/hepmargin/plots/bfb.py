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
from hepmargin.bfb.classifiers.uncertainty import MEASURES, above_quantile, quantiles
from hepmargin.bfb.oracles.labelling import OracleLike, as_labels, label_function
from hepmargin.bfb.points import Points, PointsLike, coupling_index
from hepmargin.errors import InputError
from hepmargin.plots.style import BLUE, ORANGE, figure, literal
from hepmargin.runtime.files import PathName

type Target = PathName | None


def learning_curves(
    classifiers: Classifier | Sequence[Classifier], path: Target = None, names: Sequence[str] = ()
) -> Figure:
    """1 − F1 on the validation points against the number of labelled points, or its change if there were no labels."""
    runs = [classifiers] if isinstance(classifiers, Classifier) else classifiers
    with figure(path) as drawn:
        axes = drawn.subplots()
        for k, run in enumerate(runs):
            name = names[k] if k < len(names) else run.potential.name
            validated = run.history[-1]["f1"] is not None
            errors = np.array([1 - e["f1"] if validated else e["f1_change"] for e in run.history], dtype=float)
            label = literal(name) + ("" if validated else " (change per round)")
            axes.plot([entry["points"] for entry in run.history], errors, "o-", label=label)
        axes.set_yscale("symlog", linthresh=1e-4)
        axes.set(xlabel="Labelled points", ylabel="1 − F1", ylim=(0, None))
        axes.legend()
    return drawn


def f1_against_doubt(classifier: Classifier, points: PointsLike, labels: Any, path: Target = None) -> Figure:
    """1 − F1 on the points that remain when the most doubtful share of each predicted class is left out."""
    prediction = classifier.predict(points)
    truth, table = as_labels(labels, len(prediction.bounded), "The labels"), quantiles(prediction)
    shares = np.unique(np.geomspace(0.001, 0.5, 40).round(3))
    with figure(path) as drawn:
        axes = drawn.subplots()
        for measure in MEASURES:
            kept = (~above_quantile(prediction, table, share, measure) for share in shares)
            errors = [1 - f1_score(truth[sure], prediction.bounded[sure]) for sure in kept]
            axes.plot(1 - shares, errors, label=measure.replace("_", " "))
        axes.set_yscale("symlog", linthresh=1e-4)
        axes.set(xlabel="Quantile of doubt that is kept", ylabel="1 − F1", ylim=(0, None))
        axes.legend()
    return drawn


def coupling_slice(
    classifier: Classifier,
    point: PointsLike,
    x: tuple[str, float, float],
    y: tuple[str, float, float],
    path: Target = None,
    resolution: int = 200,
    oracle: OracleLike = None,
) -> Figure:
    """The plane through `point` in which two couplings, each given as (name, from, to), vary.

    It shows the network's bounded region, the oracle's boundary, and a band with more mutual information than
    95% of the calibration points that were predicted to be bounded.
    """
    require_whole("resolution", resolution, 2, 2000)
    couplings = classifier.couplings
    columns = [coupling_index(name, couplings) for name, _, _ in (x, y)]
    if columns[0] == columns[1] or not all(-np.inf < low < high < np.inf for _, low, high in (x, y)):
        raise InputError(f"A slice needs two different couplings, each with a rising range, but got {x} and {y}.")
    fixed = Points({x[0]: 1.0, y[0]: 1.0} | point if isinstance(point, dict) else point, couplings).given()
    if len(fixed) != 1:
        raise InputError(f"A slice goes through one point, not {len(fixed)}.")
    grid = np.meshgrid(*(np.linspace(low, high, resolution) for _, low, high in (x, y)))
    points = np.repeat(fixed, resolution**2, axis=0)
    points[:, columns] = np.stack(grid, axis=-1).reshape(-1, 2)
    points[~points.any(axis=1), columns[0]] = 1.0  # the origin has no direction, so it borrows one
    prediction = classifier.predict(points)
    truth = label_function(oracle or Oracle(classifier.potential), classifier.potential)(points)
    # Nearly all unbounded points are far from the boundary, so their own quantile would cover most of a slice.
    band = classifier.doubtful(replace(prediction, bounded=np.ones(len(points), dtype=bool)))
    with figure(path) as drawn:
        axes = drawn.subplots()
        handles: list[Any] = [Line2D([], [], color="black", label="True boundary")]
        for region, colour, label in (
            (prediction.bounded, BLUE, "Bounded, by the network"),
            (band, ORANGE, "Doubtful"),
        ):
            axes.contourf(*grid, region.reshape(grid[0].shape) * 1.0, levels=[0.5, 1.5], colors=[colour], alpha=0.55)
            handles.append(Patch(color=colour, alpha=0.55, label=label))
        if 0 < truth.sum() < len(truth):
            axes.contour(*grid, truth.reshape(grid[0].shape) * 1.0, levels=[0.5], colors="black", linewidths=1)
        title = f"{classifier.potential.name}: {np.mean(truth == prediction.bounded):.2%} right"
        axes.set(xlabel=literal(x[0]), ylabel=literal(y[0]), title=literal(title, 80))
        axes.legend(handles=handles, frameon=True)
    return drawn
