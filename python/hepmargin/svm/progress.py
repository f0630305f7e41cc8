"""Shows that long work in the C++ core is alive, and lets Ctrl-C stop it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hepmargin._core import Status
from hepmargin.runtime.progress import progress_line, report_done


@contextmanager
def solver_progress(activity: str, verbose: bool | None) -> Iterator[Callable[[Status], None]]:
    """Yield the function that the core calls ten times a second. Python handles a pending Ctrl-C on entering it."""
    with progress_line(activity, verbose) as show:

        def show_status(status: Status) -> None:
            show(f"{status.steps:,} steps, gap {status.gap:.2g}" if status.steps else "")
            report_done(status.done)

        yield show_status
