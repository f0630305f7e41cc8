"""The source of labels: the built-in oracle, another one, or only the user's own data."""

import numpy as np

from hepmargin.bfb.arrays import Booleans, Floats, unit
from hepmargin.bfb.oracles.labelling import OracleLike, label_function
from hepmargin.bfb.oracles.oracle import Oracle
from hepmargin.bfb.oracles.restarts import RestartOracle
from hepmargin.bfb.potentials.potential import Potential
from hepmargin.bfb.sampling import deepest_point
from hepmargin.errors import InputError

_CUTS = 200


class Teacher:
    """Makes rows of training data: a point and its label, or with `margins` a point, its margin and its gradient."""

    def __init__(self, potential: Potential, oracle: OracleLike, margins: bool, seed: int) -> None:
        self.potential, self._margins = potential, margins
        self._oracle = oracle if isinstance(oracle, Oracle) else Oracle(potential, seed)
        self.label = label_function(self._oracle if oracle is None else oracle, potential)
        self.is_users = oracle is not None and not isinstance(oracle, Oracle | RestartOracle)
        self.witnesses = self._oracle.guides.astype(np.float32)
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
        planes = self.potential.quartic.planes(self._oracle.guides)
        point: Floats | None = np.linalg.lstsq(planes, np.ones(len(planes)), rcond=1e-12)[0]
        for _ in range(_CUTS):
            if point is None or not point.any():
                break
            minimum = self._oracle.minimise(point)
            if minimum.margin[0] > max(0.0, 0.5 * (planes @ unit(point)).min()):
                return unit(point)
            planes = np.concatenate([planes, self.potential.quartic.planes(minimum.field)])
            point = deepest_point(planes)
        raise InputError(f"No point of {self.potential.name} is bounded from below, so there is nothing to learn.")
