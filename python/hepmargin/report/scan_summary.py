"""What a scan's report needs of its points, in bounded memory, and the same however the scan was cut up."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hepmargin.bfb.arrays import Floats

SAMPLE = 20_000


@dataclass(frozen=True)
class Group:
    """The points with one outcome. The sample is those whose values have the lowest hashes, so it is unbiased."""

    count: int
    low: Floats
    high: Floats
    sample: Floats
    hashes: NDArray[np.uint64]

    @staticmethod
    def of(points: Floats) -> "Group":
        low, high = points.min(axis=0, initial=np.inf), points.max(axis=0, initial=-np.inf)
        hashes = np.zeros(len(points), np.uint64)
        for column in points.view(np.uint64).T:
            hashes = (hashes ^ column) * np.uint64(0x9E3779B97F4A7C15)
            hashes ^= hashes >> np.uint64(29)
        return Group(len(points), low, high, *_lowest(points, hashes))

    def __add__(self, other: "Group") -> "Group":
        sample = _lowest(np.concatenate([self.sample, other.sample]), np.concatenate([self.hashes, other.hashes]))
        low, high = np.minimum(self.low, other.low), np.maximum(self.high, other.high)
        return Group(self.count + other.count, low, high, *sample)


@dataclass(frozen=True)
class Census:
    counts: dict[str, int]
    groups: dict[str, Group]  # only for a report
    proofs: list[Any]  # of each chunk, only if they are to be saved

    def __add__(self, other: "Census") -> "Census":
        counts = {name: count + other.counts[name] for name, count in self.counts.items()}
        groups = {name: group + other.groups[name] for name, group in self.groups.items()}
        return Census(counts, groups, self.proofs + other.proofs)


def _lowest(points: Floats, hashes: NDArray[np.uint64]) -> tuple[Floats, NDArray[np.uint64]]:
    kept = np.argpartition(hashes, SAMPLE)[:SAMPLE] if len(hashes) > SAMPLE else np.arange(len(hashes))
    kept = kept[hashes[kept].argsort()]
    return points[kept], hashes[kept]
