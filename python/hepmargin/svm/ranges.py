"""Counts the events that are unlike all those that a model was trained on."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

import numpy as np

import hepmargin._core as core
from hepmargin.stats.columns import Floats, Integers
from hepmargin.svm.tables import element_names

CHECKS_RANGE = ContextVar("checks_range", default=True)


@contextmanager
def no_range_check() -> Iterator[None]:
    """For a fold's test events: they have the unit of its training events, wherever they lie."""
    token = CHECKS_RANGE.set(False)
    try:
        yield
    finally:
        CHECKS_RANGE.reset(token)


@dataclass(frozen=True)
class RangeCounts:
    """The core's counts for each variable, in a form that adds up over chunks and travels from a cluster."""

    events: int
    outside: Integers  # beyond the range of the training, and so scored as if at its edge
    newly_missing: Integers  # missing, in a variable that never was in training

    @staticmethod
    def of(model: core.Model, events: Floats) -> "RangeCounts":
        found = core.RangeCounts.of(model, events)
        return RangeCounts(found.events, np.array(found.outside), np.array(found.newly_missing))

    def __add__(self, other: "RangeCounts") -> "RangeCounts":
        return RangeCounts(
            self.events + other.events, self.outside + other.outside, self.newly_missing + other.newly_missing
        )

    def to_core(self) -> core.RangeCounts:
        return core.RangeCounts(self.events, self.outside.tolist(), self.newly_missing.tolist())


def by_variable(model: core.Model, counts: Integers) -> dict[str, int]:
    """Those that are not zero."""
    pairs = zip(element_names(model.variables), counts.tolist(), strict=True)
    return {name: count for name, count in pairs if count > 0}
