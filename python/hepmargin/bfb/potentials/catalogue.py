"""Well-known potentials by name, each written in the text format."""

import os
import re
from functools import cache
from itertools import combinations_with_replacement, product
from pathlib import Path

from hepmargin.bfb.potentials.potential import Potential
from hepmargin.errors import InputError
from hepmargin.runtime.files import PathName

_FOLDER = Path(__file__).parent / "formulas"
_MAX_DOUBLETS, _MAX_SINGLETS = 5, 9


def names() -> list[str]:
    """Every name in the catalogue."""
    general = [f"{n}hdm" for n in range(3, _MAX_DOUBLETS + 1)] + [f"{n}-singlets" for n in range(2, _MAX_SINGLETS + 1)]
    return sorted(path.stem for path in _FOLDER.glob("*.txt")) + general


def formula(name: str) -> str:
    """The text of a potential in the catalogue: a start for one's own."""
    key = name.strip().lower()
    if key not in names():
        raise InputError(f"There is no potential {name!r}. Give the path of a file, or one of {', '.join(names())}.")
    if match := re.fullmatch(r"([3-9])hdm|(\d)-singlets", key):
        return _doublets(int(match[1])) if match[1] else _singlets(int(match[2]))
    return (_FOLDER / f"{key}.txt").read_text(encoding="utf-8")


def potential(source: PathName) -> Potential:
    """The potential with this name in the catalogue, or else the one in this text file."""
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Expected the name of a potential or the path of a file, but got {source!r}.")
    if isinstance(source, str) and (source.strip().lower() in names() or not os.path.exists(source)):
        return _named(source.strip().lower(), formula(source))
    return Potential.from_file(source)


@cache
def _named(name: str, source: str) -> Potential:
    return Potential.from_text(source, name, review=False)


def _doublets(n: int) -> str:
    """Every product (Hi† Hj)(Hk† Hl) once: with a real coupling if it is Hermitian, else a complex one and h.c."""
    couplings, terms = [], []
    for pair in combinations_with_replacement(product(range(1, n + 1), repeat=2), 2):
        (a, b), (c, d) = pair
        conjugate = tuple(sorted([(b, a), (d, c)]))
        name = f"l{a}{b}{c}{d}"
        term = f"{name} (H{a}† H{b}) (H{c}† H{d})"
        if pair <= conjugate:
            couplings.append(name if pair == conjugate else f"complex {name}")
            terms.append(term if pair == conjugate else f"({term} + h.c.)")
    return _text("doublet", [f"H{k + 1}" for k in range(n)], couplings, terms)


def _singlets(n: int) -> str:
    """Σ a_ij Si² Sj² over all i and j, with a symmetric."""
    pairs = list(combinations_with_replacement(range(1, n + 1), 2))
    terms = [f"a{i}{i} S{i}^4" if i == j else f"2 a{i}{j} S{i}^2 S{j}^2" for i, j in pairs]
    return _text("real", [f"S{k + 1}" for k in range(n)], [f"a{i}{j}" for i, j in pairs], terms)


def _text(kind: str, fields: list[str], couplings: list[str], terms: list[str]) -> str:
    return f"{kind}: {', '.join(fields)}\ncouplings: {', '.join(couplings)}\nV = " + "\n  + ".join(terms) + "\n"
