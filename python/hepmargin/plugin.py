"""Makes hepmargin's TMVA methods known to PyROOT, and prepares TMVA's PyKeras."""

import os

from hepmargin.errors import InputError, MissingDependencyError
from hepmargin.reader_errors import reveal_reader_errors


def load_plugin(keras_backend: str | None = None) -> None:
    """Register hepmargin's methods with TMVA's Factory and Reader. Call it before importing Keras or TensorFlow.

    `keras_backend` is the one that models for PyKeras were exported for: "jax" or "tensorflow". By default it is
    KERAS_BACKEND from the environment, or else "jax". Neither is imported until a PyKeras method is booked.
    """
    if keras_backend not in (None, "jax", "tensorflow"):
        raise InputError(f"keras_backend is {keras_backend!r}, but it must be 'jax' or 'tensorflow'.")
    try:
        import ROOT
    except ImportError as error:
        raise MissingDependencyError("The TMVA plugin needs ROOT. Install conda-forge's root_base.") from error
    if ROOT.gSystem.Load("libHepMargin") < 0:
        raise MissingDependencyError("libHepMargin is not on ROOT's library path. Start the program with ./run.")
    ROOT.HepMargin.Plugin.Load()
    reveal_reader_errors()
    backend = keras_backend or os.environ.get("KERAS_BACKEND", "jax")
    if backend in ("jax", "tensorflow") and (keras_backend or ROOT.HepMargin.Plugin.HasPyKeras()):
        ROOT.HepMargin.Plugin.LoadPyKeras(backend)
