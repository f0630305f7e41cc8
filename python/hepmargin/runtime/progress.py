"""Shows that long work is alive."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

_QUIET_SECONDS = 2.0  # before the line appears, and between the lines of a verbose log
_VERBOSE_QUIET_SECONDS = 0.3
_REFRESH_SECONDS = 0.1
_LOG_SECONDS = 30.0


@contextmanager
def progress_line(activity: str, verbose: bool | None) -> Iterator[Callable[[str], None]]:
    """Yield a function that takes the state of the work as text. A line on standard error shows it, with the time.

    With `verbose=None` the line appears after two seconds on a terminal or in a notebook, and every 30 in a log.
    """
    line = _ProgressLine(activity, bool(verbose))
    if verbose is False:
        yield line.set_state
        return
    thread = threading.Thread(target=line.display, daemon=True)
    thread.start()
    try:
        yield line.set_state
    finally:
        line.finished.set()
        thread.join()


class _ProgressLine:
    def __init__(self, activity: str, verbose: bool) -> None:
        self._activity = activity
        self._verbose = verbose
        self._began = time.monotonic()
        self._state = ""
        self.finished = threading.Event()

    def set_state(self, state: str) -> None:
        self._state = state

    def __str__(self) -> str:
        text = f"{self._activity}: {time.monotonic() - self._began:.0f} s"
        return f"{text}, {self._state}" if self._state else text

    def display(self) -> None:
        """Runs until the work has finished."""
        if self.finished.wait(_VERBOSE_QUIET_SECONDS if self._verbose else _QUIET_SECONDS):
            return
        console = Console(stderr=True)
        if console.is_interactive or console.is_jupyter:
            self._update_in_place(console)
        elif self._verbose:
            self._log(first_wait=0, interval=_QUIET_SECONDS)
        else:
            self._log(first_wait=_LOG_SECONDS - _QUIET_SECONDS, interval=_LOG_SECONDS)

    def _update_in_place(self, console: Console) -> None:
        with console.status(Text(str(self))) as status:
            while not self.finished.wait(_REFRESH_SECONDS):
                status.update(Text(str(self)))

    def _log(self, first_wait: float, interval: float) -> None:
        wait = first_wait
        while not self.finished.wait(wait):
            print(self, file=sys.stderr, flush=True)
            wait = interval
