"""Kernel support vector machines, as scikit-learn estimators. They are the same code as TMVA's `KernelSVM`."""

from typing import TYPE_CHECKING

from hepmargin.lazy import on_first_use

if TYPE_CHECKING:
    from hepmargin.svm.application import apply_files
    from hepmargin.svm.classification import SVC
    from hepmargin.svm.loading import convert, load
    from hepmargin.svm.regression import SVR
    from hepmargin.svm.training import Trained, train_files
else:
    __getattr__ = on_first_use(
        __name__,
        {
            "application": ["apply_files"],
            "classification": ["SVC"],
            "loading": ["convert", "load"],
            "regression": ["SVR"],
            "training": ["Trained", "train_files"],
        },
    )

__all__ = ["SVC", "SVR", "Trained", "apply_files", "convert", "load", "train_files"]
