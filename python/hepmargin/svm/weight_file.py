"""Opens a weight file, without scikit-learn."""

import os
import warnings

import hepmargin._core as core
from hepmargin.runtime.files import PathName


def read_weight_file(path: PathName) -> core.Ensemble:
    model = core.Ensemble.read(os.fspath(path))
    for warning in model.first.warnings:
        warnings.warn(f"{path}: {warning}", UserWarning, stacklevel=3)
    return model
