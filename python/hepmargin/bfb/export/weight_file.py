"""Writes a weight file that TMVA's Reader books, without ROOT."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

from hepmargin.bfb.archive import write_xml

# TMVA reads the layout of a file from the two releases.
_INFO = {
    "TMVA Release": "4.2.1 [262657]",
    "ROOT Release": "6.32/00 [401408]",
    "Creator": "hepmargin",
    "AnalysisType": "Classification",
}


def write_weight_file(
    path: Path, method: str, options: Mapping[str, str], variables: Sequence[str], weights: Element
) -> str:
    """Returns the path. The file lists no spectators, which leaves a Reader free to add any."""
    root = Element("MethodSetup", Method=f"{method}::{method}")
    info, settings = SubElement(root, "GeneralInfo"), SubElement(root, "Options")
    for name, value in _INFO.items():
        SubElement(info, "Info", name=name, value=value)
    for name, value in options.items():
        SubElement(settings, "Option", name=name, modified="Yes").text = value
    columns = SubElement(root, "Variables", NVar=str(len(variables)))
    for index, name in enumerate(variables):
        names = dict.fromkeys(("Expression", "Label", "Title", "Internal"), name)
        SubElement(columns, "Variable", names, VarIndex=str(index), Unit="", Type="F", Min="-1", Max="1")
    classes = SubElement(root, "Classes", NClass="2")
    for index, name in enumerate(("Signal", "Background")):
        SubElement(classes, "Class", Name=name, Index=str(index))
    SubElement(root, "Transformations", NTransformations="0")
    SubElement(root, "MVAPdfs")
    root.append(weights)
    write_xml(path, root)
    return str(path)
