"""The `hepmargin` command. Each command parses, calls the library and prints. Imports wait until they are needed."""

import json
import sys
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from hepmargin.errors import HepMarginError

app = typer.Typer(
    help="Kernel SVMs and bounded-from-below classifiers for ROOT's TMVA.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
svm_app = typer.Typer(help="Support vector machines.", no_args_is_help=True)
app.add_typer(svm_app, name="svm")

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


@app.command()
def demo(
    out: Annotated[Path, typer.Option(help="The folder for plots, weight files and TMVA files.")] = Path(
        "hepmargin-demo"
    ),
    as_json: AsJson = False,
) -> None:
    """Train an SVM and a bounded-from-below classifier, and run both in TMVA's Factory and Reader."""
    from hepmargin.demo.run import run_demo
    from hepmargin.demo.table import print_table

    rows = run_demo(out)
    if as_json:
        print(json.dumps([asdict(row) for row in rows]))
    else:
        print_table(rows)
        print(f"Plots, weight files and TMVA files are in {out}.")


@svm_app.command()
def convert(
    weights: Annotated[Path, typer.Argument(help="A weight file of TMVA's SVM.")],
    out: Annotated[Path, typer.Option(help="The new weight file.")],
    as_json: AsJson = False,
) -> None:
    """Turn a weight file of TMVA's SVM into one of KernelSVM, which a Reader applies faster.

    Example: hepmargin svm convert job_SVM.weights.xml --out fast.weights.xml
    """
    from hepmargin import svm

    model = svm.convert(weights, out)
    count = len(model.support_vectors_)
    if as_json:
        print(json.dumps({"out": str(out), "kernel": model.kernel, "support_vectors": count}))
    else:
        print(f"Wrote {out}: kernel {model.kernel}, {count} support vectors.")


def main() -> None:
    warnings.formatwarning = lambda message, *_, **__: f"hepmargin: warning: {message}\n"
    try:
        app(prog_name="hepmargin")
    except HepMarginError as error:
        sys.exit(f"hepmargin: {error}")
