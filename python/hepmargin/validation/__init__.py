"""Cross-validation, tuning and the jackknife, for any scikit-learn estimator and weighted events."""

from hepmargin.validation.complexity import Jackknife, jackknife
from hepmargin.validation.cross import CrossValidation, cross_validate
from hepmargin.validation.folds import HoldOut, KFold, LeavePOut
from hepmargin.validation.nested import Tuned, nested_cross_validate
from hepmargin.validation.search import Trial, Tuning, tune
from hepmargin.validation.space import Range

__all__ = [
    "CrossValidation",
    "HoldOut",
    "Jackknife",
    "KFold",
    "LeavePOut",
    "Range",
    "Trial",
    "Tuned",
    "Tuning",
    "cross_validate",
    "jackknife",
    "nested_cross_validate",
    "tune",
]
