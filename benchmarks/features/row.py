"""One row of the table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

type Work = Callable[[Any], object]


class Peer(NamedTuple):
    """Another program that does the same job on the same input."""

    name: str
    work: Work


@dataclass(frozen=True)
class Row:
    feature: str
    interface: str
    size: int  # 0 for work that has no size
    prepare: Callable[[int], Any]  # not timed; gives what both sides are called with
    work: Work
    peer: Peer | None = None


def size_only(size: int) -> int:
    """For work that needs nothing prepared."""
    return size
