"""The figures of a validation report. Each function draws one part of the report's JSON on a figure."""

import math
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, NullLocator
from numpy.typing import NDArray

from hepmargin.plots.style import BLUE, GREY, RED, literal
from hepmargin.runtime.json_types import Json

INPUT_COLUMNS = 4

_COLOURS = 6  # in the style's cycle, after which curves get another line style
_LINE_STYLES = ("-", "--", ":")


def _one_panel(drawn: Figure) -> Axes:
    return drawn.add_axes((0.14, 0.12, 0.82, 0.83))


def _roc_axes(drawn: Figure) -> Axes:
    axes = _one_panel(drawn)
    axes.set(xlabel="Signal efficiency", ylabel="Background rejection", xlim=(0, 1), ylim=(0, 1.02))
    return axes


def _curve(axes: Axes, curve: Json, **style: Any) -> None:
    axes.plot(curve["signal_efficiency"], 1 - np.array(curve["background_efficiency"]), **style)


def roc(drawn: Figure, model: Json) -> None:
    axes = _roc_axes(drawn)
    fold_curves = [fold["roc"] for fold in model["folds"] if "roc" in fold]
    for number, curve in enumerate(fold_curves):
        _curve(axes, curve, color=GREY, linewidth=0.7, alpha=0.7, label="each fold" if number == 0 else None)
    _curve(axes, model["roc"], color=BLUE, linewidth=2, label=f"all, AUC {model['merit']['value']:.3f}")
    axes.legend(loc="lower left")


def compare_rocs(drawn: Figure, models: list[Json]) -> None:
    axes = _roc_axes(drawn)
    for number, model in enumerate(models):
        label = f"{literal(model['name'])}, AUC {model['merit']['value']:.3f}"
        line_style = _LINE_STYLES[number // _COLOURS % len(_LINE_STYLES)]
        _curve(axes, model["roc"], label=label, linestyle=line_style)
    axes.legend(loc="lower left")


def overlay(drawn: Figure, histograms: Json) -> None:
    axes = _one_panel(drawn)
    edges = np.array(histograms["edges"])
    for name, shape in histograms["shapes"].items():
        colour = RED if name.startswith("background") else BLUE
        if name.endswith("train"):
            centres = (edges[1:] + edges[:-1]) / 2
            axes.errorbar(centres, shape["fraction"], shape["error"], fmt="o", markersize=3.5, color=colour, label=name)
        else:
            axes.stairs(shape["fraction"], edges, fill=True, alpha=0.3, color=colour, label=name)
    residual = any(name.startswith("residual") for name in histograms["shapes"])
    axes.set(xlabel="Prediction − target" if residual else "Score", ylabel="Fraction of weight", xlim=edges[[0, -1]])
    axes.set_ylim(top=axes.get_ylim()[1] * 1.25)
    axes.legend(loc="upper center", ncols=2)


def inputs(drawn: Figure, variables: list[Json]) -> None:
    rows = math.ceil(len(variables) / INPUT_COLUMNS)
    height = drawn.get_figheight()
    grid = drawn.add_gridspec(
        rows, INPUT_COLUMNS, left=0.02, right=0.98, top=1 - 0.45 / height, bottom=0.55 / height, hspace=0.36, wspace=0.1
    )
    names = dict.fromkeys(name for variable in variables for name in variable["shapes"])
    colours = {name: f"C{number}" for number, name in enumerate(names)}
    handles = {}
    for place, variable in enumerate(variables):
        axes = drawn.add_subplot(grid[place])
        for name, shape in variable["shapes"].items():
            handles[name] = axes.stairs(shape["fraction"], variable["edges"], linewidth=1.5, color=colours[name])
        axes.set_xlabel(literal(variable["name"], 32), fontsize=11, loc="center")
        axes.set_xlim(variable["edges"][0], variable["edges"][-1])
        axes.xaxis.set_major_locator(MaxNLocator(4, prune="both"))
        axes.yaxis.set_major_locator(NullLocator())
        axes.minorticks_off()
        axes.tick_params(labelsize=10, top=False)
        if variable["missing"]:
            note = f"{100 * variable['missing']:.2g}% missing"
            axes.text(0.97, 0.95, note, transform=axes.transAxes, ha="right", va="top", size=10)
    drawn.legend(list(handles.values()), [literal(name) for name in handles], loc="upper center", ncols=6)


def _logarithmic_if_wide(axes: Axes, direction: Literal["x", "y"], values: Any) -> None:
    """Makes an axis logarithmic, with plain numbers, if the values are positive and span a factor of five."""
    low, high = np.min(values), np.max(values)
    if not 0 < 5 * low < high:
        return
    axis: Axis
    if direction == "x":
        axes.set_xscale("log")
        axis = axes.xaxis
    else:
        axes.set_yscale("log")
        axis = axes.yaxis
    ticks_in_decade = (1, 2, 5) if high < 300 * low else (1,)
    axis.set_major_locator(LogLocator(subs=ticks_in_decade))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(NullFormatter())


def tuning(drawn: Figure, search: Json) -> None:
    """The trials in the plane of the first two parameters, and in their order."""
    drawn.set_layout_engine("constrained")
    left, right = drawn.subplots(1, 2)
    merit = np.array([trial["merit"] for trial in search["history"]])
    lower_is_better = search["merit_name"] == "RMSE"
    _trials_in_plane(drawn, left, search, merit, lower_is_better)
    _trials_in_order(right, search, merit, lower_is_better)


def _trials_in_plane(drawn: Figure, axes: Axes, search: Json, merit: NDArray[Any], lower_is_better: bool) -> None:
    def values_of(name: str) -> NDArray[Any]:
        return np.array([trial["params"][name] for trial in search["history"]])

    names = list(search["history"][0]["params"])
    x_name, x = names[0], values_of(names[0])
    if len(names) > 1:
        y_name, y = names[1], values_of(names[1])
    else:
        y_name, y = search["merit_name"], merit
    # The colours resolve the better trials; the worst quarter share one.
    if lower_is_better:
        dots = axes.scatter(x, y, c=merit, s=70, cmap="viridis_r", vmin=merit.min(), vmax=np.quantile(merit, 0.75))
    else:
        dots = axes.scatter(x, y, c=merit, s=70, cmap="viridis", vmin=np.quantile(merit, 0.25), vmax=merit.max())
    axes.set(xlabel=literal(x_name), ylabel=literal(y_name))
    _logarithmic_if_wide(axes, "x", x)
    _logarithmic_if_wide(axes, "y", y)
    drawn.colorbar(dots, ax=axes, extend="max" if lower_is_better else "min").minorticks_off()
    _star(axes, x[search["best"]], y[search["best"]])


def _trials_in_order(axes: Axes, search: Json, merit: NDArray[Any], lower_is_better: bool) -> None:
    numbers = np.arange(1, len(merit) + 1)
    best_so_far = np.minimum.accumulate(merit) if lower_is_better else np.maximum.accumulate(merit)
    axes.plot(numbers, merit, "o", color=GREY, markersize=4, label="each trial")
    axes.step(numbers, best_so_far, where="post", color=BLUE, label="best so far")
    axes.set(xlabel="Trial", ylabel=f"{search['merit_name']} of the search")
    axes.legend()
    _star(axes, search["best"] + 1, merit[search["best"]])


def _star(axes: Axes, x: float, y: float) -> None:
    axes.plot(x, y, "*", color=RED, markersize=16, markeredgecolor="white")


def jackknife(drawn: Figure, scan: Json) -> None:
    drawn.set_layout_engine("constrained")
    axes = drawn.subplots()
    numeric = all(isinstance(value, int | float) for value in scan["values"])
    x = np.array(scan["values"], float) if numeric else np.arange(len(scan["values"]))
    order = np.argsort(x)
    for part, label, colour in ("train", "training", "black"), ("validation", "validation", RED):
        mean = np.array(scan[part], float)[order]
        error = np.array(scan[f"{part}_error"], float)[order]
        axes.fill_between(x[order], mean - error, mean + error, color=colour, alpha=0.18, linewidth=0)
        axes.plot(x[order], mean, "o-", color=colour, label=label)
    axes.set(xlabel=literal(scan["parameter"]), ylabel=scan["merit_name"])
    _logarithmic_if_wide(axes, "y", scan["train"] + scan["validation"])
    if np.max(x) > 20 * np.min(x):
        _logarithmic_if_wide(axes, "x", x)
    if not numeric:
        axes.set_xticks(x, [literal(str(value)) for value in scan["values"]])
    axes.margins(x=0.04)
    axes.legend()
