"""`hepmargin bfb label`, `predict` and `certify`, which add columns to the files of a scan."""

from pathlib import Path
from typing import Annotated

import typer

from hepmargin.cli import options
from hepmargin.cli.results import show

KeepInvalid = Annotated[
    bool, typer.Option("--keep-invalid", help="Give bounded = -1 to a row with NaN or only zeros, and go on.")
]
Report = Annotated[Path | None, typer.Option(metavar="FILE.html", help="Write a report on the scan.")]


def label(
    potential: options.Potential,
    inputs: options.Inputs,
    out: options.Out,
    report: Report = None,
    margin: Annotated[bool, typer.Option("--margin", help="Add each point's margin. It is much slower.")] = False,
    witness: Annotated[bool, typer.Option("--witness", help="Add a field with V <= 0 for each rejection.")] = False,
    restarts: Annotated[int | None, typer.Option(metavar="N", help="The most starts that a point gets.")] = None,
    seed: options.Seed = 0,
    keep_invalid: KeepInvalid = False,
    keep: options.Keep = None,
    prefix: options.Prefix = "",
    define: options.Define = None,
    cut: options.Cut = None,
    names: options.Names = None,
    separator: options.Separator = None,
    decimal: options.Decimal = None,
    scheduler: options.Address = None,
    wait: options.Wait = 60,
    progress: options.Progress = None,
    as_json: options.AsJson = False,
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
        options.files(inputs, cut, define, names, separator, decimal),
        options.output(out, keep, prefix),
        margin=margin,
        witness=witness,
        seed=seed,
        restarts=restarts,
        keep_invalid=keep_invalid,
        report=report,
        client=options.cluster(scheduler, wait),
        progress=progress,
    )
    show(written, as_json)


def predict(
    model: options.Model,
    inputs: options.Inputs,
    out: options.Out,
    report: Report = None,
    verify: Annotated[bool, typer.Option("--verify", help="Let the oracle decide every doubtful point.")] = False,
    labels_only: Annotated[bool, typer.Option("--labels-only", help="Add no probability and no doubts.")] = False,
    keep_invalid: KeepInvalid = False,
    keep: options.Keep = None,
    prefix: options.Prefix = "",
    define: options.Define = None,
    cut: options.Cut = None,
    names: options.Names = None,
    separator: options.Separator = None,
    decimal: options.Decimal = None,
    scheduler: options.Address = None,
    wait: options.Wait = 60,
    progress: options.Progress = None,
    as_json: options.AsJson = False,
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
        options.files(inputs, cut, define, names, separator, decimal),
        options.output(out, keep, prefix),
        verify=verify,
        labels_only=labels_only,
        keep_invalid=keep_invalid,
        report=report,
        client=options.cluster(scheduler, wait),
        progress=progress,
    )
    show(written, as_json)


def certify(
    potential: options.Potential,
    inputs: options.Inputs,
    out: options.Out,
    report: Report = None,
    proofs: Annotated[Path | None, typer.Option(metavar="FILE.xml", help="Save the proofs, for `bfb check`.")] = None,
    seed: options.Seed = 0,
    keep_invalid: KeepInvalid = False,
    keep: options.Keep = None,
    prefix: options.Prefix = "",
    define: options.Define = None,
    cut: options.Cut = None,
    names: options.Names = None,
    separator: options.Separator = None,
    decimal: options.Decimal = None,
    scheduler: options.Address = None,
    wait: options.Wait = 60,
    progress: options.Progress = None,
    as_json: options.AsJson = False,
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
        options.files(inputs, cut, define, names, separator, decimal),
        options.output(out, keep, prefix),
        proofs=proofs,
        seed=seed,
        keep_invalid=keep_invalid,
        report=report,
        client=options.cluster(scheduler, wait),
        progress=progress,
    )
    show(written, as_json)
