"""The results that a report also reads from TMVA's files, where it needs no scikit-learn."""

from dataclasses import dataclass
from typing import Any

from hepmargin.stats.columns import Floats


@dataclass(frozen=True)
class Trial:
    params: dict[str, float]
    merit: float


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
