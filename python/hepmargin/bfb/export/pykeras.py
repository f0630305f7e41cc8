"""Export for TMVA's PyKeras method: a Keras model, a weight file for the Reader, and options for the Factory."""

import hashlib
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from hepmargin.bfb.arguments import require_one_of
from hepmargin.bfb.export.keras_model import keras_model
from hepmargin.bfb.export.keras_networks import NetworkEntries
from hepmargin.bfb.export.weight_file import CREATOR_MARK, write_weight_file
from hepmargin.bfb.model_format import MEASURES
from hepmargin.errors import HepMarginError, MissingDependencyError, ModelFileError
from hepmargin.runtime.files import PathName, atomic_write, require_ours, written_together

WEIGHT_FILE = "PyKeras.weights.xml"

_QUOTED_CHARACTERS = 2000  # of the end of another process's errors


class _Backend(NamedTuple):
    package: str
    model_file: str
    writing_backend: str  # the one on which another process writes the model


_BACKENDS = {
    "jax": _Backend("keras", "model.keras", "numpy"),  # which writes the same file, and compiles nothing
    "tensorflow": _Backend("tf_keras", "model.h5", "tensorflow"),
}


def export(
    network: NetworkEntries, couplings: Sequence[str], folder: Path, backend: str | None, uncertainty: str | None
) -> str:
    """Write the model and its weight file, and return the path of that."""
    if backend is None:
        backend = "tensorflow" if os.environ.get("KERAS_BACKEND") == "tensorflow" else "jax"
    require_one_of("backend", backend, _BACKENDS)
    if uncertainty is not None:
        require_one_of("uncertainty", uncertainty, ("spread", *MEASURES))

    model = folder.resolve() / _BACKENDS[backend].model_file
    weight_file = model.with_name(WEIGHT_FILE)
    require_ours(model, CREATOR_MARK, marked_file=weight_file)

    # The plugin finds the model beside the weight file. The options hold its full path, for a ROOT without the plugin.
    options = {"FilenameTrainedModel": _escaped(model), "Verbose": "0", "tf.keras": str(backend == "tensorflow")}
    with written_together():
        digest = _write_model(network, model, backend, uncertainty)
        weights = Element(
            "Weights", Exported="1", Model=model.name, MD5=digest, Backend=backend, Uncertainty=uncertainty or ""
        )
        return write_weight_file(weight_file, "PyKeras", options, couplings, weights)


def pykeras_options(folder: PathName) -> str:
    """The option string that books an exported model in a Factory: Model=FOLDER, with any colon escaped."""
    if not (Path(folder) / WEIGHT_FILE).is_file():
        raise ModelFileError(f"{folder} holds no exported model. Call export_pykeras first.")
    return "Model=" + str(Path(folder).resolve()).replace("%", "%25").replace(":", "%3A")


def _escaped(path: Path) -> str:
    """PyKeras cuts a path at a blank or a colon and pastes the rest into a Python string, where escapes are undone.

    From ROOT 6.40 it also refuses the ending .h5, which tf_keras still reads, so a full stop is escaped too.
    """
    return re.sub(r"[^A-Za-z0-9/_-]", lambda match: f"\\U{ord(match[0]):08x}", str(path))


def _write_model(network: NetworkEntries, path: Path, backend: str, measure: str | None) -> str:
    """Returns the file's MD5.

    Keras fixes its back end on import, and ROOT cannot be imported after TensorFlow. So unless the caller has imported
    Keras already, with this back end, another process writes the model.
    """
    package = _BACKENDS[backend].package
    if find_spec(package) is None:
        raise MissingDependencyError(f"Export for the {backend} back end needs: pip install {package}")
    keras = sys.modules.get(package)
    with atomic_write(path) as scratch:
        if keras is not None and keras.backend.backend() == backend:
            keras_model(network, keras, measure).save(str(scratch))
        else:
            _write_in_another_process(network, scratch, _BACKENDS[backend], measure)
        return hashlib.md5(scratch.read_bytes(), usedforsecurity=False).hexdigest()


def _write_in_another_process(network: NetworkEntries, path: Path, backend: _Backend, measure: str | None) -> None:
    environment = dict(os.environ)
    environment["KERAS_BACKEND"] = backend.writing_backend
    environment["PYTHONPATH"] = os.pathsep.join(folder for folder in sys.path if folder)
    environment.pop("TF_USE_LEGACY_KERAS", None)
    with tempfile.TemporaryDirectory() as folder:
        network_file = Path(folder) / "network.npz"
        np.savez(network_file, **network)
        arguments = [str(network_file), str(path), backend.package, measure or ""]
        command = [_python(), "-P", "-m", "hepmargin.bfb.export.keras_model", *arguments]
        result = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode != 0:
        raise HepMarginError(f"Keras could not write the model:\n{result.stderr[-_QUOTED_CHARACTERS:]}")


def _python() -> str:
    if Path(sys.executable).name.startswith("python"):
        return sys.executable
    return str(Path(sys.prefix, "bin", "python3"))  # inside ROOT, sys.executable is ROOT
