"""Writes a weight file that TMVA's Reader books, without ROOT."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

from hepmargin.bfb.archive import write_xml
from hepmargin.runtime.files import require_ours

CREATOR_MARK = 'name="Creator" value="hepmargin"'

# TMVA chooses how to read a file by the two releases.
_GENERAL_INFO = {
    "TMVA Release": "4.2.1 [262657]",
    "ROOT Release": "6.32/00 [401408]",
    "Creator": "hepmargin",
    "AnalysisType": "Classification",
}


def write_weight_file(
    path: Path, method: str, options: Mapping[str, str], variables: Sequence[str], weights: Element
) -> str:
    """Returns the path. The file lists no spectators, which leaves a Reader free to add any."""
    require_ours(path, CREATOR_MARK)
    root = Element("MethodSetup", Method=f"{method}::{method}")

    info = SubElement(root, "GeneralInfo")
    for name, value in _GENERAL_INFO.items():
        SubElement(info, "Info", name=name, value=value)

    option_list = SubElement(root, "Options")
    for name, value in options.items():
        SubElement(option_list, "Option", name=name, modified="Yes").text = value

    variable_list = SubElement(root, "Variables", NVar=str(len(variables)))
    for index, name in enumerate(variables):
        names = {"Expression": name, "Label": name, "Title": name, "Internal": name}
        SubElement(variable_list, "Variable", names, VarIndex=str(index), Unit="", Type="F", Min="-1", Max="1")

    classes = SubElement(root, "Classes", NClass="2")
    SubElement(classes, "Class", Name="Signal", Index="0")
    SubElement(classes, "Class", Name="Background", Index="1")

    SubElement(root, "Transformations", NTransformations="0")
    SubElement(root, "MVAPdfs")
    root.append(weights)
    write_xml(path, root)
    return str(path)
