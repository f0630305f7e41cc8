"""Reads weight files: KernelSVM's, and those of TMVA's own SVM."""

from hepmargin.runtime.files import PathName, require_new
from hepmargin.svm.classification import SVC
from hepmargin.svm.k_fold import KFoldSVC, KFoldSVR
from hepmargin.svm.regression import SVR
from hepmargin.svm.weight_file import read_weight_file


def load(path: PathName) -> SVC | SVR | KFoldSVC | KFoldSVR:
    """The model in a weight file, with its VarTransform. In a file from TMVA, class 1 of two is the signal.

    A file from `svm train` or from any other cross-validation gives a k-fold model.
    """
    model = read_weight_file(path)
    file = model.first
    if len(model.folds) > 1:
        return KFoldSVC(model) if file.classes else KFoldSVR(model)
    return SVC._from_file(file) if file.classes else SVR._from_file(file)


def convert(source: PathName, destination: PathName) -> SVC | SVR | KFoldSVC | KFoldSVR:
    """Write a weight file of TMVA's SVM as one of KernelSVM, for the same Reader code and the same response.

    The files of a cross-validation become one.
    """
    model = load(source)
    require_new([destination], [source])
    model.save(destination)
    return model
