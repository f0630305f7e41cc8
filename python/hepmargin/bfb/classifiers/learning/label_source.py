"""The source of a run's labels: the built-in oracle, or the one that the user gave."""

import numpy as np

from hepmargin.bfb.arrays import Booleans, Floats
from hepmargin.bfb.oracles.labelling import OracleLike, label_function
from hepmargin.bfb.oracles.oracle import Oracle
from hepmargin.bfb.oracles.restart_oracle import RestartOracle
from hepmargin.bfb.potentials.potential import Potential
from hepmargin.errors import InputError


class LabelSource:
    """Makes rows of training data: a point and its label, or `with_margins` a point, its margin and its gradient."""

    def __init__(self, potential: Potential, oracle: OracleLike, with_margins: bool, seed: int) -> None:
        self.potential = potential
        self._with_margins = with_margins
        # Whoever gives the labels, an Oracle supplies the cone's axis and the classifier's bank of witnesses.
        self.built_in = oracle if isinstance(oracle, Oracle) else Oracle(potential, seed)
        if oracle is None:
            oracle = self.built_in
        self.label = label_function(oracle, potential)
        self.is_users_own = not isinstance(oracle, Oracle | RestartOracle)
        self.witnesses = self.built_in.starting_fields.astype(np.float32)
        if with_margins and oracle is not self.built_in:
            raise InputError("The network 'fields' learns from margins, which only Oracle gives. Use recipe='labels'.")

    def rows(self, points: Floats, labels: Booleans | None = None) -> Floats:
        """Labels that are known already need not be asked for again."""
        if self._with_margins:
            minimum = self.built_in.minimise(points)
            columns = [points, minimum.margin, self.potential.quartic.planes(minimum.field)]
        else:
            if labels is None:
                labels = self.label(points)
            columns = [points, labels.astype(float)]
        return np.column_stack(columns).astype(np.float32)

    def bounded_points(self, rows: Floats) -> Floats:
        n_couplings = len(self.potential.couplings)
        bounded = rows[:, n_couplings] > 0  # this column is the label or the margin
        return rows[bounded, :n_couplings].astype(np.float64)
