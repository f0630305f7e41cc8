"""The frame of every report: one HTML page, which needs no other file and runs no script, and its JSON."""

import base64
import io
import json
import math
from collections.abc import Callable, Iterable, Sequence
from html import escape
from importlib import resources
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from hepmargin.errors import InputError
from hepmargin.plots import validation as plots
from hepmargin.plots.style import figure, repeatable_svg
from hepmargin.runtime.files import PathName, atomic_write, require_ours, written_together
from hepmargin.runtime.json_types import Json

# In inches.
HALF_WIDTH = 6.4
FULL_WIDTH = 12.8
HEIGHT = 4.8

# By which our own files are told from the user's.
PAGE_MARK = "Made by hepmargin"
_JSON_MARK = '"format": "hepmargin-'

_MAX_DECIMALS = 12


def image(
    draw: Callable[[Figure, Any], None], content: Any, caption: str, size: tuple[float, float] = (HALF_WIDTH, HEIGHT)
) -> str:
    svg = io.BytesIO()
    with figure(size=size, fitted=False) as drawn, repeatable_svg():
        draw(drawn, content)
        drawn.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    source = "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
    style = "wide" if size[0] > HALF_WIDTH else "half"
    text = escape(caption)
    return f'<figure class="{style}"><img src="{source}" alt="{text}"><figcaption>{text}</figcaption></figure>'


def inputs_image(inputs: Sequence[Json], caption: str) -> str:
    rows = math.ceil(len(inputs) / plots.INPUT_COLUMNS)
    return image(plots.inputs, inputs, caption, (FULL_WIDTH, 0.4 + 2.4 * rows))


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(line("td", row) for row in rows)
    return f'<div class="table"><table>{line("th", head)}{body}</table></div>'


def with_error(estimate: Json | None) -> str:
    """A value with its error, to two digits of the error."""
    if not estimate or estimate["value"] is None:
        return "–"
    value, error = estimate["value"], estimate["error"]
    if not error:
        return f"{value:.4g}"
    _, _, exponent = f"{error:.1e}".partition("e")
    decimals = min(max(1 - int(exponent), 0), _MAX_DECIMALS)
    return f"{value:.{decimals}f} ± {error:.{decimals}f}"


def report_paths(path: PathName) -> tuple[Path, Path]:
    """The page, and the JSON beside it."""
    page = Path(path)
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report's name is {page}. Give one that ends in .html.")
    beside = page.with_suffix(".json")
    require_ours(beside, _JSON_MARK)
    return page, beside


def write_page(content: Json, parts: Iterable[str], path: PathName) -> tuple[Path, Path]:
    """Write the page, whose body is the `parts`, and `content` as JSON beside it."""
    page, beside = report_paths(path)
    data = json.dumps(content, allow_nan=False)
    embedded = data.replace("<", "\\u003c")  # so that no name can close the script element
    style = resources.files("hepmargin.report").joinpath("page.css").read_text(encoding="utf-8")
    credit = f'<p class="aside">{PAGE_MARK} {escape(content["hepmargin"])}.</p>'
    body = "\n".join([f"<h1>{escape(content['title'])}</h1>", *parts, credit])
    html = (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(content['title'])}</title>\n<style>\n{style}</style>\n</head>\n<body>\n{body}\n"
        f'<script type="application/json" id="figures">{embedded}</script>\n</body>\n</html>\n'
    )
    with written_together():
        with atomic_write(page) as scratch:
            scratch.write_text(html, encoding="utf-8", errors="replace")
        with atomic_write(beside) as scratch:
            scratch.write_text(data + "\n", encoding="utf-8")
    return page, beside
