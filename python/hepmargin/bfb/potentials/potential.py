"""A scalar potential: its fields, its couplings and its quartic terms.

SymPy and JAX are imported only for a potential that is written in them.
"""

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
from hepmargin.bfb.arrays import Floats, dot, unit
from hepmargin.bfb.points import Points, PointsLike
from hepmargin.bfb.potentials.language import expansion, text
from hepmargin.bfb.potentials.quartic import Quartic, Term
from hepmargin.bfb.sampling import deepest_point, trial_fields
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
            fits = len(term.monomial) == 4 and all(0 <= i < self.n_fields for i in term.monomial)
            if not fits or not 0 <= term.coupling < len(self.couplings) or term.radius < 0:
                raise InputError(f"{term} does not fit the fields and couplings.")
            if not 1e-100 < abs(term.value) < 1e100:
                raise InputError(f"The factor of {self.couplings[term.coupling]} must lie between 1e-100 and 1e100.")

    def __hash__(self) -> int:
        """Without the terms, whose fractions are slow to hash."""
        return hash((self.fields, self.couplings))

    @staticmethod
    def from_sympy(expression: Any, fields: Any, couplings: Any, name: str = "potential") -> "Potential":
        """From an expression in real symbols, or in the building blocks of `bfb.fields`."""
        from hepmargin.bfb.potentials.language import symbolic

        field_names = symbolic.symbol_names(fields, "fields")
        coupling_names = symbolic.symbol_names(couplings, "couplings")
        _require_names(field_names, coupling_names)
        summands, field_names = symbolic.summands(expression, field_names)
        return _reviewed(
            name, field_names, coupling_names, expansion.quartic_terms(summands, field_names, coupling_names)
        )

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
        from hepmargin.bfb.potentials import probing
        from hepmargin.bfb.potentials.language import symbolic

        require_whole("n_fields", n_fields, 1, MAX_FIELDS)
        pairs = () if isinstance(polar, bool) else polar
        if len({index for pair in pairs for index in pair} & set(range(n_fields))) != 2 * len(pairs):
            raise InputError(f"polar is {polar}, but it must hold pairs of distinct indices below {n_fields}.")
        if isinstance(couplings, Integral):
            couplings = [f"l{k + 1}" for k in range(min(int(couplings), MAX_COUPLINGS + 1))]
        names = symbolic.symbol_names(couplings, "couplings")
        fields = [f"phi[{i}]" for i in range(n_fields)]
        _require_names(fields, names)
        return _reviewed(name, fields, names, probing.probed_terms(V, n_fields, names, polar))

    @staticmethod
    def from_text(source: str, name: str = "potential", *, review: bool = True) -> "Potential":
        """From the text format of docs/potentials.md, which is parsed and never executed.

        `review` warns of redundant couplings, and if no point is bounded.
        """
        summands, fields, couplings = text.parse(source)
        _require_names(fields, couplings)
        terms = expansion.quartic_terms(summands, fields, couplings)
        return (
            _reviewed(name, fields, couplings, terms)
            if review
            else Potential(name, tuple(fields), tuple(couplings), tuple(terms))
        )

    @staticmethod
    def from_file(path: PathName) -> "Potential":
        """From a UTF-8 file in the text format."""
        try:
            with open(path, encoding="utf-8-sig") as file:
                return Potential.from_text(file.read(text.MAX_CHARACTERS + 1), Path(path).stem)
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
        return Quartic.of(self.terms, self.n_fields, len(self.couplings))

    def __call__(self, fields: Any, points: PointsLike) -> Floats:
        """V for each row of `fields` at the same row of `points`. A single row of either serves for all."""
        if np.iscomplexobj(fields):
            raise InputError(f"The fields hold complex numbers. Give the real fields: {', '.join(self.fields)}.")
        values, given = np.atleast_2d(np.asarray(fields, dtype=np.float64)), Points(points, self.couplings).given()
        if values.shape[1:] != (self.n_fields,) or len({len(values), len(given)} - {1}) > 1:
            raise InputError(
                f"The fields have shape {values.shape}, but there must be one row for each of the {len(given)} "
                f"points, with {self.n_fields} columns: {', '.join(self.fields)}."
            )
        return dot(self.quartic.planes(values), given)

    def entries(self) -> dict[str, Any]:
        """The potential as entries of an archive."""
        return {
            "potential": self.name,
            "fields": self.fields,
            "couplings": self.couplings,
            "terms": [
                [t.coupling, t.monomial, *t.value.as_integer_ratio(), *t.radius.as_integer_ratio()] for t in self.terms
            ],
        }

    @staticmethod
    def from_archive(archive: Archive) -> "Potential":
        terms = tuple(
            Term(int(k), tuple(sorted(map(int, monomial))), Fraction(a, b), Fraction(c, d))
            for k, monomial, a, b, c, d in archive.data("terms")
        )
        return Potential(archive.text("potential"), archive.names("fields"), archive.names("couplings"), terms)


def require_potential(potential: object) -> Potential:
    if not isinstance(potential, Potential):
        raise InputError(f"Expected a Potential, such as bfb.potential('2hdm'), but got {potential!r}.")
    return potential


def _require_names(fields: Sequence[str], couplings: Sequence[str]) -> None:
    for what, names, limit in (("real fields", fields, MAX_FIELDS), ("real couplings", couplings, MAX_COUPLINGS)):
        if not 1 <= len(names) <= limit:
            raise InputError(f"There are {len(names)} {what}, but a potential must have from 1 to {limit}.")
    everything = [*fields, *couplings]
    for name in everything:
        if everything.count(name) > 1:
            raise InputError(f"The name {name} is given twice among the fields and couplings.")
        if not name or not name.isprintable():
            raise InputError(f"The name {name!r} is empty or not printable.")


def _reviewed(name: str, fields: Sequence[str], couplings: Sequence[str], terms: Sequence[Term]) -> Potential:
    """The potential, after a warning for each thing that its author is unlikely to have meant."""
    potential = Potential(name, tuple(fields), tuple(couplings), tuple(terms))
    for remark in (_redundancy(potential), _emptiness(potential)):
        if remark:
            warnings.warn(remark, PotentialWarning, stacklevel=3)
    return potential


def _redundancy(potential: Potential) -> str | None:
    rows = potential.quartic.coefficients
    if absent := [name for name, row in zip(potential.couplings, rows, strict=True) if not row.any()]:
        return f"The couplings {', '.join(absent)} are redundant: they are in no quartic term."
    sizes, combinations = np.linalg.eigh(unit(rows) @ unit(rows).T)
    involved = np.abs(combinations[:, sizes < 1e-10]).sum(axis=1) > 1e-4
    if involved.any():
        names = ", ".join(np.array(potential.couplings)[involved])
        return f"The couplings {names} are redundant: their terms are linearly dependent."
    return None


def _emptiness(potential: Potential) -> str | None:
    fields = trial_fields(potential.n_fields, 200 + 4 * len(potential.couplings), np.random.default_rng(0))
    if deepest_point(potential.quartic.planes(fields)) is None:
        return "No point is bounded from below: for any couplings, V is zero or negative along some direction."
    return None
