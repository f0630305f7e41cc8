"""The paper's test samples and scores, shared by the other BFB benchmarks."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hepmargin import bfb
from hepmargin.bfb.arrays import Booleans, Floats
from hepmargin.bfb.sampling import sphere

PAPERS_POTENTIALS = ("2hdm", "3hdm-z2z2", "precustodial")


class Slices(NamedTuple):
    pairs: list[str]  # of couplings that are scanned
    positive: str  # the couplings that are drawn from 0 to 5 rather than from −5 to 5


# The paper's Table 8.
SLICES = {
    "2hdm": Slices(["l4 re_l5", "l2 l3", "l3 l4", "re_l6 re_l7"], "l1 l2"),
    "3hdm-z2z2": Slices(["l4 l7", "re_l10 re_l11", "l1 l7", "l1 l5"], "l1 l2 l3"),
    "precustodial": Slices(["l5 l6", "l8 l9", "l2 l5", "l4 l7"], "l1 l4"),
}
_SLICE_POINTS = 2000


@dataclass(frozen=True)
class Sample:
    points: Floats
    bounded: Booleans


def uniform_sample(oracle: bfb.Oracle, count: int, seed: int) -> Sample:
    points = sphere(count, len(oracle.potential.couplings), np.random.default_rng([seed, 1]))
    return Sample(points, oracle.label(points).bounded)


def slice_sample(oracle: bfb.Oracle, pair: str, slices: int, seed: int) -> Sample:
    """An ensemble of slices of 2,000 points each, one after the other."""
    name = oracle.potential.name
    couplings = oracle.potential.couplings
    rng = np.random.default_rng([seed, *pair.encode()])
    low = np.where(np.isin(couplings, SLICES[name].positive.split()), 0.0, -5.0)
    fixed = rng.uniform(low, 5.0, (slices, len(couplings)))
    if name == "precustodial" and "l2" not in pair.split():
        whole, half = rng.uniform(0, 5, (2, slices))  # l2 + l3 and l2 + l3/2
        fixed[:, 1] = 2 * half - whole
        fixed[:, 2] = 2 * (whole - half)
    points = np.repeat(fixed, _SLICE_POINTS, axis=0)
    scanned = [couplings.index(coupling) for coupling in pair.split()]
    points[:, scanned] = rng.uniform(low[scanned], 5.0, (len(points), 2))
    return Sample(points, oracle.label(points).bounded)


def f1_scores(classifier: bfb.Classifier, sample: Sample) -> tuple[float, float]:
    """F1 on all points, and without the 5% of each predicted class that have most mutual information."""
    prediction = classifier.predict(sample.points)
    sure = np.ones(len(sample.points), dtype=bool)
    for members in (prediction.bounded, ~prediction.bounded):
        doubt = prediction.mutual_information[members]
        if len(doubt):
            sure[members] = doubt <= np.quantile(doubt, 0.95)
    of_all = bfb.f1_score(sample.bounded, prediction.bounded)
    of_sure = bfb.f1_score(sample.bounded[sure], prediction.bounded[sure])
    return of_all, of_sure


def slice_accuracies(classifier: bfb.Classifier, sample: Sample) -> tuple[float, float]:
    """Accuracy on the worst slice, and its median over the slices with at least 5% predicted to be bounded."""
    labels = classifier.label(sample.points).reshape(-1, _SLICE_POINTS)
    accuracy = (labels == sample.bounded.reshape(labels.shape)).mean(axis=1)
    interesting = accuracy[labels.mean(axis=1) >= 0.05]
    return float(accuracy.min()), float(np.median(interesting)) if len(interesting) else np.nan
