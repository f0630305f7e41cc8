"""The statements of the text format for potentials: declarations, definitions, and V. See docs/potentials.md."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from hepmargin.bfb.potentials.language import matrices, multiplets
from hepmargin.bfb.potentials.language.parser import FormulaParser
from hepmargin.bfb.potentials.language.polynomial import Summand
from hepmargin.bfb.potentials.language.tokens import NAME
from hepmargin.errors import InputError

FORMAT = 1
MAX_CHARACTERS = 100_000
MAX_SYMBOLS = 1000

_SIZE = r"([1-9]|1[0-6])"
# Each pattern's builder takes the name, and then the sizes that the pattern holds.
_FIELD_KINDS: dict[str, Callable[..., matrices.Matrix]] = {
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
_PARAMETER_KIND = r"(?:(?P<domain>real|complex) )?(?P<noun>coupling|mass)(?:s|es)?"
_PARAMETER = rf"(?i:(complex|real)\s+)?({NAME})"
_ALL_KINDS = (
    "real, complex, doublet, real triplet, complex triplet, multiplet N, real multiplet N, matrix RxC, "
    "real matrix RxC, hermitian matrix N, couplings or masses"
)


class ParsedText(NamedTuple):
    summands: list[Summand]  # of V
    fields: list[str]  # real
    couplings: list[str]  # real and quartic


def parse(source: str) -> ParsedText:
    if len(source) > MAX_CHARACTERS:
        raise InputError(f"A potential's text may have at most {MAX_CHARACTERS:,} characters.")
    reader = _StatementReader()
    for line_number, statement in _statements(source):
        try:
            reader.read(statement)
        except InputError as error:
            raise InputError(f"Line {line_number}: {error}") from None
    if reader.summands is None:
        raise InputError("The potential is missing. Write it as 'V = ...', with a capital V, after the declarations.")
    return ParsedText(reader.summands, reader.fields, reader.couplings)


def _statements(source: str) -> Iterator[tuple[int, str]]:
    """Each statement with the number of its first line. A line with neither ':' nor '=' continues the one before."""
    first_line = 0
    lines: list[str] = []
    for number, line in enumerate(source.removeprefix("\ufeff").splitlines(), start=1):
        without_comment = line.partition("#")[0]
        content = without_comment.strip().rstrip("\\;")
        if ":" in content or "=" in content:
            if lines:
                yield first_line, "\n".join(lines)
            first_line = number
            lines = [content]
        elif lines:
            lines.append(content)
        elif content:
            raise InputError(f"Line {number}: expected 'kind: names' or 'name = formula'. Start a comment with #.")
    if lines:
        yield first_line, "\n".join(lines)


class _StatementReader:
    """Collects the real symbols that the statements declare, and the summands of V."""

    def __init__(self) -> None:
        self.fields: list[str] = []
        self.couplings: list[str] = []
        self.masses: list[str] = []
        self.summands: list[Summand] | None = None
        self._parser = FormulaParser()

    def read(self, statement: str) -> None:
        left, separator, right = (part.strip() for part in re.split(r"([:=])", statement, maxsplit=1))
        if separator == ":":
            kind = " ".join(left.lower().split())
            self._declaration(kind, right)
        elif left != "V":
            self._parser.define(left, self._parser.value(right))
        elif self.summands is None:
            self.summands = self._parser.summands(right)
        else:
            raise InputError("V is given twice.")

    def _declaration(self, kind: str, names: str) -> None:
        if kind == "format":
            if names != str(FORMAT):
                raise InputError(f"the text has format {names}, and this version reads {FORMAT}. Update hepmargin.")
            return
        stray = re.sub(rf"{NAME}|[,\s]", "", names)
        if stray:
            raise InputError(f"names are separated by commas or blanks, but the list has {stray[0]!r}.")
        parameter_kind = re.fullmatch(_PARAMETER_KIND, kind)
        if parameter_kind:
            self._declare_parameters(parameter_kind["noun"], parameter_kind["domain"] or "real", names)
        else:
            self._declare_fields(kind, names)

    def _declare_parameters(self, noun: str, default_domain: str, names: str) -> None:
        """Couplings or masses. "real" or "complex" before one name overrides the word before the whole list."""
        collection = self.couplings if noun == "coupling" else self.masses
        for own_domain, name in re.findall(_PARAMETER, names):
            domain = own_domain.lower() or default_domain
            build = multiplets.complex_singlet if domain == "complex" else multiplets.real_singlet
            self._declare(name, build(name), collection)

    def _declare_fields(self, kind: str, names: str) -> None:
        for pattern, build in _FIELD_KINDS.items():
            match = re.fullmatch(pattern, kind)
            if match:
                sizes = [int(size) for size in match.groups()]
                for name in re.findall(NAME, names):
                    self._declare(name, build(name, *sizes), self.fields)
                return
        raise InputError(f"{kind!r} is not a kind of declaration. Use {_ALL_KINDS}, with sizes up to 16.")

    def _declare(self, name: str, value: matrices.Matrix, collection: list[str]) -> None:
        """Define the name, and add the real symbols in its value to `collection`."""
        self._parser.define(name, value)
        known = {*self.fields, *self.couplings, *self.masses}
        new_symbols = matrices.symbols(value)
        for symbol in new_symbols:
            if symbol in known:
                raise InputError(f"the name {symbol} is taken twice.")
        if len(known) + len(new_symbols) > MAX_SYMBOLS:
            raise InputError(f"more than {MAX_SYMBOLS} real symbols are declared.")
        collection.extend(new_symbols)
