"""Reports on the output file of a TMVA::Factory, a TMVA::CrossValidation or a HepMargin::CrossValidation."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from hepmargin.errors import InputError, ModelFileError
from hepmargin.io.root import opening as root_file
from hepmargin.report.content import Material, Scores, Search, describe
from hepmargin.report.page import Report, write
from hepmargin.runtime.files import PathName
from hepmargin.stats.columns import Floats
from hepmargin.validation import Jackknife, Trial

_TREE_FORMAT = 1
_SAME_TREES = "TrainTree is a copy of TestTree, as TMVA::CrossValidation leaves it. Use HepMargin::CrossValidation."
_LEAKED = (
    "TMVA::CrossValidation with OutputEnsembling=Avg scores each event with models that trained on it. "
    "If that option was used, every figure here is too good."
)


def _columns(tree: Any) -> dict[str, Any]:
    if int(tree.aliases.get("hepmargin_format", 0)) > _TREE_FORMAT:
        raise ModelFileError(f"The tree {tree.name} was written by a later release. Update hepmargin.")
    # A spectator may have the name of the class's branches, which come before it, or of the weight or a method.
    names = [branch.name for branch in tree.branches]
    for k, name in enumerate(list(names)):
        if name in (names[:k] if name in ("classID", "className") else names[k + 1 :]):
            names[k] = f"{name} (input)"
    return {name: branch.array(library="np") for name, branch in zip(names, tree.branches, strict=True)}


def _paths(folder: Any, name: str) -> list[str]:
    return [key for key in folder.keys(cycle=False) if key.rpartition("/")[2] == name]


def _methods(test: dict[str, Any]) -> list[str]:
    """TMVA writes classes, variables, targets, spectators, the weight, and then each method's response."""
    after = list(test)[list(test).index("weight") + 1 :]
    return [
        name
        for name in after
        if name not in ("cv_fold", "cv_event") and name.removeprefix("prob_") not in set(after) - {name}
    ]


def _merged(train: dict[str, Any], test: dict[str, Any]) -> tuple[dict[str, Any], Any, Any, list[str]]:
    """One table of the distinct events, where in it those of each tree lie, and what must be said of it."""
    sizes = len(train["weight"]), len(test["weight"])
    notes = []
    if "cv_event" in test:
        _, first, place = np.unique(np.r_[test["cv_event"], train["cv_event"]], return_index=True, return_inverse=True)
    elif all(np.array_equal(train[name], test[name]) for name in test if name in train):
        first, place = np.arange(sizes[1]), np.tile(np.arange(sizes[1]), 2)
        notes = [_LEAKED]
    else:
        first = place = np.arange(sum(sizes))
        # NormMode rescales the training weights only. The test events still have the true mean weight.
        train = train | {"weight": train["weight"].astype(np.float64)}
        for number in np.unique(train["classID"]):
            ours, theirs = train["classID"] == number, test["weight"][test["classID"] == number]
            if len(theirs) and train["weight"][ours].sum() > 0:
                train["weight"][ours] *= theirs.mean(dtype=np.float64) / train["weight"][ours].mean()
    table = {name: np.concatenate([test[name], train[name]])[first] for name in test if name in train}
    return table, place[sizes[1] :], place[: sizes[1]], notes


def _outputs(
    method: str, table: dict[str, Any], classes: dict[str, Any], targets: list[str]
) -> Iterator[tuple[str, str | None, Floats, bool]]:
    """For each output of a method: its name, its field in the branch, its truth, and whether it is a regression."""
    fields = table[method].dtype.names or ()
    for field in fields:
        truth = classes.get(field, table.get(field))
        if truth is not None:
            yield f"{method}, {field}", field, truth, field not in classes
    if fields:
        return
    if len(classes) == 1:
        yield method, None, table[next((one for one in targets if method.endswith(f"_{one}")), targets[0])], True
    else:
        signal = next((name for name in classes if method.endswith(f"_{name}")), next(iter(classes)))
        yield method, None, classes["Signal" if "Signal" in classes and len(classes) == 2 else signal], False


def _targets(folder: Any, test: dict[str, Any]) -> list[str]:
    """A regression method's leaves are named after its targets. HepMargin::CrossValidation lists them in an alias."""
    tree = folder["TestTree"]
    listed = [branch for alias, branch in tree.aliases.items() if alias.startswith("hepmargin_target")]
    leaves = [leaf.member("fName") for name in _methods(test) for leaf in tree[name].member("fLeaves")]
    return listed or [name for name in dict.fromkeys(leaves) if name in list(test)[: list(test).index("weight")]]


def _searches(folder: Any) -> dict[str, Search]:
    searches = {}
    for key in _paths(folder, "TuningHistory"):
        columns = _columns(folder[key])
        merits, name = columns.pop("merit"), folder[key].title
        history = [Trial({one: values[i] for one, values in columns.items()}, merit) for i, merit in enumerate(merits)]
        best = np.argmin(merits) if name == "RMSE" else np.argmax(merits)
        searches[Path(key).parent.name] = Search(name, history, int(best))
    return searches


def _jackknife(folder: Any) -> Jackknife | None:
    if "Jackknife" not in folder:
        return None
    columns = _columns(folder["Jackknife"])
    merit, _, parameter = folder["Jackknife"].title.partition(":")
    return Jackknife(parameter, columns.pop("value").tolist(), merit, **columns)


def _material(folder: Any, title: str) -> Material:
    test = _columns(folder["TestTree"])
    if not {"weight", "classID", "className"} <= set(test) or not len(test["weight"]) or not _methods(test):
        raise InputError(
            f"The TestTree of {title} has no events or no method. Call TestAllMethods and EvaluateAllMethods."
        )
    train = _columns(folder["TrainTree"]) if "TrainTree" in folder else {name: one[:0] for name, one in test.items()}
    table, train_rows, test_rows, notes = _merged(train, test)
    weight, size = table["weight"].astype(np.float64), len(table["weight"])
    numbers, first = np.unique(table["classID"], return_index=True)
    classes = {str(table["className"][i]): table["classID"] == number for number, i in zip(numbers, first, strict=True)}
    targets = _targets(folder, test)
    if len(classes) == 1 and not targets:
        raise InputError(f"The TestTree of {title} has one class and no regression target.")

    def spread(rows: Any, values: Any, blank: float) -> Any:
        column = np.full(size, blank)
        column[rows] = values
        return column

    fold = spread(test_rows, test.get("cv_fold", 0), -1)
    doubt = _SAME_TREES if notes else ""
    models = {}
    for method in _methods(test):
        for name, field, truth, regression in _outputs(method, table, classes, targets):
            seen, unseen = (tree[method][field] if field else tree[method] for tree in (train, test))
            columns = spread(train_rows, seen, np.nan), spread(test_rows, unseen, np.nan)
            models[name] = Scores(truth.astype(np.float64), weight, *columns, fold, regression, doubt=doubt)

    before = list(test)[: list(test).index("weight")]
    variables = {
        name: table[name].astype(np.float64)
        for name in before
        if name not in ("classID", "className") and table[name].ndim == 1 and table[name].dtype.kind in "iuf"
    }
    ordered = dict(sorted(classes.items(), key=lambda entry: entry[0] != "Signal"))
    return Material(title, models, variables, ordered, weight, _searches(folder), _jackknife(folder), notes)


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
    with root_file.opened(Path(file)) as opened:
        found = [key.rpartition("/")[0] for key in _paths(opened, "TestTree")]
        if not found:
            raise InputError(f"{file} has no TestTree: give TMVA's output file.")
        if len(chosen := [name for name in found if dataset in (None, name)]) != 1:
            raise InputError(f"{file} has the data sets {found}: name one with dataset=.")
        material = _material(opened[chosen[0]] if chosen[0] else opened, title or Path(file).name)
    return write(describe(material, confidence), path)
