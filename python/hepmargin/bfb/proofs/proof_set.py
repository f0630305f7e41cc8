"""The proofs for a set of points: reading them, checking them again, saving and loading them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hepmargin.bfb.archive import Archive, read_archive, write_archive
from hepmargin.bfb.arrays import Booleans, Floats, Integers
from hepmargin.bfb.potentials.potential import Potential
from hepmargin.bfb.proofs.checker import DEGREES, Checker, Combination, SumOfSquares, Witness
from hepmargin.bfb.proofs.squares import Squares
from hepmargin.errors import ModelFileError
from hepmargin.runtime.files import PathName

type Proof = Witness | SumOfSquares | Combination


@dataclass(frozen=True, eq=False)
class Proofs:
    """For each point a proof, or none. `certify` and `load` give only proofs that have passed the checker."""

    potential: Potential
    points: Floats = field(repr=False)
    witness: Floats = field(repr=False)  # NaN where there is none
    squares: dict[int, Squares] = field(repr=False, default_factory=dict)  # by degree
    combinations: dict[int, Combination] = field(repr=False, default_factory=dict)  # by row

    @property
    def status(self) -> NDArray[np.str_]:
        """For each point, one of "bounded", "unbounded" and "undecided"."""
        status = np.where(np.isnan(self.witness[:, 0]), "undecided", "unbounded")
        status[self._bounded_rows()] = "bounded"
        return status

    def proof(self, row: int) -> Proof | None:
        row = range(len(self.points))[row]  # a negative row counts from the end
        for degree, squares in self.squares.items():
            if row in squares.factors:
                return squares.expanded(row, degree)
        if row in self.combinations:
            return self.combinations[row]
        if np.isnan(self.witness[row, 0]):
            return None
        return Witness(self.witness[row])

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
                bounds = self._bounds_from_squares(rows)
                return len(bounds) == len(rows) and self._checker.combines(point, weights, self.points[rows], bounds)
        return True

    def squares_of_degree(self, degree: int, basis: Floats, layout: Integers) -> Squares:
        """The sums of squares of one degree. The first call starts an empty set with this basis and layout."""
        return self.squares.setdefault(degree, Squares(basis, layout, {}))

    @staticmethod
    def joined(parts: Sequence["Proofs"]) -> "Proofs":
        """The proofs of several sets of points of one potential, one set after another."""
        points = np.concatenate([part.points for part in parts])
        witness = np.concatenate([part.witness for part in parts])
        whole = Proofs(parts[0].potential, points, witness)
        offset = 0
        for part in parts:
            for degree, squares in part.squares.items():
                all_squares = whole.squares_of_degree(degree, squares.basis, squares.layout)
                for row, factors in squares.factors.items():
                    all_squares.factors[offset + row] = factors
            for row, combination in part.combinations.items():
                whole.combinations[offset + row] = Combination(offset + combination.rows, combination.weights)
            offset += len(part.points)
        return whole

    def save(self, path: PathName) -> None:
        combinations = [
            [row, combination.rows.tolist(), combination.weights.tolist()]
            for row, combination in self.combinations.items()
        ]
        entries = {
            **self.potential.entries(),
            "points": self.points,
            "witness": np.nan_to_num(self.witness),
            "combinations": combinations,
        }
        for degree, squares in self.squares.items():
            if squares.factors:
                entries.update(squares.entries(degree))
        write_archive(path, "proofs", entries)

    @staticmethod
    def load(path: PathName) -> "Proofs":
        """Read proofs, and check each of them again."""
        with read_archive(path, "proofs") as archive:
            proofs = Proofs._from_archive(archive)
            failed = np.flatnonzero(~proofs.check())
        if len(failed):
            raise ModelFileError(f"In {path}, the proof for row {failed[0]} does not hold.")
        return proofs

    def __reduce__(self) -> tuple[Any, ...]:
        """Without the checker, whose caches cannot be sent to another process."""
        return Proofs, (self.potential, self.points, self.witness, self.squares, self.combinations)

    @staticmethod
    def _from_archive(archive: Archive) -> "Proofs":
        potential = Potential.from_archive(archive)
        points = archive.array("points", None, len(potential.couplings))
        witness = archive.array("witness", len(points), potential.n_fields)
        witness[~witness.any(axis=1)] = np.nan
        proofs = Proofs(potential, points, witness)

        for degree in DEGREES:
            if f"rows{degree}" in archive:
                proofs.squares[degree] = Squares.from_archive(archive, degree, potential.n_fields, len(points))
        rows = np.arange(len(points))  # indexing it refuses a row that does not exist
        for row, others, weights in archive.data("combinations"):
            proofs.combinations[int(rows[row])] = Combination(rows[others], np.array(weights, dtype=float))

        bounded = proofs._bounded_rows()
        if len(set(bounded)) < len(bounded):
            raise ValueError("a row has two proofs")
        return proofs

    def _bounded_rows(self) -> list[int]:
        """The row of each combination and of each sum of squares."""
        rows = list(self.combinations)
        for squares in self.squares.values():
            rows.extend(squares.factors)
        return rows

    def _bounds_from_squares(self, rows: Integers) -> list[float]:
        """The lower bound on V for each of these rows that has a sum of squares."""
        bounds = []
        for row in rows.tolist():
            for squares in self.squares.values():
                if row in squares.factors:
                    bounds.append(squares.bound(row))
        return bounds

    @cached_property
    def _checker(self) -> Checker:
        return Checker(self.potential.terms, self.potential.n_fields, len(self.potential.couplings))
