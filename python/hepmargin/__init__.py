"""Kernel SVMs and bounded-from-below classifiers for ROOT's TMVA.

Importing the package loads nothing heavy: each submodule is imported on first use.
"""

import importlib
from types import ModuleType

from hepmargin.plugin import load_plugin

__all__ = ["__version__", "load_plugin"]
__version__ = "0.1.0"

_SUBMODULES = ("bfb", "cluster", "errors", "io", "plots", "report", "stats", "svm", "validation")


def __getattr__(name: str) -> ModuleType:
    if name in _SUBMODULES:
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
