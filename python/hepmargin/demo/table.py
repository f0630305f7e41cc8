"""The table that the demo prints."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """One method's result on one sample."""

    method: str
    sample: str
    metric: str
    value: float
    train_seconds: float
    microseconds_per_event: float
