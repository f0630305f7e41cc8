"""What a scan's report needs of its points, in bounded memory, and the same however the scan was cut into chunks."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hepmargin.bfb.arrays import Floats

SAMPLE_SIZE = 20_000

type Hashes = NDArray[np.uint64]


@dataclass(frozen=True)
class PointSample:
    """The points with one outcome. The sample is those whose values have the lowest hashes, so it is unbiased."""

    count: int  # of all such points
    low: Floats  # each coupling's range over all of them
    high: Floats
    sample: Floats
    hashes: Hashes

    @staticmethod
    def of(points: Floats) -> "PointSample":
        low = points.min(axis=0, initial=np.inf)
        high = points.max(axis=0, initial=-np.inf)
        sample, hashes = _with_lowest_hashes(points, _hash_rows(points))
        return PointSample(len(points), low, high, sample, hashes)

    def __add__(self, other: "PointSample") -> "PointSample":
        low = np.minimum(self.low, other.low)
        high = np.maximum(self.high, other.high)
        sample, hashes = _with_lowest_hashes(
            np.concatenate([self.sample, other.sample]), np.concatenate([self.hashes, other.hashes])
        )
        return PointSample(self.count + other.count, low, high, sample, hashes)


@dataclass(frozen=True)
class ScanSummary:
    counts: dict[str, int]  # by outcome
    samples: dict[str, PointSample]  # by outcome; only for a report
    proofs: list[Any]  # of each chunk, only if they are to be saved

    def __add__(self, other: "ScanSummary") -> "ScanSummary":
        counts = {outcome: count + other.counts[outcome] for outcome, count in self.counts.items()}
        samples = {outcome: sample + other.samples[outcome] for outcome, sample in self.samples.items()}
        return ScanSummary(counts, samples, self.proofs + other.proofs)


def _hash_rows(points: Floats) -> Hashes:
    """Multiplicative hashing of the doubles' bits, with 2⁶⁴ over the golden ratio as the factor."""
    hashes = np.zeros(len(points), np.uint64)
    for column in points.view(np.uint64).T:
        hashes = (hashes ^ column) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
    return hashes


def _with_lowest_hashes(points: Floats, hashes: Hashes) -> tuple[Floats, Hashes]:
    """At most SAMPLE_SIZE points, in the order of their hashes."""
    kept = np.arange(len(hashes))
    if len(hashes) > SAMPLE_SIZE:
        kept = np.argpartition(hashes, SAMPLE_SIZE)[:SAMPLE_SIZE]
    kept = kept[hashes[kept].argsort()]
    return points[kept], hashes[kept]
