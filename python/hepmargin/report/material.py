"""What a validation report is made from, whether it comes from Python or from a TMVA file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from hepmargin.runtime.json_types import Json
from hepmargin.stats.columns import Floats, Integers
from hepmargin.validation.results import Jackknife, Trial


@dataclass(frozen=True)
class Scores:
    """One model's scores of some events, whose truth is 1 for signal and 0 for background, or a target."""

    truth: Floats
    weight: Floats
    train: Floats  # NaN where the event has no training score
    test: Floats  # NaN where it has no test score
    fold: Integers  # -1 where it was not held out
    regression: bool = False
    known_figures: Json = field(default_factory=dict)  # that these columns cannot give
    why_no_verdict: str = ""  # if the training and test scores cannot be compared

    @property
    def is_tested(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.test)


@dataclass(frozen=True)
class TuningHistory:
    merit_name: str
    history: Sequence[Trial]
    best: int


@dataclass(frozen=True)
class Material:
    title: str
    models: Mapping[str, Scores]
    variables: Mapping[str, Floats]
    classes: Mapping[str, NDArray[np.bool_]]  # which of the events in `variables` each class has
    weight: Floats  # of those events
    tunings: Mapping[str, TuningHistory] = field(default_factory=dict)
    jackknife: Jackknife | None = None
    notes: Sequence[str] = ()
