"""Shows that long work is alive, and how long it will still take."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from rich.console import Console
from rich.text import Text

_QUIET_SECONDS = 2.0  # before the line appears, and between the lines of a verbose log
_VERBOSE_QUIET_SECONDS = 0.3
_REFRESH_SECONDS = 0.1
_LOG_SECONDS = 30.0


@dataclass(frozen=True)
class _Part:
    """The part of a line's work that is being done, as shares of all of it."""

    line: "_ProgressLine"
    start: float = 0
    size: float = 1


_current_part: ContextVar[_Part | None] = ContextVar("part_of_work", default=None)


@contextmanager
def progress_line(activity: str, verbose: bool | None) -> Iterator[Callable[[str], None]]:
    """Yield a function that takes the state of the work as text. A line on standard error shows it, with the time.

    With `verbose=None` the line appears after two seconds on a terminal or in a notebook, and every 30 in a log. Once
    `report_done` has been called, it also estimates the time left. Work inside other work has no line of its own.
    """
    if _current_part.get() is not None:
        yield lambda _: None
        return
    line = _ProgressLine(activity, bool(verbose))
    token = _current_part.set(_Part(line))
    thread = threading.Thread(target=line.display, daemon=True)
    if verbose is not False:
        thread.start()
    try:
        yield line.set_state
    finally:
        _current_part.reset(token)
        line.finished.set()
        if thread.is_alive():
            thread.join()


@contextmanager
def part_of_work(start: float, end: float) -> Iterator[None]:
    """Inside, `report_done` means the share of this part, which lies between two shares of the work around it."""
    outer = _current_part.get()
    if outer is None:
        yield
        return
    token = _current_part.set(_Part(outer.line, outer.start + start * outer.size, (end - start) * outer.size))
    try:
        yield
        report_done(1)
    finally:
        _current_part.reset(token)


def report_done(share: float) -> None:
    part = _current_part.get()
    if part is not None:
        part.line.done = max(part.line.done, part.start + share * part.size)


class _ProgressLine:
    def __init__(self, activity: str, verbose: bool) -> None:
        self._activity = activity
        self._verbose = verbose
        self._began = time.monotonic()
        self._state = ""
        self.done = 0.0
        self.finished = threading.Event()

    def set_state(self, state: str) -> None:
        self._state = state

    def __str__(self) -> str:
        seconds = time.monotonic() - self._began
        parts = [f"{self._activity}: {seconds:.0f} s"]
        if self.done > 0:
            parts.append(f"about {seconds * (1 - self.done) / self.done:.0f} s left")
        if self._state:
            parts.append(self._state)
        return ", ".join(parts)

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
