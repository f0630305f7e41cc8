"""Finds how many restarts an oracle needs on a scan."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from hepmargin import bfb
from hepmargin.bfb.oracles.labelling import OracleLike
from hepmargin.bfb.sampling import sphere
from hepmargin.errors import InputError
from hepmargin.io.inputs import Inputs
from hepmargin.runtime.cluster import Client, connected
from hepmargin.runtime.files import PathName
from hepmargin.runtime.progress import progress_line
from hepmargin.workflows.bfb.scans import read_points

_STEP = 4
_PAPER_STEP = 50


@dataclass(frozen=True)
class Calibration:
    restarts: int
    default: int
    points: int

    def __str__(self) -> str:
        return f"{self.restarts} restarts settle the labels of {self.points:,} points. The default is {self.default}."


def calibrate_oracle(
    source: PathName,
    sample: Inputs | int,
    paper: bool,
    step: int | None,
    repeats: int,
    seed: int,
    client: Client,
    progress: bool | None,
) -> Calibration:
    """`calibrate_restarts` on the points in files, or on a number of uniform ones. `paper` is for `RestartOracle`."""
    potential = bfb.potential(source)
    if isinstance(sample, int):
        points = sphere(sample, len(potential.couplings), np.random.default_rng(seed))
    else:
        points = read_points(potential, sample)
    if not len(points):
        raise InputError("There are no points to calibrate on.")
    if step is None:
        step = _PAPER_STEP if paper else _STEP

    with connected(client) as workers, progress_line("Calibrating", progress) as show:

        def oracle_with(restarts: int) -> OracleLike:
            show(f"{restarts} restarts")
            oracle = bfb.RestartOracle(potential, restarts, seed) if paper else bfb.Oracle(potential, seed, restarts)
            return partial(oracle.label, client=workers)

        restarts = bfb.calibrate_restarts(oracle_with, points, step, step, repeats)
    default = bfb.RestartOracle(potential).n_iter if paper else bfb.Oracle(potential).restarts
    return Calibration(restarts, default, len(points))
