"""`hepmargin bfb ...`. The commands that add columns to a scan are in `scans`."""

import json
from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from hepmargin.cli import options, scans
from hepmargin.cli.command import StrictCommand
from hepmargin.cli.results import show
from hepmargin.errors import InputError

app = typer.Typer(help="Decide whether scalar potentials are bounded from below.", no_args_is_help=True)
for command in scans.label, scans.predict, scans.certify:
    app.command(cls=StrictCommand)(command)


class Format(StrEnum):
    tmva = "tmva"
    pykeras = "pykeras"
    cpp = "cpp"


class Method(StrEnum):
    fast = "fast"
    paper = "paper"


@app.command(cls=StrictCommand)
def train(
    potential: options.Potential,
    out: options.OutFolder,
    recipe: Annotated[str, typer.Option(metavar="NAME", help="margins, labels or paper.")] = "margins",
    rounds: Annotated[int | None, typer.Option(metavar="N", help="Rounds of active learning.")] = None,
    max_seconds: Annotated[float | None, typer.Option(metavar="X", help="Start no round after this time.")] = None,
    target_f1: Annotated[float | None, typer.Option(metavar="X", help="Stop at this F1.")] = None,
    changes: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change any option of the recipe.")
    ] = None,
    scan: Annotated[
        list[str] | None, typer.Option(metavar="INPUT", help="Draw half of the queries from these points.")
    ] = None,
    checkpoint: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save each round here, and go on from the last.")
    ] = None,
    seed: options.Seed = 0,
    progress: options.Progress = None,
    as_json: options.AsJson = False,
) -> None:
    """Train a classifier for a potential, in a few minutes.

    It writes DIR/model.xml and the learning curve, DIR/learning.png.

    \b
    Example:
      hepmargin bfb train type-ii-seesaw --out models/seesaw
    """
    from hepmargin.workflows.bfb.training import train_classifier

    settings = {name: _value(text) for name, text in options.assignments(changes, "--set").items()}
    for name, value in ("rounds", rounds), ("max_seconds", max_seconds), ("target_f1", target_f1):
        if value is not None:
            settings[name] = value
    model = train_classifier(potential, out, recipe, settings, scan, checkpoint, seed, progress)

    last_round, validation = model.history[-1], model.validation
    text = f"Trained for {last_round['round']} rounds in {last_round['seconds']:.0f} s."
    if "f1" in validation:
        text += f" F1 = {validation['f1']:.5f} on {validation['points']:,} validation points."
    text += f" The model is in {out}."
    show({"out": out, "rounds": last_round["round"], "seconds": last_round["seconds"], **validation}, as_json, text)


@app.command("slice", cls=StrictCommand)
def draw_slice(
    model: options.Model,
    x: Annotated[str, typer.Option("--x", metavar="NAME=FROM:TO", help="The coupling along the x axis.")],
    y: Annotated[str, typer.Option("--y", metavar="NAME=FROM:TO", help="The coupling along the y axis.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The picture: .png, .pdf or .svg.")],
    at: Annotated[
        list[str] | None, typer.Option(metavar="NAME=X,...", help="The other couplings. Any not given is 0.")
    ] = None,
    resolution: Annotated[int, typer.Option(metavar="N", help="Points along each axis.")] = 200,
    as_json: options.AsJson = False,
) -> None:
    """Draw the bounded region in the plane of two couplings.

    \b
    Example:
      hepmargin bfb slice 2hdm --x re_l6=-3:3 --y re_l7=-3:3 --at l1=2,l2=1.5,l3=1 --out slice.png
    """
    from hepmargin.workflows.bfb import slices

    fixed = {name: _number(text, "--at") for name, text in options.assignments(at, "--at").items()}
    point = slices.draw_slice(model, out, _axis(x, "--x"), _axis(y, "--y"), fixed, resolution)
    held = ", ".join(f"{name} = {value:g}" for name, value in point.items())
    text = f"Wrote {out}, at {held}." if held else f"Wrote {out}."
    show({"out": out, "at": point}, as_json, text)


@app.command(cls=StrictCommand)
def export(
    model: options.Model,
    out: options.OutFolder,
    formats: Annotated[
        list[Format] | None,
        typer.Option("--format", help="TMVA's method BFB, its PyKeras, or a C++ class. By default all."),
    ] = None,
    variables: Annotated[
        str | None, typer.Option(metavar="A,B", help="For tmva: the Reader's variables. By default the couplings.")
    ] = None,
    backend: Annotated[str | None, typer.Option(metavar="NAME", help="For PyKeras: jax or tensorflow.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Write a classifier for TMVA::Reader or for C++.

    \b
    Example:
      hepmargin bfb export 2hdm --format tmva --format cpp --out exported
    """
    from hepmargin.workflows.bfb.export import export_classifier

    names = [chosen.value for chosen in formats or []]
    written = export_classifier(model, out, names, options.items(variables), backend)
    show(written, as_json, "\n".join(f"{name}: {path}" for name, path in written.items()))


@app.command(cls=StrictCommand)
@options.grouped
def calibrate(
    *,
    potential: options.Potential,
    inputs: Annotated[
        list[str] | None, typer.Argument(metavar="INPUT", help="Points to try. By default, random ones.")
    ] = None,
    oracle: Annotated[Method, typer.Option(help="The oracle of `bfb label`, or the paper's.")] = Method.fast,
    points: Annotated[int, typer.Option(min=1, max=10**7, metavar="N", help="How many random points.")] = 100_000,
    step: Annotated[int | None, typer.Option(metavar="N", help="The rise in restarts: 4, or 50 for paper.")] = None,
    repeats: Annotated[int, typer.Option(metavar="N", help="How many rises must change no label.")] = 5,
    seed: options.Seed = 0,
    define: options.Define = None,
    reading: options.Reading,
    running: options.Running,
) -> None:
    """Find how many restarts an oracle needs.

    \b
    Example:
      hepmargin bfb calibrate 2hdm scan.csv
    """
    from hepmargin.workflows.bfb.calibration import calibrate_oracle

    sample = reading.files(inputs, define) if inputs else points
    found = calibrate_oracle(potential, sample, oracle == Method.paper, step, repeats, seed, **running.keywords())
    show(found, running.as_json)


@app.command(cls=StrictCommand)
def check(
    proofs: Annotated[Path, typer.Argument(metavar="PROOFS", help="A file from `bfb certify --proofs`.")],
    as_json: options.AsJson = False,
) -> None:
    """Check saved proofs again, in exact arithmetic.

    \b
    Example:
      hepmargin bfb check proofs.xml
    """
    from hepmargin import bfb

    loaded = bfb.Proofs.load(proofs)
    counts = Counter(loaded.status.tolist())
    name = loaded.potential.name
    listed = ", ".join(f"{count:,} {status}" for status, count in counts.items()) or "there are none"
    show({"potential": name, "counts": counts}, as_json, f"Every proof for {name} holds: {listed}.")


@app.command(cls=StrictCommand)
def potentials(
    potential: Annotated[
        str | None, typer.Argument(metavar="POTENTIAL", help="A name to print the formula of, or a file to check.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """List the catalogue, or show a potential's columns.

    \b
    Example:
      hepmargin bfb potentials inert-doublet > mine.txt
    """
    from hepmargin import bfb

    if potential is None:
        show(bfb.catalogue.names(), as_json, "\n".join(bfb.catalogue.names()))
        return
    found = bfb.potential(potential)
    formula = bfb.catalogue.formula(potential) if potential.strip().lower() in bfb.catalogue.names() else ""
    text = f"{formula}# Columns: {', '.join(found.couplings)}\n# Real fields: {', '.join(found.fields)}"
    show({"name": found.name, "couplings": found.couplings, "fields": found.fields}, as_json, text)


def _value(text: str) -> Any:
    """A value as Python or JSON spells it, or else the text itself."""
    try:
        return json.loads({"True": "true", "False": "false", "None": "null"}.get(text, text))
    except (ValueError, RecursionError):
        return text


def _number(text: str, option: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"{option} has {text!r}, which is not a number.") from None


def _axis(text: str, option: str) -> tuple[str, float, float]:
    parts = text.replace("=", ":").split(":")
    if len(parts) != 3:
        raise InputError(f"{option} is {text!r}. Give NAME=FROM:TO, such as l3=-2:2.")
    return parts[0].strip(), _number(parts[1], option), _number(parts[2], option)
