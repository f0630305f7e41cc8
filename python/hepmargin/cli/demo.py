"""`hepmargin demo`."""

from pathlib import Path
from typing import Annotated

import typer

from hepmargin.cli.options import AsJson
from hepmargin.cli.results import show

_FOLDER = Path("hepmargin-demo")


def demo(
    out: Annotated[Path, typer.Option(help="The folder for plots, weight files and TMVA files.")] = _FOLDER,
    as_json: AsJson = False,
) -> None:
    """Train both classifiers, and run them in TMVA.

    \b
    Example:
      hepmargin demo --out demo
    """
    from hepmargin.demo.run import run_demo
    from hepmargin.demo.table import print_table

    rows = run_demo(out)
    if as_json:
        show(rows, as_json)
    else:
        print_table(rows)
        print(f"Plots, weight files and TMVA files are in {out}.")
