"""Reads weight files: KernelSVM's, and those of TMVA's own SVM."""

import os
import warnings
from pathlib import Path

import hepmargin._core as core
from hepmargin.errors import InputError
from hepmargin.svm.classification import SVC
from hepmargin.svm.regression import SVR


def load(path: str | os.PathLike[str]) -> SVC | SVR:
    """The model in a weight file, with its VarTransform. In a file from TMVA, class 1 of two is the signal."""
    file = core.WeightFile.read(os.fspath(path))
    for warning in file.warnings:
        warnings.warn(f"{path}: {warning}", UserWarning, stacklevel=2)
    return SVC._from_file(file) if file.classes else SVR._from_file(file)


def convert(source: str | os.PathLike[str], destination: str | os.PathLike[str]) -> SVC | SVR:
    """Write a weight file of TMVA's SVM as one of KernelSVM, for the same Reader code and the same response."""
    model = load(source)
    if Path(destination).exists() and Path(destination).samefile(source):
        raise InputError(f"Converting would replace {source}. Give another name for the new file.")
    model.save(destination)
    return model
