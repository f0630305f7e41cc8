"""Training, slices, exports and calibration, from names and paths to files, as the command line asks for them."""

import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from hepmargin import bfb
from hepmargin.bfb.arguments import require_one_of
from hepmargin.bfb.classifiers.classifier import MODEL_FILE, Classifier
from hepmargin.bfb.oracles.labelling import OracleLike
from hepmargin.bfb.points import coupling_index
from hepmargin.bfb.sampling import sphere
from hepmargin.errors import InputError, MissingDependencyError
from hepmargin.io.inputs import Inputs
from hepmargin.runtime.cluster import Client, connected
from hepmargin.runtime.files import PathName, make_folder, require_new
from hepmargin.runtime.progress import progress_line
from hepmargin.workflows.bfb.scans import as_classifier, read_points

type Axis = tuple[str, float, float]


def train_into(
    source: PathName,
    out: Path,
    recipe: str,
    changes: dict[str, Any],
    scan: Inputs | None,
    checkpoint: Path | None,
    seed: int,
    progress: bool | None,
) -> Classifier:
    """Train a classifier, and write it with its learning curve."""
    potential = bfb.potential(source)
    require_one_of("recipe", recipe, bfb.RECIPES)
    chosen = bfb.RECIPES[recipe].changed(changes)
    points = read_points(potential, scan) if scan else None
    require_new([out / MODEL_FILE, out / "learning.png"], [source])
    make_folder(out)
    bar = sys.stderr.isatty() and progress is not False  # a log gets lines instead
    with progress_line("Training", False if bar else progress):
        classifier = bfb.train(potential, seed, recipe=chosen, scan=points, checkpoint=checkpoint, progress=bar)
    classifier.save(out)
    from hepmargin.plots.bfb import learning_curves

    learning_curves(classifier, out / "learning.png")
    return classifier


def slice_into(
    model: PathName, out: Path, x: Axis, y: Axis, fixed: Mapping[str, float], resolution: int
) -> dict[str, float]:
    """Draw a slice, and return the couplings that it holds fixed. Those that are not in `fixed` are zero."""
    require_one_of("The picture's ending", out.suffix.lower(), (".png", ".pdf", ".svg"))
    require_new([out], [model])
    classifier = as_classifier(model)
    names = classifier.couplings
    axes = [(names[coupling_index(name, names)], low, high) for name, low, high in (x, y)]
    point = dict.fromkeys(names, 0.0) | {names[coupling_index(name, names)]: value for name, value in fixed.items()}
    point = {name: value for name, value in point.items() if name not in (axes[0][0], axes[1][0])}
    from hepmargin.plots.bfb import coupling_slice

    coupling_slice(classifier, point, axes[0], axes[1], out, resolution)
    return point


def export_into(
    model: PathName, out: Path, routes: Sequence[str], variables: Sequence[str] | None, backend: str | None
) -> dict[str, Path]:
    """The file to use for each route. With no routes named, it takes all that are installed."""
    classifier = as_classifier(model)
    make_folder(out)

    def standalone() -> Path:
        classifier.save_class(out / "BFB.class.C")
        return out / "BFB.class.C"

    exports: dict[str, Callable[[], PathName]] = {
        "tmva": lambda: classifier.export_tmva(out, variables=variables),
        "cpp": standalone,
        "pykeras": lambda: classifier.export_pykeras(out, backend),
    }
    written = {}
    for route in routes or exports:
        try:
            written[route] = Path(exports[route]())
        except MissingDependencyError as error:
            if routes:
                raise
            warnings.warn(f"The format {route} is left out. {error}", stacklevel=2)
    return written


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
    """`calibrate_restarts` on the points in files, or on a number of uniform ones."""
    potential, rng = bfb.potential(source), np.random.default_rng(seed)
    points = (
        sphere(sample, len(potential.couplings), rng) if isinstance(sample, int) else read_points(potential, sample)
    )
    if not len(points):
        raise InputError("There are no points to calibrate on.")
    rise = (50 if paper else 4) if step is None else step
    with connected(client) as workers, progress_line("Calibrating", progress) as show:

        def oracle(restarts: int) -> OracleLike:
            show(f"{restarts} restarts")
            made = bfb.RestartOracle(potential, restarts, seed) if paper else bfb.Oracle(potential, seed, restarts)
            return partial(made.label, client=workers)

        restarts = bfb.calibrate_restarts(oracle, points, rise, rise, repeats)
    return Calibration(
        restarts, bfb.RestartOracle(potential).n_iter if paper else bfb.Oracle(potential).restarts, len(points)
    )
