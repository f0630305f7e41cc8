"""Keeps the demo's output to its table."""

import contextlib
import io
import sys
from collections.abc import Iterator
from typing import Any


@contextlib.contextmanager
def logged(root: Any, path: str) -> Iterator[None]:
    """Sends what TMVA and Keras print to a file. Neither can be silenced by an option."""
    sys.stdout.flush()
    root.gSystem.RedirectOutput(path, "w")
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            yield
    finally:
        root.gROOT.ProcessLine("gSystem->RedirectOutput(nullptr);")  # PyROOT cannot pass a null string
