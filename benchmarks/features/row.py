"""One row of the table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Row:
    feature: str
    interface: str
    beside: str
    size: int  # 0 for work that has no size
    prepare: Callable[[int], Any]  # not timed; gives what both sides are called with
    ours: Callable[[Any], object]
    peer: Callable[[Any], object]
