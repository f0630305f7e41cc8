"""What is fixed before the first round: the first training data, the size of the region, the validation points."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hepmargin.bfb.arrays import Booleans, Floats
from hepmargin.bfb.classifiers.learning.label_source import LabelSource
from hepmargin.bfb.classifiers.learning.pools import Sampler, walk
from hepmargin.bfb.classifiers.learning.recipe import Recipe
from hepmargin.bfb.oracles.cone import cone_axis
from hepmargin.bfb.sampling import between, cap_angle, rotated, sphere
from hepmargin.errors import InputError

_WALKERS = 4096
_FEWEST_VALIDATED = 50  # bounded points expected among uniform ones, for a score on them to mean something
_NEAR_REGION_DIVISOR = 20  # validation points near the region are that much fewer, since far more of them are bounded
_HELD_OUT_SHARE = 0.2
_FEWEST_OF_A_CLASS = 5

# The walk that explores a region which uniform points miss
_EXPLORING_WALKERS = 256
_EXPLORING_ANGLE = 0.3
_EXPLORING_STEPS = 40


class Labelled(NamedTuple):
    points: Floats
    labels: Booleans

    def joined(self, other: "Labelled") -> "Labelled":
        return Labelled(np.concatenate([self.points, other.points]), np.concatenate([self.labels, other.labels]))


@dataclass(frozen=True)
class InitialData:
    """A checkpoint stores these under their names."""

    rows: Floats  # of training data
    walkers: Floats  # bounded points
    angle: float  # Δ, the angular size of the bounded region
    validation_sample: str  # where the validation points come from
    validation_points: Floats
    validation_labels: Booleans  # empty if the recipe does not validate


def from_oracle(
    source: LabelSource, recipe: Recipe, data: Labelled | None, scan: Sampler | None, rng: np.random.Generator
) -> InitialData:
    """A survey of uniform points measures the bounded region, and its first points are trained on."""
    n_couplings = len(source.potential.couplings)
    survey = sphere(recipe.survey_points, n_couplings, rng)
    survey_labels = source.label(survey)
    bounded_share = float(survey_labels.mean())
    training = Labelled(survey[: recipe.initial_points], survey_labels[: recipe.initial_points])
    if data is not None:
        training = training.joined(data)

    bounded = survey[survey_labels]
    if len(bounded) >= 2:
        angle = cap_angle(bounded_share, n_couplings)
    else:
        bounded, angle = _explore_region(source, training.points[training.labels], rng)

    if scan is not None:
        sample = "scan"
        validation = scan(recipe.validation_points, rng)
    elif bounded_share * recipe.validation_points >= _FEWEST_VALIDATED:
        sample = "uniform"
        validation = sphere(recipe.validation_points, n_couplings, rng)
    else:
        sample = "near the bounded region"
        validation = rotated(bounded, max(10, recipe.validation_points // _NEAR_REGION_DIVISOR), angle, rng)
    validation = validation.astype(np.float32)
    validation_labels = source.label(validation) if recipe.validate else np.zeros(0, dtype=bool)

    rows = source.rows(*_balanced(training, bounded, rng))
    walkers = np.resize(bounded, (_WALKERS, n_couplings))
    return InitialData(rows, walkers, angle, sample, validation, validation_labels)


def from_data_alone(source: LabelSource, data: Labelled, rng: np.random.Generator) -> InitialData:
    """With no oracle to ask, a fifth of each class is held out for validation."""
    points, labels = data
    classes = (np.flatnonzero(labels), np.flatnonzero(~labels))
    if any(len(members) < _FEWEST_OF_A_CLASS for members in classes):
        raise InputError(
            f"The data has {labels.sum()} bounded points of {len(labels)}. "
            f"Give at least {_FEWEST_OF_A_CLASS} of each class."
        )
    held_out = np.zeros(len(labels), dtype=bool)
    for members in classes:
        count = int(_HELD_OUT_SHARE * len(members))
        held_out[rng.permutation(members)[:count]] = True

    training = Labelled(points[~held_out], labels[~held_out])
    bounded = training.points[training.labels]
    return InitialData(
        rows=source.rows(*_balanced(training, bounded, rng)),
        walkers=bounded[:_WALKERS],
        angle=0.0,
        validation_sample="held-out data",
        validation_points=points[held_out].astype(np.float32),
        validation_labels=labels[held_out],
    )


def _balanced(data: Labelled, bounded: Floats, rng: np.random.Generator) -> Labelled:
    """With as many bounded points as others. By convexity, points between bounded ones need no oracle."""
    n_bounded = int(data.labels.sum())
    n_others = len(data.labels) - n_bounded
    extra = between(bounded, max(0, n_others - n_bounded), rng)
    return data.joined(Labelled(extra, np.ones(len(extra), dtype=bool)))


def _explore_region(source: LabelSource, known: Floats, rng: np.random.Generator) -> tuple[Floats, float]:
    """Bounded points and the region's angle, by a walk from the known bounded points, or else from the cone's axis."""
    if len(known) == 0:
        known = cone_axis(source.built_in)[None]
        if not source.label(known)[0]:
            raise InputError("The oracle accepts no point that was tried. Pass some bounded points in data=.")
    walkers = np.resize(known, (_EXPLORING_WALKERS, known.shape[1]))
    return walk(walkers, _EXPLORING_ANGLE, source.label, _EXPLORING_STEPS, rng)
