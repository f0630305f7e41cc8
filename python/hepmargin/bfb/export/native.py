"""Export for C++: a weight file of the TMVA method BFB, and a standalone class."""

import importlib
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement

from hepmargin.bfb.archive import archive_element
from hepmargin.bfb.arguments import require_one_of
from hepmargin.bfb.classifiers.uncertainty import MEASURES
from hepmargin.bfb.export.weight_file import write_weight_file
from hepmargin.errors import InputError, MissingDependencyError
from hepmargin.runtime.files import PathName, atomic_write

OUTPUTS = ("probability", "label", "screened_label", "spread", *MEASURES)
WEIGHT_FILE = "BFB.weights.xml"


def export(
    entries: Mapping[str, Any], couplings: Sequence[str], folder: Path, output: str, variables: Sequence[str] | None
) -> str:
    require_one_of("output", output, OUTPUTS)
    columns = [(name, name) for name in couplings] if variables is None else list(map(_split, variables))
    labels = [label for label, _ in columns]
    for coupling in couplings:
        if labels.count(coupling) != 1:
            raise InputError(
                f"The variables {', '.join(labels)} hold the coupling {coupling} {labels.count(coupling)} times. "
                f"Give it once, or as '{coupling} := expression'."
            )
    weights = Element("Weights")
    inputs = SubElement(weights, "Inputs")
    for label, expression in columns:
        SubElement(inputs, "Input", Expression=expression, Coupling=label if label in couplings else "")
    weights.append(archive_element("classifier", entries))
    expressions = [expression for _, expression in columns]
    return write_weight_file(folder.resolve() / WEIGHT_FILE, "BFB", {"Output": output}, expressions, weights)


def save_class(save: Callable[[str], None], path: PathName, name: str) -> None:
    try:
        core = importlib.import_module("hepmargin._core")
    except ImportError as error:
        raise MissingDependencyError(
            "A standalone class needs hepmargin's compiled module. Install hepmargin with pip, or use export_tmva."
        ) from error
    with tempfile.TemporaryDirectory() as saved, atomic_write(path) as scratch:
        save(saved)
        scratch.write_text(core.net.Classifier(saved).standalone_class(name), encoding="utf-8")


def _split(variable: str) -> tuple[str, str]:
    """The label and the expression, as TMVA takes them from "label := expression"."""
    if not isinstance(variable, str) or not variable.isprintable():
        raise InputError(f"The variable {variable!r} is not a printable name.")
    label, separator, expression = variable.replace(" ", "").partition(":=")
    return (label, expression) if separator else (variable, variable)
