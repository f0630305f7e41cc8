"""Opens a weight file, without scikit-learn."""

import os
import re
import warnings

import hepmargin._core as core
from hepmargin.io.expressions.functions import RootVersion
from hepmargin.runtime.files import PathName


def read_weight_file(path: PathName) -> core.Ensemble:
    model = core.Ensemble.read(os.fspath(path))
    for warning in model.first.warnings:
        warnings.warn(f"{path}: {warning}", UserWarning, stacklevel=3)
    return model


def training_root_version(file: core.WeightFile) -> RootVersion | None:
    """Of the ROOT whose Factory wrote the file, if one did. It is there as 6.38.04 or 6.38/04."""
    if not file.from_tmva:
        return None
    release = re.search(r'name="ROOT Release" value="(\d+)\.(\d+)', file.frame)
    return (int(release[1]), int(release[2])) if release else (0, 0)
