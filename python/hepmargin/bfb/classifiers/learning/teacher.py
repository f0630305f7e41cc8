"""The source of labels: the built-in oracle, another one, or only the user's own data."""

import numpy as np

from hepmargin.bfb.arrays import Booleans, Floats
from hepmargin.bfb.oracles.cone import cone_axis
from hepmargin.bfb.oracles.labelling import OracleLike, label_function
from hepmargin.bfb.oracles.oracle import Oracle
from hepmargin.bfb.oracles.restarts import RestartOracle
from hepmargin.bfb.potentials.potential import Potential
from hepmargin.errors import InputError


class Teacher:
    """Makes rows of training data: a point and its label, or with `margins` a point, its margin and its gradient."""

    def __init__(self, potential: Potential, oracle: OracleLike, margins: bool, seed: int) -> None:
        self.potential, self._margins = potential, margins
        self._oracle = oracle if isinstance(oracle, Oracle) else Oracle(potential, seed)
        self.label = label_function(self._oracle if oracle is None else oracle, potential)
        self.is_users = oracle is not None and not isinstance(oracle, Oracle | RestartOracle)
        self.witnesses = self._oracle.starting_fields.astype(np.float32)
        if margins and oracle is not None and oracle is not self._oracle:
            raise InputError("The network 'fields' learns from margins, which only Oracle gives. Use recipe='labels'.")

    def rows(self, points: Floats, labels: Booleans | None = None) -> Floats:
        if self._margins:
            minimum = self._oracle.minimise(points)
            columns = [points, minimum.margin, self.potential.quartic.planes(minimum.field)]
        else:
            columns = [points, (self.label(points) if labels is None else labels).astype(float)]
        return np.column_stack(columns).astype(np.float32)

    def bounded_points(self, rows: Floats) -> Floats:
        n = len(self.potential.couplings)
        return rows[rows[:, n] > 0, :n].astype(np.float64)

    def axis(self) -> Floats:
        """A point deep inside the bounded cone: the one with V = |φ|⁴ if there is one. Else cutting planes find one."""
        return cone_axis(self._oracle)
