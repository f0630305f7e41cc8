"""The proofs for a set of points: reading them, checking them again, saving and loading them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hepmargin.bfb.archive import Archive, read_archive, write_archive
from hepmargin.bfb.arrays import Booleans, Floats, Integers
from hepmargin.bfb.potentials.potential import Potential
from hepmargin.bfb.proofs.checker import MAX_SQUARED_ROW, Checker, Combination, SumOfSquares, Witness
from hepmargin.errors import ModelFileError
from hepmargin.runtime.files import PathName

type Proof = Witness | SumOfSquares | Combination


@dataclass(frozen=True, eq=False)
class Squares:
    """The sums of squares of one degree, in the compact form that `Program` gives them."""

    basis: Floats
    layout: Integers
    factors: dict[int, Floats]  # by row: the bound, the scale, then the factors

    def expanded(self, row: int, degree: int) -> SumOfSquares:
        """In whole numbers, as large as 64 bits allow. Rounding needs no trust: its result is what is checked."""
        stored = self.factors[row]
        squares = self.basis @ stored[2:][self.layout]
        gain = 0.9 * MAX_SQUARED_ROW / max(float(np.square(squares).sum(axis=1).max()), 1e-30)
        return SumOfSquares(degree, np.rint(squares * np.sqrt(gain)).astype(np.int64), stored[1] / gain, stored[0])

    def entries(self, degree: int) -> dict[str, Any]:
        return {
            f"basis{degree}": self.basis,
            f"layout{degree}": self.layout.astype(np.int64),
            f"rows{degree}": np.array(list(self.factors), dtype=np.int64),
            f"factors{degree}": np.array(list(self.factors.values())),
        }

    @staticmethod
    def from_archive(archive: Archive, degree: int, n_fields: int, rows: Integers) -> "Squares":
        size = comb(n_fields + degree - 1, degree)
        proven, factors = rows[archive.array(f"rows{degree}", None)], archive.array(f"factors{degree}", None, None)
        basis, layout = (archive.array(f"{name}{degree}", size, size) for name in ("basis", "layout"))
        return Squares(basis, layout, dict(zip(proven.tolist(), factors, strict=True)))


@dataclass(frozen=True, eq=False)
class Proofs:
    """For each point a proof, or none. `certify` and `load` give only proofs that have passed the checker."""

    potential: Potential
    points: Floats = field(repr=False)
    witness: Floats = field(repr=False)  # NaN where there is none
    squares: dict[int, Squares] = field(repr=False)  # by degree
    combinations: dict[int, Combination] = field(repr=False)

    @property
    def status(self) -> NDArray[np.str_]:
        """For each point, one of "bounded", "unbounded" and "undecided"."""
        status = np.where(np.isnan(self.witness[:, 0]), "undecided", "unbounded")
        status[[*self.combinations, *(row for squares in self.squares.values() for row in squares.factors)]] = "bounded"
        return status

    def proof(self, row: int) -> Proof | None:
        row = range(len(self.points))[row]
        for degree, squares in self.squares.items():
            if row in squares.factors:
                return squares.expanded(row, degree)
        if row in self.combinations:
            return self.combinations[row]
        return None if np.isnan(self.witness[row, 0]) else Witness(self.witness[row])

    def check(self) -> Booleans:
        """Whether each point's status stands up in exact arithmetic. "undecided" claims nothing, so it does."""
        holds = np.array([self.holds(row) for row in range(len(self.points))], dtype=bool)
        for row, combination in self.combinations.items():
            holds[row] &= holds[combination.rows].all()
        return holds

    def holds(self, row: int) -> bool:
        """Whether one proof is right, granted the sums of squares that it refers to."""
        point = self.points[row]
        match self.proof(row):
            case Witness() as witness:
                return self._checker.refutes(point, witness)
            case SumOfSquares() as squares:
                return self._checker.bounds(point, squares)
            case Combination(rows, weights):
                bounds = [
                    s.factors[other][0] for other in rows.tolist() for s in self.squares.values() if other in s.factors
                ]
                return len(bounds) == len(rows) and self._checker.combines(point, weights, self.points[rows], bounds)
        return True

    @staticmethod
    def joined(parts: Sequence["Proofs"]) -> "Proofs":
        """The proofs of several sets of points of one potential, one set after another."""
        points, witness = (np.concatenate([getattr(part, name) for part in parts]) for name in ("points", "witness"))
        whole, start = Proofs(parts[0].potential, points, witness, {}, {}), 0
        for part in parts:
            for degree, squares in part.squares.items():
                factors = whole.squares.setdefault(degree, replace(squares, factors={})).factors
                factors.update({start + row: stored for row, stored in squares.factors.items()})
            for row, one in part.combinations.items():
                whole.combinations[start + row] = Combination(start + one.rows, one.weights)
            start += len(part.points)
        return whole

    def save(self, path: PathName) -> None:
        entries = {
            **self.potential.entries(),
            "points": self.points,
            "witness": np.nan_to_num(self.witness),
            "combinations": [[row, c.rows.tolist(), c.weights.tolist()] for row, c in self.combinations.items()],
        }
        for degree, squares in self.squares.items():
            entries |= squares.entries(degree) if squares.factors else {}
        write_archive(path, "proofs", entries)

    @staticmethod
    def load(path: PathName) -> "Proofs":
        """Read proofs, and check each of them again."""
        with read_archive(path, "proofs") as archive:
            potential = Potential.from_archive(archive)
            points = archive.array("points", None, len(potential.couplings))
            witness = archive.array("witness", len(points), potential.n_fields)
            witness[~witness.any(axis=1)] = np.nan
            rows = np.arange(len(points))
            proofs = Proofs(
                potential,
                points,
                witness,
                {
                    d: Squares.from_archive(archive, d, potential.n_fields, rows)
                    for d in (2, 3)
                    if f"rows{d}" in archive
                },
                {
                    int(rows[row]): Combination(rows[others], np.array(weights, dtype=float))
                    for row, others, weights in archive.data("combinations")
                },
            )
            claims = [*proofs.combinations, *(row for squares in proofs.squares.values() for row in squares.factors)]
            if len(set(claims)) < len(claims):
                raise ValueError("a row has two proofs")
            for row in np.flatnonzero(~proofs.check())[:1]:
                raise ModelFileError(f"In {path}, the proof for row {row} does not hold.")
        return proofs

    def __reduce__(self) -> tuple[Any, ...]:
        """Without the checker, whose caches cannot be sent to another process."""
        return Proofs, (self.potential, self.points, self.witness, self.squares, self.combinations)

    @cached_property
    def _checker(self) -> Checker:
        return Checker(self.potential.terms, self.potential.n_fields, len(self.potential.couplings))
