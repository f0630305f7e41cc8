"""The figures of a validation report. Each function draws one part of the report's JSON on a figure."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, NullLocator

from hepmargin.plots.style import BLUE, GREY, RED, literal
from hepmargin.runtime.json_types import Json

INPUT_COLUMNS = 4


@contextmanager
def repeatable() -> Iterator[None]:
    """Makes equal figures give equal SVG, with text left as text so that the browser finds every letter."""
    settings: Any = {"svg.hashsalt": "hepmargin", "svg.fonttype": "none", "font.sans-serif": ["DejaVu Sans"]}
    with matplotlib.rc_context(settings | {"font.family": "sans-serif"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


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
    for number, fold in enumerate(fold for fold in model["folds"] if "roc" in fold):
        _curve(axes, fold["roc"], color=GREY, linewidth=0.7, alpha=0.7, label=None if number else "each fold")
    _curve(axes, model["roc"], color=BLUE, linewidth=2, label=f"all, AUC {model['merit']['value']:.3f}")
    axes.legend(loc="lower left")


def compare_rocs(drawn: Figure, models: list[Json]) -> None:
    axes = _roc_axes(drawn)
    for number, model in enumerate(models):
        label = f"{literal(model['name'])}, AUC {model['merit']['value']:.3f}"
        _curve(axes, model["roc"], label=label, linestyle=("-", "--", ":")[number // 6 % 3])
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
    rows, height = -(-len(variables) // INPUT_COLUMNS), drawn.get_figheight()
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
            axes.text(
                0.97,
                0.95,
                f"{100 * variable['missing']:.2g}% missing",
                transform=axes.transAxes,
                ha="right",
                va="top",
                size=10,
            )
    drawn.legend(list(handles.values()), [literal(name) for name in handles], loc="upper center", ncols=6)


def _logarithmic_if_wide(axes: Axes, name: str, values: Any) -> None:
    """Makes the axis "x" or "y" logarithmic, with plain numbers, if the values span a factor of five."""
    if not 0 < 5 * np.min(values) < np.max(values):
        return
    axes.set(**{f"{name}scale": "log"})
    axis = getattr(axes, f"{name}axis")
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if np.max(values) < 300 * np.min(values) else (1,)))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(NullFormatter())


def landscape(drawn: Figure, search: Json) -> None:
    """The trials in the plane of the first two parameters, and in their order."""
    drawn.set_layout_engine("constrained")
    plane, order = drawn.subplots(1, 2)
    merit, best, name = np.array([trial["merit"] for trial in search["history"]]), search["best"], search["merit_name"]
    columns = {
        one: np.array([trial["params"][one] for trial in search["history"]]) for one in search["history"][0]["params"]
    }
    (x_name, x), *others = columns.items()
    y_name, y = others[0] if others else (name, merit)
    lower = name == "RMSE"
    # The colours resolve the better trials; the worst quarter share one.
    limits = (merit.min(), np.quantile(merit, 0.75)) if lower else (np.quantile(merit, 0.25), merit.max())
    dots = plane.scatter(x, y, c=merit, s=70, cmap="viridis_r" if lower else "viridis", vmin=limits[0], vmax=limits[1])
    plane.set(xlabel=literal(x_name), ylabel=literal(y_name))
    _logarithmic_if_wide(plane, "x", x)
    _logarithmic_if_wide(plane, "y", y)
    drawn.colorbar(dots, ax=plane, extend="max" if lower else "min").minorticks_off()

    trials = np.arange(1, len(merit) + 1)
    order.plot(trials, merit, "o", color=GREY, markersize=4, label="each trial")
    order.step(
        trials, (np.minimum if lower else np.maximum).accumulate(merit), where="post", color=BLUE, label="best so far"
    )
    order.set(xlabel="Trial", ylabel=f"{name} of the search")
    order.legend()
    for axes, point in (plane, (x[best], y[best])), (order, (best + 1, merit[best])):
        axes.plot(*point, "*", color=RED, markersize=16, markeredgecolor="white")


def jackknife(drawn: Figure, scan: Json) -> None:
    drawn.set_layout_engine("constrained")
    axes = drawn.subplots()
    numeric = all(isinstance(value, int | float) for value in scan["values"])
    x = np.array(scan["values"], float) if numeric else np.arange(len(scan["values"]))
    order = np.argsort(x)
    for part, label, colour in ("train", "training", "black"), ("validation", "validation", RED):
        mean, error = np.array([scan[part], scan[f"{part}_error"]], float)[:, order]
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
