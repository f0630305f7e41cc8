"""The `hepmargin` command. Each command parses, calls the library and prints.

A command imports its library when it runs, so that one half of the product works where the other is not installed.
"""

import io
import os
import signal
import sys
import warnings
from typing import NoReturn

import typer

from hepmargin import errors
from hepmargin.cli import bfb, demo, info, svm
from hepmargin.cli.command import StrictCommand
from hepmargin.runtime import files

app = typer.Typer(
    help="Kernel SVMs and bounded-from-below classifiers for ROOT's TMVA.",
    epilog="Each command has its own --help, with an example: hepmargin svm train --help",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # plain help, whose examples can be copied
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
app.command(cls=StrictCommand)(demo.demo)
app.command(cls=StrictCommand)(info.info)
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
_SIGNALLED = 128  # as in a shell, the exit code after a signal is this plus the signal's number
# As a closed terminal or a batch system ends a job.
_ENDING_SIGNALS = (signal.SIGHUP, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2, signal.SIGXCPU)


def run(arguments: list[str] | None = None) -> int:
    """Run a command, and return its exit code."""
    try:
        app(arguments, prog_name="hepmargin")
    except SystemExit as ending:
        return int(ending.code or 0)
    except tuple(EXIT_CODES) as error:
        message = "Out of memory." if isinstance(error, MemoryError) else error
        print(f"hepmargin: {message}", file=sys.stderr)
        return next(code for kind, code in EXIT_CODES.items() if isinstance(error, kind))
    return 0


def _abandon(code: int) -> NoReturn:
    """Leave without waiting for threads to finish their chunks."""
    files.remove_unfinished()
    os._exit(code)


def main() -> None:
    warnings.formatwarning = lambda message, *_, **__: f"hepmargin: warning: {message}\n"
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")  # a batch job may have an ASCII locale
    for ending in _ENDING_SIGNALS:
        if signal.getsignal(ending) != signal.SIG_IGN:  # as under nohup
            signal.signal(ending, lambda number, _: _abandon(_SIGNALLED + number))
    code = run()
    if code > _SIGNALLED:
        _abandon(code)
    sys.exit(code)
