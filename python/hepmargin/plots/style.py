"""The look that all figures share, and how they are saved."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
import mplhep
from matplotlib.figure import Figure

from hepmargin.runtime.files import PathName, atomic_write

# Okabe and Ito's palette, which readers with a colour deficiency can tell apart.
BLUE, RED, GREEN, ORANGE, PURPLE, GREY = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#666666"

_CHANGES = {
    "axes.prop_cycle": f"cycler('color', {[BLUE, RED, GREEN, ORANGE, PURPLE, GREY]})",
    "axes.linewidth": 1.0,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "font.size": 13,
    "xtick.major.size": 7,
    "xtick.minor.size": 3.5,
    "ytick.major.size": 7,
    "ytick.minor.size": 3.5,
}


@contextmanager
def figure(
    path: PathName | None = None, size: tuple[float, float] = (6.4, 5.2), *, fitted: bool = True
) -> Iterator[Figure]:
    """Yield a figure to draw on, and save it to `path`, if given. It needs no display and leaves no global state.

    Margins that are `fitted` to the labels take longer than all the rest of the drawing.
    """
    with matplotlib.style.context([mplhep.style.ROOT, _CHANGES]):
        drawn = Figure(figsize=size, layout="constrained" if fitted else None)
        yield drawn
        if path is not None:
            with atomic_write(path) as scratch:
                drawn.savefig(scratch, dpi=150)


@contextmanager
def repeatable_svg() -> Iterator[None]:
    """Makes equal figures give equal SVG, with text left as text so that the browser finds every letter."""
    settings: Any = {
        "svg.hashsalt": "hepmargin",
        "svg.fonttype": "none",
        "font.family": "sans-serif",
        "font.sans-serif": ["DejaVu Sans"],
    }
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def literal(text: str, max_length: int = 40) -> str:
    """A user's name for something, which Matplotlib must not take for a formula or a hidden label."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    if len(text) > max_length:
        text = text[: max_length - 1] + "…"
    if text.startswith("_"):  # a legend would leave it out
        text = " " + text
    return text.replace("$", r"\$")
