"""Export for TMVA's PyKeras method: a Keras model, a weight file for the Reader, and options for the Factory."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from hepmargin.bfb.options import require_one_of
from hepmargin.errors import HepMarginError, MissingDependencyError, ModelFileError
from hepmargin.files import atomic_write

OPTIONS_FILE = "factory-options.txt"


class _Route(NamedTuple):
    package: str
    suffix: str
    options: str


# tf_keras refuses to fit for no epochs, so its model gets one, in which nothing can change.
_ROUTES = {
    "jax": _Route("keras", ".keras", "NumEpochs=0:!tf.keras"),
    "tensorflow": _Route("tf_keras", ".h5", "NumEpochs=1:tf.keras"),
}


def export(save: Callable[[str], None], couplings: Sequence[str], folder: Path, backend: str | None) -> str:
    if backend is None:
        backend = "tensorflow" if os.environ.get("KERAS_BACKEND") == "tensorflow" else "jax"
    require_one_of("backend", backend, _ROUTES)
    route, folder = _ROUTES[backend], folder.resolve()
    if find_spec(route.package) is None:
        raise MissingDependencyError(f"Export for the {backend} back end needs: pip install {route.package}")
    model, weight_file = folder / f"model{route.suffix}", folder / "PyKeras.weights.xml"
    with tempfile.TemporaryDirectory() as saved, atomic_write(model) as scratch:
        save(saved)
        _build_in_another_process(saved, scratch, route.package, backend)
    with atomic_write(weight_file) as scratch:
        _weight_file(couplings, model, backend).write(scratch, encoding="utf-8", xml_declaration=True)
    with atomic_write(folder / OPTIONS_FILE) as scratch:
        files = f"FilenameModel={_escaped(model)}:FilenameTrainedModel={_escaped(model.with_stem('factory'))}"
        scratch.write_text(f"{files}:{route.options}:!SaveBestOnly:BatchSize=1024:Verbose=0\n", encoding="utf-8")
    return str(weight_file)


def pykeras_options(folder: str | os.PathLike[str]) -> str:
    """The option string that books an exported model in a Factory without changing it."""
    try:
        return (Path(folder) / OPTIONS_FILE).read_text(encoding="utf-8").strip()
    except OSError as error:
        raise ModelFileError(f"{folder} holds no exported model. Call export_pykeras first.") from error


def _escaped(path: Path) -> str:
    """PyKeras cuts a path at a blank or a colon and pastes the rest into a Python string, where escapes are undone."""
    return re.sub(r"[^A-Za-z0-9/._-]", lambda match: f"\\U{ord(match[0]):08x}", str(path))


def _build_in_another_process(saved: str, target: Path, package: str, backend: str) -> None:
    """Keras fixes its back end on import, and ROOT cannot be imported after TensorFlow. The caller is spared both."""
    environment = os.environ | {"KERAS_BACKEND": backend, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    environment.pop("TF_USE_LEGACY_KERAS", None)
    command = [sys.executable, "-P", "-m", "hepmargin.bfb.keras_model", saved, str(target), package]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode:
        raise HepMarginError(f"Keras could not write the model:\n{result.stderr[-2000:]}")


def _weight_file(couplings: Sequence[str], model: Path, backend: str) -> ElementTree:
    root = Element("MethodSetup", Method="PyKeras::PyKeras")
    info = SubElement(root, "GeneralInfo")
    for name, value in (
        ("TMVA Release", "4.2.1 [262657]"),
        ("ROOT Release", "6.38.04 [402948]"),
        ("AnalysisType", "Classification"),
    ):
        SubElement(info, "Info", name=name, value=value)
    options = SubElement(root, "Options")
    settings = {
        "FilenameModel": _escaped(model),
        "FilenameTrainedModel": _escaped(model),
        "Verbose": 0,
        "tf.keras": backend == "tensorflow",
    }
    for name, setting in settings.items():
        SubElement(options, "Option", name=name, modified="Yes").text = str(setting)
    variables = SubElement(root, "Variables", NVar=str(len(couplings)))
    for index, name in enumerate(couplings):
        names = dict.fromkeys(("Expression", "Label", "Title", "Internal"), name)
        SubElement(variables, "Variable", names, VarIndex=str(index), Unit="", Type="F", Min="-1", Max="1")
    SubElement(root, "Spectators", NSpec="0")
    classes = SubElement(root, "Classes", NClass="2")
    for index, name in enumerate(("Signal", "Background")):
        SubElement(classes, "Class", Name=name, Index=str(index))
    SubElement(root, "Transformations", NTransformations="0")
    SubElement(root, "MVAPdfs")
    indent(root)
    return ElementTree(root)
