"""Lays out the report on a validation."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

from hepmargin.plots import validation as plots
from hepmargin.report.document import image, inputs_image, measured, table, write_page
from hepmargin.runtime.files import PathName
from hepmargin.runtime.json_types import Json


@dataclass(frozen=True)
class Report:
    path: Path
    json_path: Path
    figures: Json = field(repr=False)  # what the JSON file holds

    def __str__(self) -> str:
        verdicts = (f"{model['name']}: {model['verdict']['text']}" for model in self.figures["models"])
        return "\n".join([*verdicts, f"The report is in {self.path}."])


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
        models[0]["merit_name"]: lambda model: measured(model["merit"]),
    }
    if any(model.get("spread") for model in models):
        columns["Spread of folds"] = lambda model: f"{model['spread']:.2g}" if model.get("spread") else "–"
    if "roc" in models[0]:
        columns["Efficiency at 90% rejection"] = lambda model: measured(model.get("efficiency_at_90"))
        columns["AMS"] = lambda model: measured(model.get("ams", {}).get("significance"))
        columns["Expected significance"] = lambda model: measured(model.get("expected_significance"))
    yield table(list(columns), ([cell(model) for cell in columns.values()] for model in models))
    if "roc" in models[0]:
        yields = models[0]["yields"]
        yield (
            f'<p class="aside">Significances take the weights as yields: s = {yields["signal"]:,.6g} and '
            f"b = {yields['background']:,.6g}. Each event's AMS cut is chosen on other events. The expected "
            "significance is that of a likelihood-ratio fit to the whole score.</p>"
        )
    if content["comparisons"]:
        rows = (
            [f"{one['first']} − {one['second']}", measured(one["difference"]), _pvalue(one["pvalue"])]
            for one in content["comparisons"]
        )
        yield table(["Comparison", "Difference in expected significance", "p-value of no difference"], rows)
    if len(curves := [model for model in models if "roc" in model]) > 1:
        yield image(plots.compare_rocs, curves, "ROC curves of all models.")


def _model(model: Json) -> Iterator[str]:
    yield f"<h2>{escape(model['name'])}</h2>"
    if "roc" in model:
        yield image(
            plots.roc, model, "ROC curve of the unseen events" + ", and of each fold" * bool(model["folds"]) + "."
        )
    yield image(plots.overlay, model["overlay"], "Training events (points) over unseen events (filled).")
    if tests := model["verdict"]["tests"]:
        rows = ([name, f"{test['statistic']:.3g}", _pvalue(test["pvalue"])] for name, test in tests.items())
        yield table(["Training against unseen events", "Statistic", "p-value"], rows)
    if 0 < len(folds := model["folds"]) <= 10:
        numbers = [str(number) for number in range(len(folds))]
        yield table(["Fold", *numbers], [[model["merit_name"], *(measured(fold["merit"]) for fold in folds)]])


def _body(content: Json) -> Iterator[str]:
    yield from _summary(content)
    for model in content["models"]:
        yield from _model(model)
    for search in content["tuning"]:
        yield f"<h2>Tuning: {escape(search['name'])}</h2>"
        best = ", ".join(f"{name} = {value:.3g}" for name, value in search["history"][search["best"]]["params"].items())
        caption = (
            f"{len(search['history'])} trials; the star is {best}. The best of many trials is too good by selection."
        )
        yield image(plots.landscape, search, caption, (12.8, 4.8))
    if content["jackknife"]:
        yield "<h2>Training and validation against complexity</h2>"
        caption = "Means over the stratified jackknife, with its errors. A growing gap is overtraining."
        yield image(plots.jackknife, content["jackknife"], caption)
    if inputs := content["inputs"]:
        yield "<h2>Input variables</h2>"
        caption = "Weighted shapes. The outer bins hold all values beyond them; NaN and −999 count as missing."
        yield inputs_image(inputs, caption)


def write(content: Json, path: PathName) -> Report:
    return Report(*write_page(content, _body(content), path), content)
