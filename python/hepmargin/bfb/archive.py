"""The file format of models, banks, proofs and checkpoints: named entries in XML. See docs/bfb-files.md."""

import base64
import json
import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote, unquote
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

from hepmargin.errors import ModelFileError
from hepmargin.runtime.files import PathName, atomic_write

FORMAT = 1
MAX_BYTES = 2**31 - 1
_TYPES = {"float16": "<f2", "float32": "<f4", "float64": "<f8", "int32": "<i4", "int64": "<i8", "bool": "?"}

# TMVA's XML engine garbles markup and a leading non-ASCII letter in an element's text, so the text holds neither.
_UNQUOTED = "[]()+*/=,:"  # besides letters and digits, what percent-encoding leaves as it is
_JSON_ESCAPES = str.maketrans({"<": r"\u003c", "&": r"\u0026", ">": r"\u003e"})


def write_archive(path: PathName, kind: str, entries: Mapping[str, Any]) -> None:
    write_xml(path, archive_element(kind, entries))


def archive_element(kind: str, entries: Mapping[str, Any]) -> ElementTree.Element:
    """Store strings as text, tuples of strings as names, arrays bit for bit, and anything else as JSON."""
    root = ElementTree.Element("hepmargin", kind=kind, format=str(FORMAT))
    for name, value in entries.items():
        element = _element(value)
        element.attrib = {"name": name, **element.attrib, "crc32": _checksum(element)}
        root.append(element)
    return root


def write_xml(path: PathName, root: ElementTree.Element) -> None:
    ElementTree.indent(root)
    with atomic_write(path) as scratch:
        ElementTree.ElementTree(root).write(scratch, encoding="utf-8", xml_declaration=True)


class Archive:
    """The entries of a file that was read."""

    def __init__(self, root: ElementTree.Element) -> None:
        self._elements = {element.get("name"): element for element in root}

    def __contains__(self, name: str) -> bool:
        return name in self._elements

    def text(self, name: str) -> str:
        return unquote(self._find(name, "text").text or "")

    def names(self, name: str) -> tuple[str, ...]:
        return tuple(unquote(item.text or "") for item in self._find(name, "names"))

    def data(self, name: str) -> Any:
        return json.loads(self._find(name, "json").text or "")

    def array(self, name: str, *shape: int | None) -> NDArray[Any]:
        """The array, which must have this shape, where None stands for any length, and no infinity or NaN."""
        element = self._find(name, "array")
        found = tuple(int(length) for length in element.attrib["shape"].split())
        if not _has_shape(found, shape):
            raise ValueError(f"{name} has shape {found}, where {shape} is needed")
        content = base64.b64decode(element.text or "")
        array = np.frombuffer(content, _TYPES[element.attrib["type"]]).reshape(found)
        if not np.isfinite(array).all():
            raise ValueError(f"{name} holds a number that is not finite")
        return array.copy()

    def _find(self, name: str, tag: str) -> ElementTree.Element:
        element = self._elements.get(name)
        if element is None or element.tag != tag:
            raise ValueError(f"the entry {name} is missing")
        if element.get("crc32") != _checksum(element):
            raise ValueError(f"the entry {name} fails its checksum")
        return element


@contextmanager
def read_archive(path: PathName, kind: str) -> Iterator[Archive]:
    """Open a file of this kind. Whatever goes wrong while the block interprets it is reported as damage."""
    try:
        if os.path.getsize(path) > MAX_BYTES:
            raise ModelFileError(f"{path} is larger than the limit of 2 GB.")
        root = ElementTree.parse(path, ElementTree.XMLParser(target=_BuilderWithoutEntities())).getroot()
        embedded = root.find("Weights/hepmargin")  # in a weight file of the TMVA method BFB
        if embedded is not None:
            root = embedded
        if root.tag != "hepmargin" or root.get("kind") != kind:
            raise ModelFileError(f"{path} is not a {kind} file: it holds {root.get('kind', root.tag)!r}.")
        if int(root.attrib["format"]) > FORMAT:
            raise ModelFileError(
                f"{path} has format {root.get('format')}, and this version reads up to {FORMAT}. Update hepmargin."
            )
        yield Archive(root)
    except ModelFileError:
        raise
    except OSError as error:
        raise ModelFileError(f"Cannot read {path}: {error.strerror}.") from error
    except (ElementTree.ParseError, ValueError, TypeError, LookupError, ArithmeticError, RecursionError) as error:
        raise ModelFileError(f"{path} is damaged: {str(error).rstrip('.')}.") from error


class _BuilderWithoutEntities(ElementTree.TreeBuilder):
    """Refuses a document type, whose entities could expand without limit."""

    def doctype(self, *_: object) -> None:
        raise ValueError("it has a document type, which the format does not allow")


def _has_shape(found: tuple[int, ...], wanted: tuple[int | None, ...]) -> bool:
    if len(found) != len(wanted):
        return False
    return all(want is None or want == have for have, want in zip(found, wanted, strict=True))


def _element(value: Any) -> ElementTree.Element:
    if isinstance(value, np.ndarray):
        element = ElementTree.Element("array", type=value.dtype.name, shape=" ".join(map(str, value.shape)))
        element.text = base64.b64encode(value.astype(_TYPES[value.dtype.name]).tobytes()).decode()
    elif isinstance(value, tuple):
        element = ElementTree.Element("names")
        for name in value:
            ElementTree.SubElement(element, "item").text = quote(name, _UNQUOTED)
    elif isinstance(value, str):
        element = ElementTree.Element("text")
        element.text = quote(value, _UNQUOTED, errors="replace")
    else:
        element = ElementTree.Element("json")
        element.text = json.dumps(value, separators=(",", ":")).translate(_JSON_ESCAPES)
    return element


def _checksum(element: ElementTree.Element) -> str:
    """CRC-32 of the entry's text without white space, so that another XML writer may lay it out anew."""
    text = "".join(element.itertext()).encode()
    without_space = b"".join(text.split())
    return f"{zlib.crc32(without_space):08x}"
