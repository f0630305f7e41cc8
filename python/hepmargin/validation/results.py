"""The results of tuning and of the jackknife."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from hepmargin.stats.columns import Floats


@dataclass(frozen=True)
class Trial:
    params: dict[str, float]
    merit: float


class SearchResult(NamedTuple):
    params: dict[str, Any]  # to give the estimator
    history: list[Trial]
    best: int  # the index of the trial that was chosen


@dataclass(frozen=True)
class Jackknife:
    """For each value of the parameter: the means over the replicates, and their jackknife errors."""

    parameter: str
    values: list[Any]
    merit_name: str
    train: Floats
    train_error: Floats
    validation: Floats
    validation_error: Floats
    gap: Floats  # train − validation
    gap_error: Floats
