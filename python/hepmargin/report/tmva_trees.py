"""Reads TMVA's TrainTree and TestTree as one table of distinct events.

A tree's branches come in this order: classID and className; the variables, targets and spectators; the weight; each
method's response. HepMargin::CrossValidation adds cv_fold and cv_event.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hepmargin.errors import InputError, ModelFileError
from hepmargin.stats.columns import Floats, Integers

type Columns = dict[str, NDArray[Any]]

_TREE_FORMAT = 1
_CLASS_BRANCHES = ("classID", "className")
_FOLD_BRANCHES = ("cv_fold", "cv_event")


def read_columns(tree: Any) -> Columns:
    """An input that has the name of one of TMVA's own branches, or of a method, becomes "NAME (input)"."""
    if int(tree.aliases.get("hepmargin_format", 0)) > _TREE_FORMAT:
        raise ModelFileError(f"The tree {tree.name} was written by a later release. Update hepmargin.")
    names = [branch.name for branch in tree.branches]
    columns = {}
    for index, branch in enumerate(tree.branches):
        name = branch.name
        # The class's branches come before the inputs, and the others after them.
        others = names[:index] if name in _CLASS_BRANCHES else names[index + 1 :]
        if name in others:
            name = f"{name} (input)"
        columns[name] = branch.array(library="np")
    return columns


class ResultTrees:
    """The two trees in one folder of TMVA's output.

    Attributes:
        events: The columns of the distinct events.
        methods, targets: The names of those columns that hold responses, and regression targets.
        are_copies: Whether both trees hold the same, as TMVA::CrossValidation leaves them.
    """

    def __init__(self, folder: Any, title: str) -> None:
        self._test = read_columns(folder["TestTree"])
        has_events = {"weight", *_CLASS_BRANCHES} <= self._test.keys() and len(self._test["weight"]) > 0
        self.methods = _method_names(list(self._test)) if has_events else []
        if not self.methods:
            raise InputError(
                f"The TestTree of {title} has no events or no method. Call TestAllMethods and EvaluateAllMethods."
            )
        if "TrainTree" in folder:
            self._train = read_columns(folder["TrainTree"])
        else:
            self._train = {name: values[:0] for name, values in self._test.items()}
        self.targets = self._target_names(folder["TestTree"])

        shared = [name for name in self._test if name in self._train]
        self.are_copies = "cv_event" not in self._test and all(
            np.array_equal(self._train[name], self._test[name]) for name in shared
        )
        if "cv_event" not in self._test and not self.are_copies:
            self._train["weight"] = _true_training_weights(self._train, self._test)

        # The entries are those of TestTree, and then those of TrainTree.
        _, first_entries, row_of_entry = np.unique(self._event_keys(), return_index=True, return_inverse=True)
        self.events = {name: np.concatenate([self._test[name], self._train[name]])[first_entries] for name in shared}
        self._test_rows, self._train_rows = np.split(row_of_entry, [len(self._test["weight"])])

    def classes(self) -> dict[str, NDArray[np.bool_]]:
        """Which events each class has."""
        numbers, first_rows = np.unique(self.events["classID"], return_index=True)
        names = self.events["className"][first_rows]
        return {str(name): self.events["classID"] == number for name, number in zip(names, numbers, strict=True)}

    def variables(self) -> dict[str, Floats]:
        """The inputs that are one number per event."""
        variables = {}
        for name in self._before_weight():
            values = self.events[name]
            if name not in _CLASS_BRANCHES and values.ndim == 1 and values.dtype.kind in "iuf":
                variables[name] = values.astype(np.float64)
        return variables

    def folds(self) -> Integers:
        """The fold that tested each event, or −1. A Factory has one fold."""
        return self._for_all_events(self._test_rows, self._test.get("cv_fold", 0), elsewhere=-1)

    def responses(self, method: str, leaf: str | None) -> tuple[Floats, Floats]:
        """Each event's response in training and in testing, or NaN where it has none."""
        train, test = self._train[method], self._test[method]
        if leaf:
            train, test = train[leaf], test[leaf]
        return (
            self._for_all_events(self._train_rows, train, elsewhere=np.nan),
            self._for_all_events(self._test_rows, test, elsewhere=np.nan),
        )

    def _event_keys(self) -> NDArray[Any]:
        """A number for each entry, which is the same for entries that are one event."""
        if "cv_event" in self._test:
            return np.concatenate([self._test["cv_event"], self._train["cv_event"]])
        test_entries, train_entries = len(self._test["weight"]), len(self._train["weight"])
        if self.are_copies:
            return np.tile(np.arange(test_entries), 2)
        return np.arange(test_entries + train_entries)

    def _for_all_events(self, rows: Integers, values: Any, elsewhere: float) -> NDArray[Any]:
        column = np.full(len(self.events["weight"]), elsewhere)
        column[rows] = values
        return column

    def _before_weight(self) -> list[str]:
        names = list(self._test)
        return names[: names.index("weight")]

    def _target_names(self, tree: Any) -> list[str]:
        """HepMargin::CrossValidation lists them in aliases. A Factory names a method's leaves after them."""
        listed = [branch for alias, branch in tree.aliases.items() if alias.startswith("hepmargin_target")]
        if listed:
            return listed
        leaves = [leaf.member("fName") for method in self.methods for leaf in tree[method].member("fLeaves")]
        return [name for name in dict.fromkeys(leaves) if name in self._before_weight()]


def _method_names(branches: list[str]) -> list[str]:
    """A method may have a second branch, prob_NAME, which is not a method."""
    after_weight = branches[branches.index("weight") + 1 :]
    probabilities = {f"prob_{name}" for name in after_weight}
    return [name for name in after_weight if name not in _FOLD_BRANCHES and name not in probabilities]


def _true_training_weights(train: Columns, test: Columns) -> Floats:
    """NormMode rescales the training weights only. Each class's test events still have the true mean weight."""
    weights = train["weight"].astype(np.float64)
    for number in np.unique(train["classID"]):
        in_class = train["classID"] == number
        test_weights = test["weight"][test["classID"] == number]
        if len(test_weights) and weights[in_class].sum() > 0:
            weights[in_class] *= test_weights.mean(dtype=np.float64) / weights[in_class].mean()
    return weights
