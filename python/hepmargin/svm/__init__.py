"""Kernel support vector machines, as scikit-learn estimators. They are the same code as TMVA's `KernelSVM`."""

from hepmargin.svm.classification import SVC
from hepmargin.svm.loading import convert, load
from hepmargin.svm.regression import SVR

__all__ = ["SVC", "SVR", "convert", "load"]
