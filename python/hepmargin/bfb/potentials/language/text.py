"""The statements of the text format for potentials: declarations, definitions, and V. See docs/potentials.md."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from hepmargin.bfb.potentials.language import matrices, multiplets
from hepmargin.bfb.potentials.language.algebra import Polynomial
from hepmargin.bfb.potentials.language.formula import NAME, Formulas
from hepmargin.errors import InputError

FORMAT = 1
MAX_CHARACTERS = 100_000
MAX_SYMBOLS = 1000

_SIZE = r"([1-9]|1[0-6])"
_FIELDS: dict[str, Callable[..., matrices.Matrix]] = {
    r"real(?: singlets?)?": multiplets.real_singlet,
    r"complex(?: singlets?)?": multiplets.complex_singlet,
    r"doublets?": multiplets.doublet,
    r"real triplets?": multiplets.real_triplet,
    r"complex triplets?": multiplets.complex_triplet,
    rf"(?:complex )?multiplets? {_SIZE}": multiplets.multiplet,
    rf"real multiplets? {_SIZE}": partial(multiplets.multiplet, real=True),
    rf"(?:complex )?matrix {_SIZE} ?[x×] ?{_SIZE}": multiplets.matrix,
    rf"real matrix {_SIZE} ?[x×] ?{_SIZE}": partial(multiplets.matrix, real=True),
    rf"hermitian matrix {_SIZE}": multiplets.hermitian_matrix,
}
_KINDS = (
    "real, complex, doublet, real triplet, complex triplet, multiplet N, real multiplet N, matrix RxC, "
    "real matrix RxC, hermitian matrix N, couplings or masses"
)


def parse(source: str) -> tuple[list[tuple[str, Polynomial]], list[str], list[str]]:
    """The summands of V with their text, the real fields, and the real quartic couplings."""
    if len(source) > MAX_CHARACTERS:
        raise InputError(f"A potential's text may have at most {MAX_CHARACTERS:,} characters.")
    formulas = Formulas()
    symbols: dict[str, list[str]] = {"fields": [], "couplings": [], "masses": []}
    summands = None
    for line, statement in _statements(source):
        try:
            left, mark, right = (part.strip() for part in re.split(r"([:=])", statement, maxsplit=1))
            if mark == ":":
                _declare(" ".join(left.lower().split()), right, formulas, symbols)
            elif left != "V":
                formulas.define(left, formulas.value(right))
            elif summands is None:
                summands = formulas.summands(right)
            else:
                raise InputError("V is given twice.")
        except InputError as error:
            raise InputError(f"Line {line}: {error}") from None
    if summands is None:
        raise InputError("The potential is missing. Write it as 'V = ...', with a capital V, after the declarations.")
    return summands, symbols["fields"], symbols["couplings"]


def _statements(source: str) -> Iterator[tuple[int, str]]:
    """Each statement with the number of its first line. A line with neither ':' nor '=' continues the one before."""
    start, parts = 0, list[str]()
    for number, line in enumerate(source.removeprefix("\ufeff").splitlines(), start=1):
        content = line.partition("#")[0].strip().rstrip("\\;")
        if re.search(r"[:=]", content):
            if parts:
                yield start, "\n".join(parts)
            start, parts = number, [content]
        elif parts:
            parts.append(content)
        elif content:
            raise InputError(f"Line {number}: expected 'kind: names' or 'name = formula'. Start a comment with #.")
    if parts:
        yield start, "\n".join(parts)


def _declare(kind: str, names: str, formulas: Formulas, symbols: dict[str, list[str]]) -> None:
    if kind == "format":
        if names != str(FORMAT):
            raise InputError(f"the text has format {names}, and this version reads {FORMAT}. Update hepmargin.")
        return
    for role, name, block in _blocks(kind, names):
        formulas.define(name, block)
        added = matrices.symbols(block)
        if clash := [part for part in added if any(part in known for known in symbols.values())]:
            raise InputError(f"the name {clash[0]} is taken twice.")
        symbols[role] += added
        if sum(map(len, symbols.values())) > MAX_SYMBOLS:
            raise InputError(f"more than {MAX_SYMBOLS} real symbols are declared.")


def _blocks(kind: str, names: str) -> Iterator[tuple[str, str, matrices.Matrix]]:
    if stray := re.sub(rf"{NAME}|[,\s]", "", names):
        raise InputError(f"names are separated by commas or blanks, but the list has {stray[0]!r}.")
    if number := re.fullmatch(r"(real |complex )?(coupling|mass)(?:s|es)?", kind):
        role = "couplings" if number[2] == "coupling" else "masses"
        for prefix, name in re.findall(rf"(?i:(complex|real)\s+)?({NAME})", names):
            is_complex = (prefix or number[1] or "").strip().lower() == "complex"
            yield role, name, multiplets.complex_singlet(name) if is_complex else multiplets.real_singlet(name)
        return
    for pattern, build in _FIELDS.items():
        if match := re.fullmatch(pattern, kind):
            for name in re.findall(NAME, names):
                yield "fields", name, build(name, *map(int, match.groups()))
            return
    raise InputError(f"{kind!r} is not a kind of declaration. Use {_KINDS}, with sizes up to 16.")
