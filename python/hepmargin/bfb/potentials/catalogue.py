"""Well-known potentials by name, each written in the text format."""

import os
from functools import cache
from itertools import combinations_with_replacement, product
from pathlib import Path

from hepmargin.bfb.potentials.potential import Potential
from hepmargin.errors import InputError
from hepmargin.runtime.files import PathName

_FOLDER = Path(__file__).parent / "formulas"

# The families whose text is generated: each name, with its number of multiplets.
_DOUBLET_MODELS = {f"{count}hdm": count for count in range(3, 6)}
_SINGLET_MODELS = {f"{count}-singlets": count for count in range(2, 10)}


def names() -> list[str]:
    """Every name in the catalogue."""
    in_files = sorted(path.stem for path in _FOLDER.glob("*.txt"))
    return [*in_files, *_DOUBLET_MODELS, *_SINGLET_MODELS]


def formula(name: str) -> str:
    """The text of a potential in the catalogue: a start for one's own."""
    key = name.strip().lower()
    if key not in names():
        raise InputError(f"There is no potential {name!r}. Give the path of a file, or one of {', '.join(names())}.")
    if key in _DOUBLET_MODELS:
        return _general_doublets(_DOUBLET_MODELS[key])
    if key in _SINGLET_MODELS:
        return _real_singlets(_SINGLET_MODELS[key])
    return (_FOLDER / f"{key}.txt").read_text(encoding="utf-8")


def potential(source: PathName) -> Potential:
    """The potential with this name in the catalogue, or else the one in this text file."""
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Expected the name of a potential or the path of a file, but got {source!r}.")
    if isinstance(source, str):
        key = source.strip().lower()
        if key in names() or not os.path.exists(source):  # if it is neither, `formula` lists the names
            return _parsed(key, formula(source))
    return Potential.from_file(source)


@cache
def _parsed(name: str, text: str) -> Potential:
    return Potential.from_text(text, name, review=False)


def _general_doublets(count: int) -> str:
    """Every product (Ha† Hb)(Hc† Hd) once: with a real coupling if it is Hermitian, else a complex one and h.c."""
    indices = range(1, count + 1)
    bilinears = product(indices, repeat=2)
    couplings = []
    terms = []
    for pair in combinations_with_replacement(bilinears, 2):
        (a, b), (c, d) = pair
        conjugate = tuple(sorted([(b, a), (d, c)]))
        coupling = f"l{a}{b}{c}{d}"
        term = f"{coupling} (H{a}† H{b}) (H{c}† H{d})"
        if pair == conjugate:
            couplings.append(coupling)
            terms.append(term)
        elif pair < conjugate:  # the other of the two is its h.c.
            couplings.append(f"complex {coupling}")
            terms.append(f"({term} + h.c.)")
    return _as_text("doublet", [f"H{i}" for i in indices], couplings, terms)


def _real_singlets(count: int) -> str:
    """Σ a_ij Si² Sj² over all i and j, with a symmetric."""
    indices = range(1, count + 1)
    couplings = []
    terms = []
    for i, j in combinations_with_replacement(indices, 2):
        couplings.append(f"a{i}{j}")
        terms.append(f"a{i}{i} S{i}^4" if i == j else f"2 a{i}{j} S{i}^2 S{j}^2")
    return _as_text("real", [f"S{i}" for i in indices], couplings, terms)


def _as_text(kind: str, fields: list[str], couplings: list[str], terms: list[str]) -> str:
    declarations = f"{kind}: {', '.join(fields)}\ncouplings: {', '.join(couplings)}\n"
    return declarations + "V = " + "\n  + ".join(terms) + "\n"
