"""Finds which parts of the product this installation has, and says what the others need."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version

from hepmargin.errors import MissingDependencyError
from hepmargin.tmva.plugin import load_plugin


@dataclass(frozen=True)
class Part:
    title: str
    available: bool
    detail: str  # what was found, or what to install


def _versions(remedy: str, *packages: str) -> str:
    try:
        return ", ".join(f"{package} {version(package)}" for package in packages)
    except PackageNotFoundError as error:
        raise MissingDependencyError(f"Install {remedy}.") from error


def _svm() -> str:
    core = importlib.import_module("hepmargin._core")
    return f"{core.simd_target()} instructions"


def _bfb() -> str:
    found = _versions("jax with pip", "jax")
    return f"{found} on {importlib.import_module('jax').devices()[0].device_kind}"


def _root() -> str:
    try:
        return str(importlib.import_module("ROOT").__version__)
    except ImportError as error:
        raise MissingDependencyError("Install conda-forge's root_base, and then hepmargin again.") from error


def _plugin() -> str:
    load_plugin()
    return "KernelSVM, BFB and CrossValidated"


def _pykeras() -> str:
    load_plugin()
    if not importlib.import_module("ROOT").HepMargin.Plugin.HasPyKeras():
        raise MissingDependencyError("This ROOT was built without it. The method BFB runs the same models.")
    return _versions("keras with pip", "keras")


_PARTS: dict[str, tuple[str, Callable[[], str]]] = {
    "svm": ("SVM and statistics", _svm),
    "bfb": ("BFB classifiers", _bfb),
    "root": ("ROOT", _root),
    "plugin": ("TMVA plugin", _plugin),
    "pykeras": ("PyKeras", _pykeras),
    "tensorflow": ("TensorFlow", lambda: _versions("tensorflow and tf_keras with pip", "tensorflow", "tf_keras")),
    "dask": ("Dask", lambda: _versions("'dask[distributed]' with pip", "dask", "distributed")),
}


def find_parts() -> dict[str, Part]:
    """Tries each part. That loads ROOT and JAX, where they are installed."""
    parts = {}
    for name, (title, describe) in _PARTS.items():
        try:
            parts[name] = Part(title, True, describe())
        except (ImportError, RuntimeError) as error:  # JAX raises the second for a broken device
            parts[name] = Part(title, False, str(error))
    return parts
