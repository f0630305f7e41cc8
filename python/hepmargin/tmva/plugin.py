"""Makes hepmargin's TMVA methods known to PyROOT, and prepares TMVA's PyKeras."""

import functools
import os
import sys
from pathlib import Path
from typing import Any

from hepmargin.errors import InputError, MissingDependencyError
from hepmargin.tmva.reader_errors import reveal_reader_errors

_LIBRARY = "libHepMargin.so"


def load_plugin(keras_backend: str | None = None) -> None:
    """Register hepmargin's methods with TMVA's Factory and Reader. Call it before importing Keras or TensorFlow.

    `keras_backend` is the one that a later `import keras` and `export_pykeras` get: "jax" or "tensorflow". By default
    it is KERAS_BACKEND from the environment, or else "jax". Neither is imported until a PyKeras method is booked.
    """
    if keras_backend not in (None, "jax", "tensorflow"):
        raise InputError(f"keras_backend is {keras_backend!r}, but it must be 'jax' or 'tensorflow'.")
    try:
        import ROOT
    except ImportError as error:
        if "GLIBCXX" in str(error) and "tensorflow" in sys.modules:
            raise InputError(
                "TensorFlow has loaded a C++ library that is too old for ROOT. Call load_plugin() before importing it."
            ) from error
        raise MissingDependencyError("The TMVA plugin needs ROOT. Install conda-forge's root_base.") from error
    has_pykeras = _set_up(ROOT)
    if keras_backend and not has_pykeras:
        raise MissingDependencyError("This ROOT has no PyKeras. The native method BFB runs the same model without it.")
    if has_pykeras:
        os.environ["KERAS_BACKEND"] = keras_backend or os.environ.get("KERAS_BACKEND", "jax")
        if os.environ["KERAS_BACKEND"] == "tensorflow":  # on which PyKeras fails with Keras 3
            os.environ["TF_USE_LEGACY_KERAS"] = "1"


@functools.cache
def _set_up(root: Any) -> bool:
    """Returns whether this ROOT has PyKeras."""
    _load_library(root)
    root.HepMargin.Plugin.Load()
    reveal_reader_errors(root)
    return bool(root.HepMargin.Plugin.HasPyKeras())


def _load_library(root: Any) -> None:
    """Looks where pip put this package, then on ROOT's library path, then in Python's prefix."""
    folders = [
        *(prefix / "lib" for prefix in Path(__file__).parents[5:6]),  # in PREFIX/lib/python3.X/site-packages
        *map(Path, str(root.gSystem.GetDynamicPath()).split(os.pathsep)),
        Path(sys.prefix, "lib"),
    ]
    folder = next((folder for folder in folders if (folder / _LIBRARY).is_file()), None)
    if folder is None:
        raise MissingDependencyError(
            f"The TMVA plugin {_LIBRARY} is neither on ROOT's library path nor in {folders[-1]}. It is built only if "
            "ROOT is there first: install conda-forge's root_base, and then hepmargin again."
        )
    if root.gSystem.Load(str(folder / _LIBRARY)) < 0:
        raise MissingDependencyError(f"This ROOT cannot load {folder / _LIBRARY}. Install hepmargin again with it.")
