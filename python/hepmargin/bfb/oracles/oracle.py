"""The fast oracle: a bank of witnesses rejects most points, and the rest are minimised together."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hepmargin.bfb.archive import read_archive, write_archive
from hepmargin.bfb.arguments import require_seed, require_whole
from hepmargin.bfb.arrays import Booleans, Floats, Integers
from hepmargin.bfb.oracles.bank import MAX_ADDED_AT_ONCE, Bank
from hepmargin.bfb.oracles.search import Search
from hepmargin.bfb.parallel import Columns, compute_columns, for_slices
from hepmargin.bfb.points import Points, PointsLike
from hepmargin.bfb.potentials.potential import Potential, require_potential
from hepmargin.runtime.cluster import Client
from hepmargin.runtime.files import PathName

MAX_RESTARTS = 2000

# What one thread takes at a time
_SCREENED_ROWS = 32768
_MAX_SEARCHED_ROWS = 2048
_MAX_SEARCHED_STARTS = 65536

_MAX_OFFERED_WITNESSES = 64 * MAX_ADDED_AT_ONCE  # to the bank, by one call


@dataclass(frozen=True)
class Labels:
    """Which points are bounded from below, and why the others are not."""

    bounded: Booleans
    witness: Floats  # a unit field with V ≤ 0 for each point that is not bounded, and NaN for each that is


@dataclass(frozen=True)
class Minimum:
    """The lowest value of the quartic potential on the unit sphere of fields, for each point at unit length."""

    margin: Floats  # positive means bounded from below
    field: Floats  # where it is reached


class Oracle:
    """Labels points by minimising. `restarts` is the most starts that a point gets: by default 4 per unfixed field."""

    def __init__(self, potential: Potential, seed: int = 0, restarts: int | None = None) -> None:
        require_seed(seed)
        if restarts is not None:
            require_whole("restarts", restarts, 1, MAX_RESTARTS)
        self.potential = require_potential(potential)
        self.seed = int(seed)
        self._restarts = restarts
        self.bank = Bank(potential.quartic, self.starting_fields)

    @property
    def restarts(self) -> int:
        return int(self._search.restarts)

    @property
    def starting_fields(self) -> Floats:
        """The fields that searches start from, which are also the first of the bank."""
        return self._search.starting_fields

    def label(self, points: PointsLike, *, learn: bool = True, client: Client = None) -> Labels:
        """A label for each point, and a witness for each that is rejected.

        New witnesses join the bank afterwards, unless `learn` is False. `client` names a Dask cluster to work on.
        """
        given = Points(points, self.potential.couplings)
        columns = compute_columns(self._label, given, client)
        labels = Labels(columns["bounded"], columns["witness"])
        if learn:
            missed_by_bank = np.flatnonzero(columns["searched"] & ~labels.bounded)
            self._grow_bank(given, labels.witness, missed_by_bank[:_MAX_OFFERED_WITNESSES])
        return labels

    def minimise(self, points: PointsLike, *, client: Client = None) -> Minimum:
        """The margin of each point, and the field where it is reached."""
        given = Points(points, self.potential.couplings)
        return Minimum(**compute_columns(self._minimise, given, client))

    def save(self, path: PathName) -> None:
        """Write the potential, the settings and the bank to one file."""
        settings = {"seed": self.seed, "restarts": self.restarts}
        write_archive(path, "oracle", {**self.potential.entries(), "settings": settings, "bank": self.bank.fields})

    @staticmethod
    def load(path: PathName) -> "Oracle":
        with read_archive(path, "oracle") as archive:
            potential = Potential.from_archive(archive)
            settings = archive.data("settings")
            oracle = Oracle(potential, settings["seed"], settings["restarts"])
            oracle.bank = Bank(potential.quartic, archive.array("bank", None, potential.n_fields))
        return oracle

    def __getstate__(self) -> dict[str, Any]:
        """For another process, where the compiled search is made anew when it is needed."""
        return {name: value for name, value in vars(self).items() if name != "_search"}

    def _label(self, points: Points) -> Columns:
        bank = self.bank  # another thread may replace it meanwhile
        searched = np.zeros(len(points), dtype=bool)
        bounded = np.zeros(len(points), dtype=bool)
        witness = np.empty((len(points), self.potential.n_fields))

        def screen(rows: slice) -> None:
            found = bank.screen(points.unit(rows))
            searched[rows] = found < 0
            bank.fields.take(found, axis=0, out=witness[rows], mode="clip")  # the search overwrites those not found

        for_slices(len(points), _SCREENED_ROWS, screen)
        survivors = np.flatnonzero(searched)

        def search(part: slice) -> None:
            rows = survivors[part]
            minima = self._search.lowest(points.unit(rows), sign_only=True)
            positive = minima.values > 0
            bounded[rows] = positive
            witness[rows] = np.where(positive[:, None], np.nan, minima.fields)

        for_slices(len(survivors), self._searched_rows, search)
        return {"bounded": bounded, "witness": witness, "searched": searched}

    def _minimise(self, points: Points) -> Columns:
        margin = np.empty(len(points))
        field = np.empty((len(points), self.potential.n_fields))

        def search(rows: slice) -> None:
            margin[rows], field[rows] = self._search.lowest(points.unit(rows))

        for_slices(len(points), self._searched_rows, search)
        return {"margin": margin, "field": field}

    def _grow_bank(self, points: Points, witness: Floats, rows: Integers) -> None:
        for start in range(0, len(rows), MAX_ADDED_AT_ONCE):
            batch = rows[start : start + MAX_ADDED_AT_ONCE]
            self.bank = self.bank.grown(points.unit(batch), witness[batch])

    @cached_property
    def _search(self) -> Search:
        return Search(self.potential, self._restarts, self.seed)

    @property
    def _searched_rows(self) -> int:
        return min(_MAX_SEARCHED_ROWS, _MAX_SEARCHED_STARTS // self.restarts)
