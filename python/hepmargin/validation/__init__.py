"""Cross-validation, tuning and the jackknife, for any scikit-learn estimator and weighted events."""

from typing import TYPE_CHECKING

from hepmargin.lazy import on_first_use

if TYPE_CHECKING:
    from hepmargin.validation.complexity import jackknife
    from hepmargin.validation.cross import CrossValidation, cross_validate
    from hepmargin.validation.folds import HoldOut, KFold, LeavePOut
    from hepmargin.validation.nested import Tuned, nested_cross_validate
    from hepmargin.validation.records import Jackknife, Trial
    from hepmargin.validation.search import Tuning, tune
    from hepmargin.validation.space import Range
else:
    __getattr__ = on_first_use(
        __name__,
        {
            "complexity": ["jackknife"],
            "cross": ["CrossValidation", "cross_validate"],
            "folds": ["HoldOut", "KFold", "LeavePOut"],
            "nested": ["Tuned", "nested_cross_validate"],
            "records": ["Jackknife", "Trial"],
            "search": ["Tuning", "tune"],
            "space": ["Range"],
        },
    )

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
