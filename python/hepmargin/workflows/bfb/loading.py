"""A potential or a classifier, from the name or path that a user gives for it."""

import os
from pathlib import Path

from hepmargin import bfb
from hepmargin.bfb.potentials.potential import require_potential
from hepmargin.errors import InputError
from hepmargin.runtime.files import PathName


def as_potential(given: "bfb.Potential | PathName") -> "bfb.Potential":
    if isinstance(given, str | os.PathLike):
        return bfb.potential(given)
    return require_potential(given)


def as_classifier(given: "bfb.Classifier | PathName") -> "bfb.Classifier":
    """A saved classifier, or else the one that ships under this name."""
    if not isinstance(given, str | os.PathLike):
        return given
    is_saved = any(path.is_file() for path in source_files(given))
    if is_saved or str(given).strip().lower() not in bfb.catalogue.names():
        return bfb.load(given)
    try:
        return bfb.pretrained(str(given))
    except InputError as error:
        raise InputError(f"{error} Train one with: hepmargin bfb train {given} --out DIR") from None


def source_files(given: object) -> list[Path]:
    """The files that a potential or a classifier may have been read from."""
    if not isinstance(given, str | os.PathLike):
        return []
    return [Path(given), Path(given) / "model.xml"]
