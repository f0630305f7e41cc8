"""Shows that long work in the C++ core is alive, and lets Ctrl-C stop it."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

_QUIET_SECONDS = 2.0


@contextmanager
def progress_line(activity: str, verbose: bool | None) -> Iterator[Callable[[Any], None]]:
    """Yield the function that the core calls ten times a second. Python handles a pending Ctrl-C on entering it.

    With `verbose=None`, a line appears on a terminal or in a notebook once the work has taken two seconds.
    """
    start = time.monotonic()
    line = None
    next_print = 0.0

    def report(status: Any) -> None:
        nonlocal line, next_print
        elapsed = time.monotonic() - start
        if verbose is False or (verbose is None and elapsed < _QUIET_SECONDS):
            return
        if line is None:
            from rich.console import Console

            line = stack.enter_context(Console(stderr=True).status(activity))
        text = f"{activity}: {elapsed:.0f} s" + (f", {status.steps:,} steps, gap {status.gap:.2g}" * bool(status.steps))
        line.update(text)
        if verbose and not line.console.is_interactive and elapsed >= next_print:
            line.console.print(text)
            next_print = elapsed + _QUIET_SECONDS

    with ExitStack() as stack:
        yield report
