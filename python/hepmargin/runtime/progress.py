"""Shows that long work is alive."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_QUIET_SECONDS = 2.0
_LOG_SECONDS = 30.0


@contextmanager
def progress_line(activity: str, verbose: bool | None) -> Iterator[Callable[[str], None]]:
    """Yield a function that takes the state of the work as text. A line on standard error shows it, with the time.

    With `verbose=None` the line appears after two seconds on a terminal or in a notebook, and every 30 in a log.
    """
    began, done, state = time.monotonic(), threading.Event(), ""

    def show(detail: str) -> None:
        nonlocal state
        state = detail

    def line() -> str:
        return f"{activity}: {time.monotonic() - began:.0f} s" + f", {state}" * bool(state)

    def display() -> None:
        if done.wait(0.3 if verbose else _QUIET_SECONDS):
            return
        from rich.console import Console
        from rich.text import Text

        console = Console(stderr=True)
        if console.is_interactive or console.is_jupyter:
            with console.status(Text(line())) as status:
                while not done.wait(0.1):
                    status.update(Text(line()))
            return
        pause = 0.0 if verbose else _LOG_SECONDS - _QUIET_SECONDS
        while not done.wait(pause):
            print(line(), file=sys.stderr, flush=True)
            pause = _QUIET_SECONDS if verbose else _LOG_SECONDS

    if verbose is False:
        yield show
        return
    thread = threading.Thread(target=display, daemon=True)
    thread.start()
    try:
        yield show
    finally:
        done.set()
        thread.join()
