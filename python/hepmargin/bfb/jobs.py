"""Training, slices, exports and calibration, from names and paths to files, as the command line asks for them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from hepmargin import bfb
from hepmargin.bfb.classifier import MODEL_FILE, Classifier
from hepmargin.bfb.labelling import OracleLike
from hepmargin.bfb.options import require_one_of
from hepmargin.bfb.points import coupling_index
from hepmargin.bfb.sampling import sphere
from hepmargin.bfb.scans import as_classifier, read_points
from hepmargin.cluster import Client, connected
from hepmargin.errors import InputError
from hepmargin.files import make_folder, require_new
from hepmargin.io.inputs import Inputs, PathName
from hepmargin.progress import progress_line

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
    classifier = bfb.train(potential, seed, recipe=chosen, scan=points, checkpoint=checkpoint, progress=progress)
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


def export_into(model: PathName, out: Path, routes: Sequence[str], backend: str | None) -> dict[str, Path]:
    """The file to use for each route."""
    if backend and "pykeras" not in routes:
        raise InputError("--backend is for PyKeras. Give --format pykeras too.")
    classifier: Any = as_classifier(model)
    make_folder(out)
    written = {}
    if "tmva" in routes:
        written["tmva"] = Path(classifier.export_tmva(out))
    if "cpp" in routes:
        classifier.save_class(written.setdefault("cpp", out / "BFB.class.C"))
    if "pykeras" in routes:
        written["pykeras"] = Path(classifier.export_pykeras(out, backend))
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
