"""What is fixed before the first round: the first training data, the size of the region, the validation points."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hepmargin.bfb.arrays import Booleans, Floats
from hepmargin.bfb.classifiers.learning.pools import walk
from hepmargin.bfb.classifiers.learning.recipe import Recipe
from hepmargin.bfb.classifiers.learning.teacher import Teacher
from hepmargin.bfb.sampling import between, cap_angle, rotated, sphere
from hepmargin.errors import InputError

type Labelled = tuple[Floats, Booleans]

_WALKERS = 4096
_FEWEST_VALIDATED = 50  # bounded points expected among uniform ones, for a score on them to mean something
_HELD_OUT = 0.2


@dataclass(frozen=True)
class Start:
    rows: Floats
    walkers: Floats  # bounded points
    angle: float  # Δ
    validation_sample: str
    validation_points: Floats
    validation_labels: Booleans  # empty if the recipe does not validate


def start_from_oracle(
    teacher: Teacher,
    recipe: Recipe,
    data: Labelled | None,
    scan: Callable[[int, np.random.Generator], Floats] | None,
    rng: np.random.Generator,
) -> Start:
    n = len(teacher.potential.couplings)
    points = sphere(recipe.survey_points, n, rng)
    labels = teacher.label(points)
    share, inside = float(labels.mean()), points[labels]
    points, labels = points[: recipe.initial_points], labels[: recipe.initial_points]
    if data is not None:
        points, labels = np.concatenate([points, data[0]]), np.concatenate([labels, data[1]])
    if len(inside) >= 2:
        angle = cap_angle(share, n)
    else:
        inside, angle = _explored(teacher, points[labels], rng)
    if scan is not None:
        sample, validation = "scan", scan(recipe.validation_points, rng)
    elif share * recipe.validation_points >= _FEWEST_VALIDATED:
        sample, validation = "uniform", sphere(recipe.validation_points, n, rng)
    else:
        sample, validation = (
            "near the bounded region",
            rotated(inside, max(10, recipe.validation_points // 20), angle, rng),
        )
    validation = validation.astype(np.float32)
    truth = teacher.label(validation) if recipe.validate else np.zeros(0, dtype=bool)
    rows = teacher.rows(*_balanced(points, labels, inside, rng))
    return Start(rows, np.resize(inside, (_WALKERS, n)), angle, sample, validation, truth)


def start_from_data(teacher: Teacher, data: Labelled, rng: np.random.Generator) -> Start:
    """With no oracle to ask, a fifth of each class is held out for validation."""
    points, labels = data
    if min(labels.sum(), (~labels).sum()) < 5:
        raise InputError(f"The data has {labels.sum()} bounded points of {len(labels)}. Give at least 5 of each class.")
    held = np.zeros(len(labels), dtype=bool)
    for members in (np.flatnonzero(labels), np.flatnonzero(~labels)):
        held[rng.permutation(members)[: int(_HELD_OUT * len(members))]] = True
    inside = points[~held & labels]
    rows = teacher.rows(*_balanced(points[~held], labels[~held], inside, rng))
    return Start(rows, inside[:_WALKERS], 0.0, "held-out data", points[held].astype(np.float32), labels[held])


def _balanced(points: Floats, labels: Booleans, inside: Floats, rng: np.random.Generator) -> Labelled:
    """With as many bounded points as others, which convexity supplies for free."""
    extra = between(inside, max(0, len(labels) - 2 * int(labels.sum())), rng)
    return np.concatenate([points, extra]), np.concatenate([labels, np.ones(len(extra), dtype=bool)])


def _explored(teacher: Teacher, known: Floats, rng: np.random.Generator) -> tuple[Floats, float]:
    """Bounded points where uniform sampling finds none, by a walk from known ones or from the cone's axis."""
    if not len(known):
        known = teacher.axis()[None]
        if not teacher.label(known)[0]:
            raise InputError("The oracle accepts no point that was tried. Pass some bounded points in data=.")
    return walk(np.resize(known, (256, known.shape[1])), 0.3, teacher.label, 40, rng)
