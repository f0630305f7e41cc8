"""Makes hepmargin's TMVA methods known to PyROOT."""

import functools
import os
import sys
from pathlib import Path
from typing import Any

from hepmargin.errors import InputError, MissingDependencyError
from hepmargin.tmva.workarounds import patch_tmva

_LIBRARY = "libHepMargin.so"


def load_plugin(keras_backend: str | None = None) -> None:
    """Register hepmargin's methods with TMVA's Factory and Reader. Call it before importing Keras or TensorFlow.

    `keras_backend` is the one that a later `import keras` and `export_pykeras` get: "jax" or "tensorflow". Without it,
    nothing about Keras or PyKeras changes until a PyKeras method is booked.
    """
    if keras_backend not in (None, "jax", "tensorflow"):
        raise InputError(f"keras_backend is {keras_backend!r}, but it must be 'jax' or 'tensorflow'.")
    root = _import_root()
    _set_up(root)
    if keras_backend is not None:
        _choose_keras_backend(root, keras_backend)


def _import_root() -> Any:
    try:
        import ROOT

        ROOT.gSystem.GetName()  # from 6.40, ROOT loads its libraries only at the first use
    except ImportError as error:
        if "GLIBCXX" in str(error) and "tensorflow" in sys.modules:
            raise InputError(
                "TensorFlow has loaded a C++ library that is too old for ROOT. Call load_plugin() before importing it."
            ) from error
        raise MissingDependencyError("The TMVA plugin needs ROOT. Install conda-forge's root_base.") from error
    return ROOT


@functools.cache
def _set_up(root: Any) -> None:
    library = _find_library(root)
    if root.gSystem.Load(str(library)) < 0:  # which registers the methods
        raise MissingDependencyError(f"This ROOT cannot load {library}. Install hepmargin again with it.")
    root.TMVA.Tools.Instance()
    patch_tmva(root)


def _choose_keras_backend(root: Any, backend: str) -> None:
    root.HepMargin.Plugin.Load()
    if not root.HepMargin.Plugin.HasPyKeras():
        raise MissingDependencyError("This ROOT has no PyKeras. The native method BFB runs the same model without it.")
    os.environ["KERAS_BACKEND"] = backend
    if backend == "tensorflow":  # on which PyKeras fails with Keras 3
        os.environ["TF_USE_LEGACY_KERAS"] = "1"


def _find_library(root: Any) -> Path:
    """Looks where pip put this package, then on ROOT's library path, then in Python's prefix."""
    folders = []
    site_packages = Path(__file__).parents[2]
    if len(site_packages.parents) > 2:
        prefix = site_packages.parents[2]  # of PREFIX/lib/python3.X/site-packages
        folders.append(prefix / "lib")
    folders.extend(Path(folder) for folder in str(root.gSystem.GetDynamicPath()).split(os.pathsep))
    folders.append(Path(sys.prefix, "lib"))

    for folder in folders:
        if (folder / _LIBRARY).is_file():
            return folder / _LIBRARY
    raise MissingDependencyError(
        f"The TMVA plugin {_LIBRARY} is neither on ROOT's library path nor in {folders[-1]}. It is built only if "
        "ROOT is there first: install conda-forge's root_base, and then hepmargin again."
    )
