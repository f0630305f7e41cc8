"""The fast oracle: a bank of witnesses rejects most points, and the rest are minimised together."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hepmargin.bfb.archive import read_archive, write_archive
from hepmargin.bfb.arguments import require_seed, require_whole
from hepmargin.bfb.arrays import Booleans, Floats
from hepmargin.bfb.oracles.bank import Bank
from hepmargin.bfb.oracles.search import Search
from hepmargin.bfb.parallel import for_slices
from hepmargin.bfb.points import Points, PointsLike
from hepmargin.bfb.potentials.potential import Potential, require_potential
from hepmargin.runtime.cluster import Client, connected
from hepmargin.runtime.files import PathName

MAX_RESTARTS = 2000

_SCREENED_ROWS = 32768
_SEARCHED_STARTS = 65536
_LEARNED_ROWS, _LESSONS = 512, 64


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

    _compiled = True

    def __init__(self, potential: Potential, seed: int = 0, restarts: int | None = None) -> None:
        require_seed(seed)
        if restarts is not None:
            require_whole("restarts", restarts, 1, MAX_RESTARTS)
        self.potential, self.seed, self._restarts = require_potential(potential), int(seed), restarts
        self.bank = Bank(potential.quartic, self._search.guides)

    @property
    def restarts(self) -> int:
        return int(self._search.restarts)

    @property
    def starting_fields(self) -> Floats:
        """The fields that searches start from, which are also the first of the bank."""
        return self._search.guides

    def label(self, points: PointsLike, *, learn: bool = True, client: Client = None) -> Labels:
        """A label for each point, and a witness for each that is rejected.

        New witnesses join the bank afterwards, unless `learn` is False. `client` names a Dask cluster to work on.
        """
        given = Points(points, self.potential.couplings)
        with connected(client) as workers:
            found = workers.by_rows(self._label, given.given()) if workers.remote else self._label(given)
        if learn:
            fresh = np.flatnonzero(found["searched"] & ~found["bounded"])
            for rows in np.split(fresh, range(_LEARNED_ROWS, len(fresh), _LEARNED_ROWS))[:_LESSONS]:
                self.bank = self.bank.grown(given.unit(rows), found["witness"][rows])
        return Labels(found["bounded"], found["witness"])

    def minimise(self, points: PointsLike, *, client: Client = None) -> Minimum:
        given = Points(points, self.potential.couplings)
        with connected(client) as workers:
            return Minimum(
                **workers.by_rows(self._minimise, given.given()) if workers.remote else self._minimise(given)
            )

    def _label(self, points: Points | Floats) -> dict[str, Any]:
        given = points if isinstance(points, Points) else Points(points, self.potential.couplings)
        bank, searched = self.bank, np.zeros(len(given), dtype=bool)
        bounded, witness = searched.copy(), np.empty((len(given), self.potential.n_fields))

        def screen(rows: slice) -> None:
            found = bank.screen(given.unit(rows))
            searched[rows] = found < 0
            bank.fields.take(found, axis=0, out=witness[rows], mode="clip")

        def search(part: slice) -> None:
            rows = survivors[part]
            margins, fields = self._search.lowest(given.unit(rows), sign_only=True)
            bounded[rows] = margins > 0
            witness[rows] = np.where(margins[:, None] > 0, np.nan, fields)

        for_slices(len(given), _SCREENED_ROWS, screen)
        survivors = np.flatnonzero(searched)
        for_slices(len(survivors), self._searched_rows, search)
        return {"bounded": bounded, "witness": witness, "searched": searched}

    def _minimise(self, points: Points | Floats) -> dict[str, Any]:
        given = points if isinstance(points, Points) else Points(points, self.potential.couplings)
        margin, field = np.empty(len(given)), np.empty((len(given), self.potential.n_fields))

        def search(rows: slice) -> None:
            margin[rows], field[rows] = self._search.lowest(given.unit(rows))

        for_slices(len(given), self._searched_rows, search)
        return {"margin": margin, "field": field}

    def save(self, path: PathName) -> None:
        """Write the potential, the settings and the bank to one file."""
        settings = {"seed": self.seed, "restarts": self.restarts}
        write_archive(path, "oracle", {**self.potential.entries(), "settings": settings, "bank": self.bank.fields})

    @staticmethod
    def load(path: PathName) -> "Oracle":
        with read_archive(path, "oracle") as archive:
            potential, settings = Potential.from_archive(archive), archive.data("settings")
            oracle = Oracle(potential, settings["seed"], settings["restarts"])
            oracle.bank = Bank(potential.quartic, archive.array("bank", None, potential.n_fields))
        return oracle

    def __getstate__(self) -> dict[str, Any]:
        """For another process, where the compiled search is made anew when it is needed."""
        return {name: value for name, value in vars(self).items() if name != "_search"}

    @cached_property
    def _search(self) -> Search:
        return Search(self.potential, self._restarts, self.seed, self._compiled)

    @property
    def _searched_rows(self) -> int:
        return _SEARCHED_STARTS // max(self.restarts, 32)


class UncompiledOracle(Oracle):
    """For a few points: it does without JAX. Its rounding differs from Oracle's, and may depend on the batch."""

    _compiled = False
