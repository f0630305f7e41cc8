"""The figures of the report on a scan."""

import math
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from hepmargin.plots.style import literal

COLUMNS = 3


def planes(drawn: Figure, pairs: list[dict[str, Any]]) -> None:
    height = drawn.get_figheight()
    margins = {"left": 0.07, "right": 0.89, "top": 1 - 0.15 / height, "bottom": 0.65 / height}
    grid = drawn.add_gridspec(math.ceil(len(pairs) / COLUMNS), COLUMNS, hspace=0.25, wspace=0.3, **margins)
    shares = [np.array(pair["share"], float) for pair in pairs]
    highest = max(np.nanmax(share, initial=1e-4) for share in shares)
    for place, (pair, share) in enumerate(zip(pairs, shares, strict=True)):
        axes = drawn.add_subplot(grid[place], facecolor="0.75")
        x_edges, y_edges = pair["edges"]
        extent = x_edges[0], x_edges[-1], y_edges[0], y_edges[-1]
        cells = axes.imshow(
            share.T,
            extent=extent,
            origin="lower",
            aspect="auto",
            interpolation="nearest",
            cmap="Blues",
            vmin=0,
            vmax=highest,
        )
        axes.set(xlabel=literal(pair["names"][0]), ylabel=literal(pair["names"][1]))
        axes.minorticks_off()
        axes.locator_params(nbins=4)
    bar = drawn.add_axes((0.91, margins["bottom"], 0.015, margins["top"] - margins["bottom"]))
    drawn.colorbar(cells, cax=bar, label="Bounded share").minorticks_off()
