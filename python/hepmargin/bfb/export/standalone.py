"""Export as the source of a C++ class that needs only the standard library. The compiled module generates it."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hepmargin.bfb.archive import write_archive
from hepmargin.errors import MissingDependencyError
from hepmargin.runtime.files import PathName, atomic_write


def export(entries: Mapping[str, Any], path: PathName, name: str) -> None:
    """Write the class Read<name> for a classifier's entries."""
    try:
        import hepmargin._core as core  # here, since nothing else in hepmargin.bfb needs it
    except ImportError as error:
        raise MissingDependencyError(
            "A standalone class needs hepmargin's compiled module. Install hepmargin with pip, or use export_tmva."
        ) from error
    with tempfile.TemporaryDirectory() as folder, atomic_write(path) as scratch:
        model_file = Path(folder) / "classifier.xml"
        write_archive(model_file, "classifier", entries)
        source = core.net.Classifier(str(model_file)).standalone_class(name)
        scratch.write_text(source, encoding="utf-8")
