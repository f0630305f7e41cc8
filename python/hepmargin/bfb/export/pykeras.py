"""Export for TMVA's PyKeras method: a Keras model, a weight file for the Reader, and options for the Factory."""

import hashlib
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from xml.etree.ElementTree import Element

from hepmargin.bfb.arguments import require_one_of
from hepmargin.bfb.classifiers.uncertainty import MEASURES
from hepmargin.bfb.export.weight_file import write_weight_file
from hepmargin.errors import HepMarginError, MissingDependencyError, ModelFileError
from hepmargin.runtime.files import PathName, atomic_write

WEIGHT_FILE = "PyKeras.weights.xml"

_ROUTES = {"jax": ("keras", "model.keras"), "tensorflow": ("tf_keras", "model.h5")}  # the package, and its file


def export(
    save: Callable[[str], None], couplings: Sequence[str], folder: Path, backend: str | None, uncertainty: str | None
) -> str:
    if backend is None:
        backend = "tensorflow" if os.environ.get("KERAS_BACKEND") == "tensorflow" else "jax"
    require_one_of("backend", backend, _ROUTES)
    if uncertainty is not None:
        require_one_of("uncertainty", uncertainty, ("spread", *MEASURES))
    from hepmargin.bfb.export.keras_model import write_model  # which imports the classifier, as that does this module

    package, name = _ROUTES[backend]
    if find_spec(package) is None:
        raise MissingDependencyError(f"Export for the {backend} back end needs: pip install {package}")
    model = folder.resolve() / name
    with tempfile.TemporaryDirectory() as saved, atomic_write(model) as scratch:
        save(saved)
        keras = sys.modules.get(package)
        build = write_model if keras and keras.backend.backend() == backend else partial(_in_another_process, backend)
        build(saved, str(scratch), package, uncertainty or "")

    # The plugin finds the model beside the weight file. The options hold its full path, for a ROOT without the plugin.
    digest = hashlib.md5(model.read_bytes(), usedforsecurity=False).hexdigest()
    weights = Element("Weights", Exported="1", Model=name, MD5=digest, Backend=backend, Uncertainty=uncertainty or "")
    options = {"FilenameTrainedModel": _escaped(model), "Verbose": "0", "tf.keras": str(backend == "tensorflow")}
    return write_weight_file(model.with_name(WEIGHT_FILE), "PyKeras", options, couplings, weights)


def pykeras_options(folder: PathName) -> str:
    """The option string that books an exported model in a Factory: Model=FOLDER, with any colon escaped."""
    if not (Path(folder) / WEIGHT_FILE).is_file():
        raise ModelFileError(f"{folder} holds no exported model. Call export_pykeras first.")
    return "Model=" + str(Path(folder).resolve()).replace("%", "%25").replace(":", "%3A")


def _escaped(path: Path) -> str:
    """PyKeras cuts a path at a blank or a colon and pastes the rest into a Python string, where escapes are undone."""
    return re.sub(r"[^A-Za-z0-9/._-]", lambda match: f"\\U{ord(match[0]):08x}", str(path))


def _in_another_process(backend: str, *arguments: str) -> None:
    """Keras fixes its back end on import, and ROOT cannot be imported after TensorFlow. The caller is spared both."""
    builder = "numpy" if backend == "jax" else backend  # which writes the same file, and compiles nothing
    environment = os.environ | {"KERAS_BACKEND": builder, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    environment.pop("TF_USE_LEGACY_KERAS", None)
    # Inside ROOT, sys.executable is ROOT.
    python = (
        sys.executable if Path(sys.executable).name.startswith("python") else str(Path(sys.prefix, "bin", "python3"))
    )
    command = [python, "-P", "-m", "hepmargin.bfb.export.keras_model", *arguments]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode:
        raise HepMarginError(f"Keras could not write the model:\n{result.stderr[-2000:]}")
