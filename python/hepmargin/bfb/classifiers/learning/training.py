"""`train`: checks its arguments, and shows the progress of the active-learning loop."""

from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from hepmargin.bfb.arguments import require_one_of, require_seed
from hepmargin.bfb.classifiers.classifier import Classifier
from hepmargin.bfb.classifiers.learning.initial_data import Labelled
from hepmargin.bfb.classifiers.learning.loop import LearningLoop
from hepmargin.bfb.classifiers.learning.pools import Scan
from hepmargin.bfb.classifiers.learning.recipe import RECIPES, Recipe
from hepmargin.bfb.oracles.labelling import OracleLike, as_labels
from hepmargin.bfb.oracles.oracle import Oracle
from hepmargin.bfb.points import Points, PointsLike
from hepmargin.bfb.potentials.potential import Potential, require_potential
from hepmargin.errors import InputError
from hepmargin.runtime.files import PathName


def train(
    potential: Potential,
    seed: int = 0,
    *,
    recipe: str | Recipe | None = None,
    oracle: OracleLike = None,
    data: tuple[PointsLike, Any] | None = None,
    scan: Scan = None,
    checkpoint: PathName | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Classifier:
    """Train a classifier for the potential.

    `recipe` is "margins", "labels" or "paper", and `options` change it. By default it is "margins", or "labels"
    when a yes/no `oracle` or labelled `data`, as (points, labels), is given. Data with no oracle is all that is
    learnt from. Half of the queries come from `scan`: a sample of points, or a function (count, rng) that draws
    them. A run goes on from its `checkpoint` folder. The progress bar shows by default if there is a terminal.
    """
    require_potential(potential)
    require_seed(seed)
    if recipe is None:
        has_margins = isinstance(oracle, Oracle) or (oracle is None and data is None)
        recipe = "margins" if has_margins else "labels"
    if not isinstance(recipe, Recipe):
        require_one_of("recipe", recipe, RECIPES)
        recipe = RECIPES[recipe]
    recipe = recipe.changed(options)
    labelled = None if data is None else _labelled(data, potential)

    with _progress_bar(progress) as bar:
        task = bar.add_task(f"{potential.name}: first points", total=1.0)

        def show(share_done: float, text: str) -> None:
            bar.update(task, completed=share_done, description=text)

        loop = LearningLoop(potential, int(seed), recipe, oracle, labelled, scan)
        return loop.run(checkpoint, show)


def _labelled(data: tuple[PointsLike, Any], potential: Potential) -> Labelled:
    if not isinstance(data, tuple | list) or len(data) != 2:
        raise InputError("data must be a pair: the points, and one label for each.")
    points = Points(data[0], potential.couplings).unit()
    return Labelled(points, as_labels(data[1], len(points), "The data's labels"))


def _progress_bar(visible: bool | None) -> Progress:
    console = Console(stderr=True)
    if visible is None:
        visible = console.is_terminal or console.is_jupyter
    description = TextColumn("{task.description}", markup=False)
    return Progress(description, BarColumn(), TimeElapsedColumn(), console=console, disable=not visible)
