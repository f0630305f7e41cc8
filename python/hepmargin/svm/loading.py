"""Reads weight files: KernelSVM's, and those of TMVA's own SVM."""

from hepmargin.runtime.files import PathName, require_new
from hepmargin.svm.classification import SVC
from hepmargin.svm.regression import SVR
from hepmargin.svm.weight_file import read_weight_file


def load(path: PathName) -> SVC | SVR:
    """The model in a weight file, with its VarTransform. In a file from TMVA, class 1 of two is the signal."""
    file = read_weight_file(path)
    return SVC._from_file(file) if file.classes else SVR._from_file(file)


def convert(source: PathName, destination: PathName) -> SVC | SVR:
    """Write a weight file of TMVA's SVM as one of KernelSVM, for the same Reader code and the same response."""
    model = load(source)
    require_new([destination], [source])
    model.save(destination)
    return model
