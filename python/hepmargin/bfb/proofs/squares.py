"""Sums of squares in the compact form that the semidefinite program gives them, and that files hold."""

from dataclasses import dataclass
from math import comb
from typing import Any

import numpy as np

from hepmargin.bfb.archive import Archive
from hepmargin.bfb.arrays import Floats, Integers
from hepmargin.bfb.proofs.checker import MAX_SQUARED_ROW, SumOfSquares

_HEADROOM = 0.9  # keeps the rounded squares below the checker's limit


@dataclass(frozen=True, eq=False)
class Squares:
    """The sums of squares of one degree, for some rows of a set of points. `Program` explains the basis and layout."""

    basis: Floats
    layout: Integers
    factors: dict[int, Floats]  # by row: the bound, the scale, then the factors of the program's solution

    def store(self, row: int, bound: float, scale: float, factors: Floats) -> None:
        self.factors[row] = np.concatenate([[bound, scale], factors])

    def bound(self, row: int) -> float:
        return self.factors[row][0]

    def expanded(self, row: int, degree: int) -> SumOfSquares:
        """In whole numbers, as large as 64 bits allow. Rounding needs no trust: its result is what is checked."""
        stored = self.factors[row]
        bound, scale = stored[:2]
        squares = self.basis @ stored[2:][self.layout]
        largest_row = float(np.square(squares).sum(axis=1).max())
        gain = _HEADROOM * MAX_SQUARED_ROW / max(largest_row, 1e-30)
        whole_numbers = np.rint(squares * np.sqrt(gain)).astype(np.int64)
        return SumOfSquares(degree, whole_numbers, scale / gain, bound)

    def entries(self, degree: int) -> dict[str, Any]:
        return {
            f"basis{degree}": self.basis,
            f"layout{degree}": self.layout.astype(np.int64),
            f"rows{degree}": np.array(list(self.factors), dtype=np.int64),
            f"factors{degree}": np.array(list(self.factors.values())),
        }

    @staticmethod
    def from_archive(archive: Archive, degree: int, n_fields: int, n_points: int) -> "Squares":
        size = comb(n_fields + degree - 1, degree)
        rows = np.arange(n_points)[archive.array(f"rows{degree}", None)]  # indexing refuses a row that does not exist
        factors = archive.array(f"factors{degree}", None, None)
        basis = archive.array(f"basis{degree}", size, size)
        layout = archive.array(f"layout{degree}", size, size)
        return Squares(basis, layout, dict(zip(rows.tolist(), factors, strict=True)))
