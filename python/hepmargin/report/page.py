"""Lays a report out as one HTML page, which needs no other file and runs no script."""

import base64
import io
import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from importlib import resources
from pathlib import Path
from typing import Any

from hepmargin.errors import InputError
from hepmargin.files import atomic_write
from hepmargin.plots import validation as plots
from hepmargin.plots.style import figure
from hepmargin.report.content import Json


@dataclass(frozen=True)
class Report:
    path: Path
    json_path: Path
    figures: Json = field(repr=False)  # what the JSON file holds

    def __str__(self) -> str:
        verdicts = (f"{model['name']}: {model['verdict']['text']}" for model in self.figures["models"])
        return "\n".join([*verdicts, f"The report is in {self.path}."])


def _image(draw: Callable[..., None], content: Any, caption: str, size: tuple[float, float] = (6.4, 4.8)) -> str:
    svg = io.BytesIO()
    with figure(size=size) as drawn, plots.repeatable():
        draw(drawn, content)
        drawn.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    source = "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
    kind = "wide" if size[0] > 7 else "half"
    text = escape(caption)
    return f'<figure class="{kind}"><img src="{source}" alt="{text}"><figcaption>{text}</figcaption></figure>'


def _table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    return f'<div class="table"><table>{line("th", head)}{"".join(line("td", row) for row in rows)}</table></div>'


def _measured(estimate: Json | None) -> str:
    """A value with its error, to two digits of the error."""
    if not estimate or estimate["value"] is None:
        return "–"
    if not estimate["error"]:
        return f"{estimate['value']:.4g}"
    digits = min(max(1 - int(f"{estimate['error']:.1e}".partition("e")[2]), 0), 12)
    return f"{estimate['value']:.{digits}f} ± {estimate['error']:.{digits}f}"


def _pvalue(value: float) -> str:
    return "< 0.0001" if value < 1e-4 else f"{value:.2g}"


def _summary(content: Json) -> Iterator[str]:
    models = content["models"]
    for model in models:
        kind = {True: "pass", False: "fail", None: "open"}[model["verdict"]["generalised"]]
        yield f'<p class="verdict {kind}"><b>{escape(model["name"])}</b> {escape(model["verdict"]["text"])}</p>'
    yield from (f'<p class="verdict open">{escape(note)}</p>' for note in content["notes"])

    yield "<h2>Performance on unseen events</h2>"
    columns: dict[str, Callable[[Json], str]] = {
        "Model": lambda model: model["name"],
        "Events": lambda model: f"{model['events']:,}",
        models[0]["merit_name"]: lambda model: _measured(model["merit"]),
    }
    if any(model.get("spread") for model in models):
        columns["Spread of folds"] = lambda model: f"{model['spread']:.2g}" if model.get("spread") else "–"
    if "roc" in models[0]:
        columns["Efficiency at 90% rejection"] = lambda model: _measured(model.get("efficiency_at_90"))
        columns["AMS"] = lambda model: _measured(model.get("ams", {}).get("significance"))
        columns["Expected significance"] = lambda model: _measured(model.get("expected_significance"))
    yield _table(list(columns), ([cell(model) for cell in columns.values()] for model in models))
    if "roc" in models[0]:
        yields = models[0]["yields"]
        yield (
            f'<p class="aside">Significances take the weights as yields: s = {yields["signal"]:,.6g} and '
            f"b = {yields['background']:,.6g}. Each event's AMS cut is chosen on other events. The expected "
            "significance is that of a likelihood-ratio fit to the whole score.</p>"
        )
    if content["comparisons"]:
        rows = (
            [f"{one['first']} − {one['second']}", _measured(one["difference"]), _pvalue(one["pvalue"])]
            for one in content["comparisons"]
        )
        yield _table(["Comparison", "Difference in expected significance", "p-value of no difference"], rows)
    if len(curves := [model for model in models if "roc" in model]) > 1:
        yield _image(plots.compare_rocs, curves, "ROC curves of all models.")


def _model(model: Json) -> Iterator[str]:
    yield f"<h2>{escape(model['name'])}</h2>"
    if "roc" in model:
        yield _image(
            plots.roc, model, "ROC curve of the unseen events" + ", and of each fold" * bool(model["folds"]) + "."
        )
    yield _image(plots.overlay, model["overlay"], "Training events (points) over unseen events (filled).")
    if tests := model["verdict"]["tests"]:
        rows = ([name, f"{test['statistic']:.3g}", _pvalue(test["pvalue"])] for name, test in tests.items())
        yield _table(["Training against unseen events", "Statistic", "p-value"], rows)
    if 0 < len(folds := model["folds"]) <= 10:
        numbers = [str(number) for number in range(len(folds))]
        yield _table(["Fold", *numbers], [[model["merit_name"], *(_measured(fold["merit"]) for fold in folds)]])


def _body(content: Json) -> Iterator[str]:
    yield f"<h1>{escape(content['title'])}</h1>"
    yield from _summary(content)
    for model in content["models"]:
        yield from _model(model)
    for search in content["tuning"]:
        yield f"<h2>Tuning: {escape(search['name'])}</h2>"
        best = ", ".join(f"{name} = {value:.3g}" for name, value in search["history"][search["best"]]["params"].items())
        caption = (
            f"{len(search['history'])} trials; the star is {best}. The best of many trials is too good by selection."
        )
        yield _image(plots.landscape, search, caption, (12.8, 4.8))
    if content["jackknife"]:
        yield "<h2>Training and validation against complexity</h2>"
        caption = "Means over the stratified jackknife, with its errors. A growing gap is overtraining."
        yield _image(plots.jackknife, content["jackknife"], caption)
    if inputs := content["inputs"]:
        yield "<h2>Input variables</h2>"
        caption = "Weighted shapes. The outer bins hold all values beyond them; NaN and −999 count as missing."
        yield _image(plots.inputs, inputs, caption, (12.8, 0.4 + 2.4 * -(-len(inputs) // plots.INPUT_COLUMNS)))
    yield f'<p class="aside">Made by hepmargin {escape(content["hepmargin"])}.</p>'


def write(content: Json, path: str | os.PathLike[str]) -> Report:
    page = Path(path)
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report's name is {page}. Give one that ends in .html.")
    data = json.dumps(content, allow_nan=False)
    embedded = data.replace("<", "\\u003c")
    style = resources.files("hepmargin.report").joinpath("page.css").read_text(encoding="utf-8")
    body = "\n".join(_body(content))
    html = (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(content['title'])}</title>\n<style>\n{style}</style>\n</head>\n<body>\n{body}\n"
        f'<script type="application/json" id="figures">{embedded}</script>\n</body>\n</html>\n'
    )
    report = Report(page, page.with_suffix(".json"), content)
    with atomic_write(report.path) as html_file, atomic_write(report.json_path) as json_file:
        html_file.write_text(html, encoding="utf-8", errors="replace")
        json_file.write_text(data + "\n", encoding="utf-8")
    return report
