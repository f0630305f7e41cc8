"""The `hepmargin` command. Each command parses, calls the library and prints. Imports wait until they are needed."""

import sys
import warnings

import typer

from hepmargin.cli import demo, svm
from hepmargin.errors import HepMarginError

app = typer.Typer(
    help="Kernel SVMs and bounded-from-below classifiers for ROOT's TMVA.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # importing Rich would double the time that --help takes
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
app.command()(demo.demo)
app.add_typer(svm.app, name="svm")


def main() -> None:
    warnings.formatwarning = lambda message, *_, **__: f"hepmargin: warning: {message}\n"
    try:
        app(prog_name="hepmargin")
    except HepMarginError as error:
        sys.exit(f"hepmargin: {error}")
