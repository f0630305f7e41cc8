"""A scalar potential: its fields, its couplings and its quartic terms."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from hepmargin.bfb.archive import Archive
from hepmargin.bfb.arguments import require_whole
from hepmargin.bfb.arrays import Floats, dot
from hepmargin.bfb.points import Points, PointsLike
from hepmargin.bfb.potentials import function_terms
from hepmargin.bfb.potentials.language import statements
from hepmargin.bfb.potentials.language.quartic_part import quartic_terms
from hepmargin.bfb.potentials.quartic import Quartic, Term
from hepmargin.bfb.potentials.review import remarks
from hepmargin.errors import InputError, PotentialWarning
from hepmargin.runtime.files import PathName

MAX_FIELDS = 32
MAX_COUPLINGS = 400


@dataclass(frozen=True)
class Potential:
    """V(φ; λ) = λ·q(φ), with φ real and q of degree four. Its name plays no part in comparisons."""

    name: str = field(compare=False)
    fields: tuple[str, ...]
    couplings: tuple[str, ...]
    terms: tuple[Term, ...] = field(repr=False)

    def __post_init__(self) -> None:
        _require_names(self.fields, self.couplings)
        if not self.terms:
            raise InputError("The potential has no quartic term.")
        for term in self.terms:
            self._require_valid(term)

    def __hash__(self) -> int:
        """Without the terms, whose fractions are slow to hash."""
        return hash((self.fields, self.couplings))

    @staticmethod
    def from_sympy(expression: Any, fields: Any, couplings: Any, name: str = "potential") -> "Potential":
        """From an expression in real symbols, or in the building blocks of `bfb.fields`."""
        from hepmargin.bfb.potentials.language import symbolic  # SymPy is slow to import

        field_names = symbolic.symbol_names(fields, "fields")
        coupling_names = symbolic.symbol_names(couplings, "couplings")
        _require_names(field_names, coupling_names)
        summands, cartesian_fields = symbolic.summands(expression, field_names)
        terms = quartic_terms(summands, cartesian_fields, coupling_names)
        potential = Potential(name, tuple(cartesian_fields), tuple(coupling_names), tuple(terms))
        potential._review()
        return potential

    @staticmethod
    def from_function(
        V: Callable[[Any, Any], Any],
        n_fields: int,
        couplings: Sequence[str] | int,
        name: str = "potential",
        polar: bool | Sequence[tuple[int, int]] = False,
    ) -> "Potential":
        """From `V(phi, lam)`, written with jax.numpy.

        `polar` may list the indices in `phi` of each modulus and its phase. If it is True, `phi` holds the
        n_fields − 1 angles of a point on the unit sphere. Fields that come back are always Cartesian.
        """
        from hepmargin.bfb.potentials.language import symbolic  # SymPy is slow to import

        require_whole("n_fields", n_fields, 1, MAX_FIELDS)
        function_terms.require_polar(polar, n_fields)
        if isinstance(couplings, Integral):
            count = min(int(couplings), MAX_COUPLINGS + 1)  # one too many is enough to be refused below
            couplings = [f"l{k + 1}" for k in range(count)]
        coupling_names = symbolic.symbol_names(couplings, "couplings")
        field_names = [f"phi[{i}]" for i in range(n_fields)]
        _require_names(field_names, coupling_names)
        terms = function_terms.recover_terms(V, n_fields, coupling_names, polar)
        potential = Potential(name, tuple(field_names), tuple(coupling_names), tuple(terms))
        potential._review()
        return potential

    @staticmethod
    def from_text(source: str, name: str = "potential", *, review: bool = True) -> "Potential":
        """From the text format of docs/potentials.md, which is parsed and never executed.

        `review` warns of redundant couplings, and if no point is bounded.
        """
        parsed = statements.parse(source)
        _require_names(parsed.fields, parsed.couplings)
        terms = quartic_terms(parsed.summands, parsed.fields, parsed.couplings)
        potential = Potential(name, tuple(parsed.fields), tuple(parsed.couplings), tuple(terms))
        if review:
            potential._review()
        return potential

    @staticmethod
    def from_file(path: PathName) -> "Potential":
        """From a UTF-8 file in the text format."""
        try:
            with open(path, encoding="utf-8-sig") as file:
                source = file.read(statements.MAX_CHARACTERS + 1)
            return Potential.from_text(source, Path(path).stem)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        except UnicodeError as error:
            raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    @property
    def n_fields(self) -> int:
        return len(self.fields)

    @cached_property
    def quartic(self) -> Quartic:
        return Quartic.from_terms(self.terms, self.n_fields, len(self.couplings))

    def __call__(self, fields: Any, points: PointsLike) -> Floats:
        """V for each row of `fields` at the same row of `points`. A single row of either serves for all."""
        if np.iscomplexobj(fields):
            raise InputError(f"The fields hold complex numbers. Give the real fields: {', '.join(self.fields)}.")
        phi = np.atleast_2d(np.asarray(fields, dtype=np.float64))
        given = Points(points, self.couplings).given()
        rows_match = len(phi) == len(given) or len(phi) == 1 or len(given) == 1
        if not rows_match or phi.shape[1:] != (self.n_fields,):
            raise InputError(
                f"The fields have shape {phi.shape}, but there must be one row for each of the {len(given)} "
                f"points, with {self.n_fields} columns: {', '.join(self.fields)}."
            )
        return dot(self.quartic.planes(phi), given)

    def entries(self) -> dict[str, Any]:
        """The potential as entries of an archive."""
        rows = [
            [term.coupling, term.monomial, *term.value.as_integer_ratio(), *term.radius.as_integer_ratio()]
            for term in self.terms
        ]
        return {"potential": self.name, "fields": self.fields, "couplings": self.couplings, "terms": rows}

    @staticmethod
    def from_archive(archive: Archive) -> "Potential":
        terms = []
        for coupling, indices, a, b, c, d in archive.data("terms"):
            monomial = tuple(sorted(int(index) for index in indices))
            terms.append(Term(int(coupling), monomial, value=Fraction(a, b), radius=Fraction(c, d)))
        return Potential(archive.text("potential"), archive.names("fields"), archive.names("couplings"), tuple(terms))

    def _require_valid(self, term: Term) -> None:
        known_fields = len(term.monomial) == 4 and all(0 <= index < self.n_fields for index in term.monomial)
        known_coupling = 0 <= term.coupling < len(self.couplings)
        if not known_fields or not known_coupling or term.radius < 0:
            raise InputError(f"{term} does not fit the fields and couplings.")
        if not 1e-100 < abs(term.value) < 1e100:
            raise InputError(f"The factor of {self.couplings[term.coupling]} must lie between 1e-100 and 1e100.")

    def _review(self) -> None:
        """Warn of each thing that the author is unlikely to have meant."""
        for remark in remarks(self.quartic, self.couplings):
            warnings.warn(remark, PotentialWarning, stacklevel=3)


def require_potential(potential: object) -> Potential:
    if not isinstance(potential, Potential):
        raise InputError(f"Expected a Potential, such as bfb.potential('2hdm'), but got {potential!r}.")
    return potential


def _require_names(fields: Sequence[str], couplings: Sequence[str]) -> None:
    _require_count(len(fields), "real fields", MAX_FIELDS)
    _require_count(len(couplings), "real couplings", MAX_COUPLINGS)
    names = [*fields, *couplings]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"The name {name} is given twice among the fields and couplings.")
        if not name or not name.isprintable():
            raise InputError(f"The name {name!r} is empty or not printable.")


def _require_count(count: int, what: str, limit: int) -> None:
    if not 1 <= count <= limit:
        raise InputError(f"There are {count} {what}, but a potential must have from 1 to {limit}.")
