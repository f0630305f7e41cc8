"""From a potential's name or file to a saved classifier and its learning curve."""

import sys
from pathlib import Path
from typing import Any

from hepmargin import bfb
from hepmargin.bfb.arguments import require_one_of
from hepmargin.bfb.classifiers.classifier import MODEL_FILE, MODEL_MARK, Classifier
from hepmargin.io.inputs import Inputs
from hepmargin.plots.bfb import learning_curves
from hepmargin.runtime.files import PathName, make_folder, require_new, require_ours, written_together
from hepmargin.runtime.progress import progress_line
from hepmargin.workflows.bfb.scans import read_points

_CURVE_FILE = "learning.png"


def train_classifier(
    source: PathName,
    out: Path,
    recipe_name: str,
    changes: dict[str, Any],
    scan: Inputs | None,
    checkpoint: Path | None,
    seed: int,
    progress: bool | None,
) -> Classifier:
    potential = bfb.potential(source)
    require_one_of("recipe", recipe_name, bfb.RECIPES)
    recipe = bfb.RECIPES[recipe_name].changed(changes)
    points = read_points(potential, scan) if scan else None
    require_new([out / MODEL_FILE, out / _CURVE_FILE], [source])
    for name in MODEL_FILE, _CURVE_FILE:
        require_ours(out / name, MODEL_MARK, marked_file=out / MODEL_FILE)
    make_folder(out)

    # A terminal gets the training's own progress bar, and a log gets lines instead.
    show_bar = sys.stderr.isatty() and progress is not False
    with progress_line("Training", False if show_bar else progress):
        classifier = bfb.train(potential, seed, recipe=recipe, scan=points, checkpoint=checkpoint, progress=show_bar)
    with written_together():
        classifier.save(out)
        learning_curves(classifier, out / _CURVE_FILE)
    return classifier
