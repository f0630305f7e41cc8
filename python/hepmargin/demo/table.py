"""The table that the demo prints."""

from collections.abc import Iterable
from dataclasses import dataclass

from rich import box
from rich.console import Console
from rich.table import Table


@dataclass(frozen=True)
class Row:
    """One method's result on one sample."""

    method: str
    sample: str
    metric: str
    value: float
    train_seconds: float
    microseconds_per_event: float


def print_table(rows: Iterable[Row]) -> None:
    table = Table("Method", "Sample", "Result", box=box.SIMPLE_HEAD)
    table.add_column("Training", justify="right")
    table.add_column("µs per event", justify="right")
    for row in rows:
        times = f"{row.train_seconds:.2f} s", f"{row.microseconds_per_event:.2f}"
        table.add_row(row.method, row.sample, f"{row.metric} {row.value:.4f}", *times)
    Console(width=max(Console().width, 100)).print(table)
