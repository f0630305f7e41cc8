"""Writes a classifier in each format that was asked for."""

import warnings
from collections.abc import Sequence
from pathlib import Path

from hepmargin.errors import MissingDependencyError
from hepmargin.runtime.files import PathName, make_folder, require_ours
from hepmargin.workflows.bfb.loading import as_classifier

_FORMATS = ("tmva", "cpp", "pykeras")


def export_classifier(
    model: PathName, out: Path, formats: Sequence[str], variables: Sequence[str] | None, backend: str | None
) -> dict[str, Path]:
    """The file to use for each format. With no formats named, it takes all that are installed."""
    classifier = as_classifier(model)
    make_folder(out)

    def export(format_name: str) -> Path:
        if format_name == "tmva":
            return Path(classifier.export_tmva(out, variables=variables))
        if format_name == "pykeras":
            return Path(classifier.export_pykeras(out, backend))
        source = out / "BFB.class.C"
        require_ours(source, "from hepmargin")
        classifier.save_class(source)
        return source

    if formats:
        return {name: export(name) for name in formats}
    written = {}
    for name in _FORMATS:
        try:
            written[name] = export(name)
        except MissingDependencyError as error:
            warnings.warn(f"The format {name} is left out. {error}", stacklevel=2)
    return written
