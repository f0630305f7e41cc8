"""Lays out the report on a validation."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

from hepmargin.plots import validation as plots
from hepmargin.report.document import FULL_WIDTH, HEIGHT, image, inputs_image, table, with_error, write_page
from hepmargin.runtime.files import PathName
from hepmargin.runtime.json_types import Json

_VERDICT_STYLES = {True: "pass", False: "fail", None: "open"}
_MAX_FOLDS_IN_TABLE = 10


@dataclass(frozen=True)
class Report:
    path: Path
    json_path: Path
    figures: Json = field(repr=False)  # what the JSON file holds

    def __str__(self) -> str:
        verdicts = [f"{model['name']}: {model['verdict']['text']}" for model in self.figures["models"]]
        return "\n".join([*verdicts, f"The report is in {self.path}."])


def write_report(content: Json, path: PathName) -> Report:
    page_path, json_path = write_page(content, _body(content), path)
    return Report(page_path, json_path, content)


def _body(content: Json) -> Iterator[str]:
    yield from _verdicts(content)
    yield from _performance(content)
    for model in content["models"]:
        yield from _model(model)
    for tuning in content["tuning"]:
        yield from _tuning(tuning)
    if content["jackknife"]:
        yield "<h2>Training and validation against complexity</h2>"
        caption = "Means over the stratified jackknife, with its errors. A growing gap is overtraining."
        yield image(plots.jackknife, content["jackknife"], caption)
    if content["inputs"]:
        yield "<h2>Input variables</h2>"
        caption = "Weighted shapes. The outer bins hold all values beyond them; NaN and −999 count as missing."
        yield inputs_image(content["inputs"], caption)


def _verdicts(content: Json) -> Iterator[str]:
    for model in content["models"]:
        style = _VERDICT_STYLES[model["verdict"]["generalised"]]
        yield f'<p class="verdict {style}"><b>{escape(model["name"])}</b> {escape(model["verdict"]["text"])}</p>'
    for note in content["notes"]:
        yield f'<p class="verdict open">{escape(note)}</p>'


def _performance(content: Json) -> Iterator[str]:
    models = content["models"]
    yield "<h2>Performance on unseen events</h2>"
    yield _performance_table(models)
    if "roc" in models[0]:
        yields = models[0]["yields"]
        yield (
            f'<p class="aside">Significances take the weights as yields: s = {yields["signal"]:,.6g} and '
            f"b = {yields['background']:,.6g}. Each event's AMS cut is chosen on other events. The expected "
            "significance is that of a likelihood-ratio fit to the whole score.</p>"
        )
    yield from _cuts(models)
    if content["comparisons"]:
        rows = [
            [f"{pair['first']} − {pair['second']}", with_error(pair["difference"]), _pvalue(pair["pvalue"])]
            for pair in content["comparisons"]
        ]
        yield table(["Comparison", "Difference in expected significance", "p-value of no difference"], rows)
    classifiers = [model for model in models if "roc" in model]
    if len(classifiers) > 1:
        yield image(plots.compare_rocs, classifiers, "ROC curves of all models.")


def _performance_table(models: Sequence[Json]) -> str:
    columns: dict[str, Callable[[Json], str]] = {
        "Model": lambda model: model["name"],
        "Events": lambda model: f"{model['events']:,}",
        "Effective events": _effective_events,
        models[0]["merit_name"]: lambda model: with_error(model["merit"]),
    }
    if any(model.get("spread") for model in models):
        columns["Spread of folds"] = lambda model: f"{model['spread']:.2g}" if model.get("spread") else "–"
    if "roc" in models[0]:
        columns["Efficiency at 90% rejection"] = lambda model: with_error(model.get("efficiency_at_90"))
        columns["AMS"] = lambda model: with_error(model.get("ams", {}).get("significance"))
        columns["Expected significance"] = lambda model: with_error(model.get("expected_significance"))
    rows = [[cell(model) for cell in columns.values()] for model in models]
    return table(list(columns), rows)


def _effective_events(model: Json) -> str:
    return ", ".join(f"{name} {size:,.0f}" for name, size in model["effective_events"].items())


def _cuts(models: Sequence[Json]) -> Iterator[str]:
    rows = []
    for model in models:
        if "ams" in model:
            best = model["ams"]
            efficiencies = [f"{best['signal_efficiency']:.4g}", f"{best['background_efficiency']:.4g}"]
            rows.append([model["name"], f"score ≥ {best['cut']:.7g}", *efficiencies])
    if rows:
        yield table(["Model", "Cut with the best AMS", "Signal efficiency", "Background efficiency"], rows)


def _model(model: Json) -> Iterator[str]:
    folds = model["folds"]
    tests = model["verdict"]["tests"]
    yield f"<h2>{escape(model['name'])}</h2>"
    if "roc" in model:
        caption = "ROC curve of the unseen events, and of each fold." if folds else "ROC curve of the unseen events."
        yield image(plots.roc, model, caption)
    yield image(plots.overlay, model["overlay"], "Training events (points) over unseen events (filled).")
    if tests:
        rows = [[name, f"{test['statistic']:.3g}", _pvalue(test["pvalue"])] for name, test in tests.items()]
        yield table(["Training against unseen events", "Statistic", "p-value"], rows)
    if 0 < len(folds) <= _MAX_FOLDS_IN_TABLE:
        numbers = [str(number) for number in range(len(folds))]
        merits = [with_error(fold["merit"]) for fold in folds]
        yield table(["Fold", *numbers], [[model["merit_name"], *merits]])


def _tuning(tuning: Json) -> Iterator[str]:
    trials = tuning["history"]
    best = ", ".join(f"{name} = {value:.3g}" for name, value in trials[tuning["best"]]["params"].items())
    caption = f"{len(trials)} trials; the star is {best}. The best of many trials is too good by selection."
    yield f"<h2>Tuning: {escape(tuning['name'])}</h2>"
    yield image(plots.tuning, tuning, caption, (FULL_WIDTH, HEIGHT))


def _pvalue(value: float) -> str:
    return "< 0.0001" if value < 1e-4 else f"{value:.2g}"
