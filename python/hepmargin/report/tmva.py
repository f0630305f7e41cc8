"""Reports on the output file of a TMVA::Factory, a TMVA::CrossValidation or a HepMargin::CrossValidation."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hepmargin.errors import InputError
from hepmargin.io.root.opening import open_root_file
from hepmargin.report.content import describe
from hepmargin.report.material import Material, Scores, TuningHistory
from hepmargin.report.tmva_trees import ResultTrees, read_columns
from hepmargin.report.validation_page import Report, write_report
from hepmargin.runtime.files import PathName
from hepmargin.validation.results import Jackknife, Trial

type Classes = Mapping[str, NDArray[np.bool_]]

_SAME_TREES = "TrainTree is a copy of TestTree, as TMVA::CrossValidation leaves it. Use HepMargin::CrossValidation."
_LEAKED = (
    "TMVA::CrossValidation with OutputEnsembling=Avg scores each event with models that trained on it. "
    "If that option was used, every figure here is too good."
)


class _Output(NamedTuple):
    """One response of a method."""

    name: str
    leaf: str | None  # in the method's branch, if that has several
    truth: NDArray[Any]
    regression: bool


def from_tmva(
    file: PathName,
    path: PathName = "report.html",
    *,
    dataset: str | None = None,
    confidence: float = 0.95,
    title: str | None = None,
) -> Report:
    """Report on every method in a TMVA output file. `dataset` is the DataLoader's name, if the file has several."""
    if not Path(file).is_file():
        raise InputError(f"There is no file {file}.")
    with open_root_file(Path(file)) as top:
        datasets = [key.rpartition("/")[0] for key in _keys_named(top, "TestTree")]
        if not datasets:
            raise InputError(f"{file} has no TestTree: give TMVA's output file.")
        chosen = [name for name in datasets if dataset in (None, name)]
        if len(chosen) != 1:
            raise InputError(f"{file} has the data sets {datasets}: name one with dataset=.")
        folder = top[chosen[0]] if chosen[0] else top
        material = _material(folder, title or Path(file).name)
    return write_report(describe(material, confidence), path)


def _keys_named(folder: Any, name: str) -> list[str]:
    """In this folder and those inside it."""
    return [key for key in folder.keys(cycle=False) if key.rpartition("/")[2] == name]


def _material(folder: Any, title: str) -> Material:
    trees = ResultTrees(folder, title)
    classes = trees.classes()
    if len(classes) == 1 and not trees.targets:
        raise InputError(f"The TestTree of {title} has one class and no regression target.")

    weight = trees.events["weight"].astype(np.float64)
    fold = trees.folds()
    why_no_verdict = _SAME_TREES if trees.are_copies else ""
    models = {}
    for method in trees.methods:
        for output in _outputs(method, trees, classes):
            train, test = trees.responses(method, output.leaf)
            truth = output.truth.astype(np.float64)
            models[output.name] = Scores(
                truth, weight, train, test, fold, output.regression, why_no_verdict=why_no_verdict
            )

    signal_first = sorted(classes, key=lambda name: name != "Signal")
    return Material(
        title=title,
        models=models,
        variables=trees.variables(),
        classes={name: classes[name] for name in signal_first},
        weight=weight,
        tunings=_tunings(folder),
        jackknife=_jackknife(folder),
        notes=[_LEAKED] if trees.are_copies else [],
    )


def _outputs(method: str, trees: ResultTrees, classes: Classes) -> Iterator[_Output]:
    """A Factory gives a method a leaf for each class or target. HepMargin::CrossValidation writes METHOD_NAME."""
    leaves = trees.events[method].dtype.names
    if leaves:
        for leaf in leaves:
            if leaf in classes:
                yield _Output(f"{method}, {leaf}", leaf, classes[leaf], regression=False)
            elif leaf in trees.events:
                yield _Output(f"{method}, {leaf}", leaf, trees.events[leaf], regression=True)
    elif len(classes) == 1:
        target = _suffix_or_first(method, trees.targets)
        yield _Output(method, None, trees.events[target], regression=True)
    elif len(classes) == 2 and "Signal" in classes:
        yield _Output(method, None, classes["Signal"], regression=False)
    else:
        signal = _suffix_or_first(method, list(classes))
        yield _Output(method, None, classes[signal], regression=False)


def _suffix_or_first(method: str, names: Sequence[str]) -> str:
    for name in names:
        if method.endswith(f"_{name}"):
            return name
    return names[0]


def _tunings(folder: Any) -> dict[str, TuningHistory]:
    """By the name of the method that was tuned."""
    tunings = {}
    for key in _keys_named(folder, "TuningHistory"):
        merit_name = folder[key].title
        columns = read_columns(folder[key])
        merits = columns.pop("merit")
        history = []
        for row, merit in enumerate(merits):
            params = {name: values[row] for name, values in columns.items()}
            history.append(Trial(params, merit))
        best = np.argmin(merits) if merit_name == "RMSE" else np.argmax(merits)
        tunings[Path(key).parent.name] = TuningHistory(merit_name, history, int(best))
    return tunings


def _jackknife(folder: Any) -> Jackknife | None:
    if "Jackknife" not in folder:
        return None
    columns = read_columns(folder["Jackknife"])
    values = columns.pop("value").tolist()
    merit_name, _, parameter = folder["Jackknife"].title.partition(":")
    return Jackknife(parameter, values, merit_name, **columns)
