"""`hepmargin bfb label`, `predict` and `certify`, which add columns to the files of a scan."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from hepmargin.cli import options
from hepmargin.cli.results import show


@dataclass(frozen=True)
class Scan:
    report: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Write a report on the scan.")] = None
    keep_invalid: Annotated[
        bool, typer.Option("--keep-invalid", help="Give bounded = -1 to a row with NaN or only zeros, and go on.")
    ] = False


@options.grouped
def label(
    *,
    potential: options.Potential,
    inputs: options.Inputs,
    writing: options.Writing,
    scan: Scan,
    margin: Annotated[bool, typer.Option("--margin", help="Add each point's margin. It is much slower.")] = False,
    witness: Annotated[bool, typer.Option("--witness", help="Add a field with V <= 0 for each rejection.")] = False,
    restarts: Annotated[int | None, typer.Option(metavar="N", help="The most starts that a point gets.")] = None,
    seed: options.Seed = 0,
    define: options.Define = None,
    reading: options.Reading,
    running: options.Running,
) -> None:
    """Label points with the oracle, which needs no training.

    The output has the input's columns and `bounded`, 1 or 0.

    \b
    Examples:
      hepmargin bfb label 2hdm scan.csv --out labelled.csv --report scan.html
      hepmargin bfb label inert-doublet scan.csv --define l5=re_l5 --out labelled.root
    """
    from hepmargin import bfb

    written = bfb.label_files(
        potential,
        reading.files(inputs, define),
        writing.output(),
        margin=margin,
        witness=witness,
        seed=seed,
        restarts=restarts,
        **vars(scan),
        **running.keywords(),
    )
    show(written, running.as_json)


@options.grouped
def predict(
    *,
    model: options.Model,
    inputs: options.Inputs,
    writing: options.Writing,
    scan: Scan,
    verify: Annotated[bool, typer.Option("--verify", help="Let the oracle decide every doubtful point.")] = False,
    labels_only: Annotated[bool, typer.Option("--labels-only", help="Add no probability and no doubts.")] = False,
    define: options.Define = None,
    reading: options.Reading,
    running: options.Running,
) -> None:
    """Classify points with a trained network.

    The output has the input's columns, `bounded`, `probability`, and measures of doubt.

    \b
    Example:
      hepmargin bfb predict 2hdm scan.csv --verify --out predicted.parquet
    """
    from hepmargin import bfb

    written = bfb.predict_files(
        model,
        reading.files(inputs, define),
        writing.output(),
        verify=verify,
        labels_only=labels_only,
        **vars(scan),
        **running.keywords(),
    )
    show(written, running.as_json)


@options.grouped
def certify(
    *,
    potential: options.Potential,
    inputs: options.Inputs,
    writing: options.Writing,
    scan: Scan,
    proofs: Annotated[Path | None, typer.Option(metavar="FILE.xml", help="Save the proofs, for `bfb check`.")] = None,
    seed: options.Seed = 0,
    define: options.Define = None,
    reading: options.Reading,
    running: options.Running,
) -> None:
    """Prove points bounded or unbounded.

    The output has the input's columns, `status`, and `bounded`: 1, 0, or -1 for undecided.

    \b
    Example:
      hepmargin bfb certify 2hdm points.csv --out certified.csv --proofs proofs.xml
    """
    from hepmargin import bfb

    written = bfb.certify_files(
        potential,
        reading.files(inputs, define),
        writing.output(),
        proofs=proofs,
        seed=seed,
        **vars(scan),
        **running.keywords(),
    )
    show(written, running.as_json)
