"""Opens a weight file, without scikit-learn."""

import os
import warnings

import hepmargin._core as core
from hepmargin.runtime.files import PathName


def read_weight_file(path: PathName) -> core.WeightFile:
    file = core.WeightFile.read(os.fspath(path))
    for warning in file.warnings:
        warnings.warn(f"{path}: {warning}", UserWarning, stacklevel=3)
    return file
