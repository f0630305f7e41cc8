"""The `hepmargin` command. Each command parses, calls the library and prints. Imports wait until they are needed."""

import gc
import io
import os
import signal
import sys
import warnings
from typing import NoReturn

import typer

from hepmargin import errors
from hepmargin.cli import bfb, demo, info, svm
from hepmargin.runtime import files

app = typer.Typer(
    help="Kernel SVMs and bounded-from-below classifiers for ROOT's TMVA.",
    epilog="Each command has its own --help, with an example: hepmargin svm train --help",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # importing Rich would double the time that --help takes
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
app.command()(demo.demo)
app.command()(info.info)
app.add_typer(svm.app, name="svm")
app.add_typer(bfb.app, name="bfb")

# The first that fits counts. A mistake on the command line gives 2 as well, from Typer.
EXIT_CODES: dict[type[Exception], int] = {
    errors.OutputError: 6,
    errors.InputError: 2,
    errors.ModelFileError: 3,
    errors.MissingDependencyError: 4,
    errors.ClusterError: 5,
    errors.HepMarginError: 1,
    MemoryError: 1,
}
_SIGNALLED = 128


def run(arguments: list[str] | None = None) -> int:
    """Run a command, and return its exit code."""
    try:
        app(arguments, prog_name="hepmargin")
    except SystemExit as ending:
        return int(ending.code or 0)
    except tuple(EXIT_CODES) as error:
        print(f"hepmargin: {'Out of memory.' if isinstance(error, MemoryError) else error}", file=sys.stderr)
        return next(code for kind, code in EXIT_CODES.items() if isinstance(error, kind))
    return 0


def _abandon(code: int) -> NoReturn:
    """Leave without waiting for threads to finish their chunks."""
    files.remove_unfinished()
    os._exit(code)


def _collect_no_imports() -> None:
    """What imports make lives to the end, and looking for cycles in it would take a fifth of a small job."""
    modules = 0

    def before_collection(phase: str, _: object) -> None:
        nonlocal modules
        if phase == "start" and modules != (modules := len(sys.modules)):
            gc.freeze()

    gc.set_threshold(10_000)
    gc.callbacks.append(before_collection)


def main() -> None:
    warnings.formatwarning = lambda message, *_, **__: f"hepmargin: warning: {message}\n"
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")  # a batch job may have an ASCII locale
    signal.signal(signal.SIGTERM, lambda number, _: _abandon(_SIGNALLED + number))  # as a batch system ends a job
    _collect_no_imports()
    code = run()
    if code > _SIGNALLED:
        _abandon(code)
    gc.freeze()
    sys.exit(code)
