"""Export for the TMVA method BFB: one weight file that holds the whole classifier."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement

from hepmargin.bfb.archive import archive_element
from hepmargin.bfb.arguments import require_one_of
from hepmargin.bfb.export.weight_file import write_weight_file
from hepmargin.bfb.model_format import MEASURES
from hepmargin.errors import InputError

OUTPUTS = ("probability", "label", "screened_label", "spread", *MEASURES)
WEIGHT_FILE = "BFB.weights.xml"


class _Variable(NamedTuple):
    label: str
    expression: str


def export(
    entries: Mapping[str, Any], couplings: Sequence[str], folder: Path, output: str, variables: Sequence[str] | None
) -> str:
    """Write the weight file for a classifier's entries, and return its path."""
    require_one_of("output", output, OUTPUTS)
    if variables is None:
        inputs = [_Variable(name, name) for name in couplings]
    else:
        inputs = [_parse_variable(variable) for variable in variables]
    _require_each_coupling_once(couplings, [variable.label for variable in inputs])

    weights = Element("Weights")
    inputs_element = SubElement(weights, "Inputs")
    for label, expression in inputs:
        SubElement(inputs_element, "Input", Expression=expression, Coupling=label if label in couplings else "")
    weights.append(archive_element("classifier", entries))
    expressions = [variable.expression for variable in inputs]
    return write_weight_file(folder.resolve() / WEIGHT_FILE, "BFB", {"Output": output}, expressions, weights)


def _parse_variable(variable: str) -> _Variable:
    """As TMVA reads "label := expression", or a plain name."""
    if not isinstance(variable, str) or not variable.isprintable():
        raise InputError(f"The variable {variable!r} is not a printable name.")
    label, separator, expression = variable.replace(" ", "").partition(":=")
    if separator:
        return _Variable(label, expression)
    return _Variable(variable, variable)


def _require_each_coupling_once(couplings: Sequence[str], labels: list[str]) -> None:
    for coupling in couplings:
        count = labels.count(coupling)
        if count != 1:
            raise InputError(
                f"The variables {', '.join(labels)} hold the coupling {coupling} {count} times. "
                f"Give it once, or as '{coupling} := expression'."
            )
