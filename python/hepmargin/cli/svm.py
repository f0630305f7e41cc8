"""`hepmargin svm ...`."""

from pathlib import Path
from typing import Annotated

import typer

from hepmargin.cli import options
from hepmargin.cli.command import StrictCommand
from hepmargin.cli.results import show
from hepmargin.errors import InputError

app = typer.Typer(help="Train and apply support vector machines.", no_args_is_help=True)


@app.command(cls=StrictCommand)
@options.grouped
def train(
    *,
    out: options.OutFolder,
    inputs: Annotated[list[str] | None, typer.Argument(metavar="INPUT", help=options.INPUT_HELP)] = None,
    label: Annotated[str | None, typer.Option(metavar="COLUMN", help="The column that tells the class.")] = None,
    signal: Annotated[
        list[str] | None, typer.Option(metavar="VALUE", help="The label of signal events. It may be given many times.")
    ] = None,
    signal_input: Annotated[
        list[str] | None, typer.Option(metavar="INPUT", help="Signal events, in place of INPUT and a label.")
    ] = None,
    background_input: Annotated[list[str] | None, typer.Option(metavar="INPUT", help="Background events.")] = None,
    variables: Annotated[
        str | None,
        typer.Option(
            metavar="A,B", help="Columns or expressions. By default, all numbers but ids, weights and labels."
        ),
    ] = None,
    exclude: Annotated[str | None, typer.Option(metavar="A,B", help="Leave these out of the default choice.")] = None,
    weight: Annotated[str | None, typer.Option(metavar="COLUMN", help="The event weight, or an expression.")] = None,
    event_id: Annotated[
        str | None,
        typer.Option(metavar="COLUMN|none", help="Folds go by this id. By default an event number, if any; or none."),
    ] = None,
    tune: Annotated[bool, typer.Option("--tune", help="Tune C and the kernel, anew inside each fold.")] = False,
    merit: Annotated[str, typer.Option(metavar="NAME", help="What to tune for: AUC, AMS or Efficiency@R.")] = "AUC",
    folds: Annotated[int, typer.Option(min=2, max=1000, metavar="N", help="Folds of the cross-validation.")] = 5,
    kernel: Annotated[str, typer.Option(metavar="NAME", help="rbf, multigauss, poly, linear, or a sum.")] = "rbf",
    cost: Annotated[float, typer.Option("--cost", "-C", metavar="X", help="C: the cost inside the margin.")] = 1.0,
    gamma: Annotated[float | None, typer.Option(metavar="X", help="The width. By default 1 / variables.")] = None,
    max_support_vectors: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="A budget on the model's size, for large samples.")
    ] = None,
    missing: Annotated[float, typer.Option(metavar="X", help="The value that means 'not measured'.")] = -999.0,
    seed: options.Seed = 0,
    reading: options.Reading,
    running: options.Running,
) -> None:
    """Train an SVM in k folds.

    It writes DIR/svm.weights.xml, which TMVA::Reader books, and DIR/report.html. The model scores each event with a
    fold that did not train on it.

    \b
    Examples:
      hepmargin svm train events.csv --label Label --signal s --weight Weight --out model
      hepmargin svm train --signal-input ntuple.root:sig --background-input ntuple.root:bkg \\
          --variables 'mass,log(pt)' --cut 'pt > 20' --tune --out model
    """
    from hepmargin import svm

    if merit != "AUC" and not tune:
        raise InputError("--merit says what to tune for. Give --tune too.")
    estimator = svm.SVC(
        kernel, cost, gamma, max_support_vectors=max_support_vectors, missing=missing, random_state=seed
    )
    trained = svm.train_files(
        reading.files(inputs) if inputs else None,
        out=out,
        label=label,
        signal=signal or None,
        signal_input=reading.files(signal_input) if signal_input else None,
        background_input=reading.files(background_input) if background_input else None,
        variables=options.items(variables),
        exclude=options.items(exclude) or (),
        weight=weight,
        event_id=event_id,
        estimator=estimator,
        tune=tune,
        merit=merit,
        folds=folds,
        seed=seed,
        **running.keywords(),
    )
    show(trained, running.as_json)


@app.command(cls=StrictCommand)
@options.grouped
def apply(
    *,
    weights: Annotated[Path, typer.Argument(metavar="WEIGHTS", help="A weight file of KernelSVM or TMVA's SVM.")],
    inputs: options.Inputs,
    writing: options.Writing,
    allow_outside: Annotated[
        bool, typer.Option("--allow-outside", help="Go on if most rows lie outside the range of the training.")
    ] = False,
    average: Annotated[
        bool, typer.Option("--average", help="Give events that were not in the sample the average of all folds.")
    ] = False,
    define: options.Define = None,
    reading: options.Reading,
    running: options.Running,
) -> None:
    """Score events with a weight file.

    The output has the input's columns and `score`, the probability of signal.

    \b
    Examples:
      hepmargin svm apply model/svm.weights.xml events.csv --out scored.csv
      hepmargin svm apply model/svm.weights.xml 'run*.root' --keep '' --out 'friends/{name}.root'
    """
    from hepmargin.workflows.svm.application import apply_files

    written = apply_files(
        weights,
        reading.files(inputs, define),
        writing.output(),
        allow_outside=allow_outside,
        average=average,
        **running.keywords(),
    )
    show(written, running.as_json)


@app.command(cls=StrictCommand)
def convert(
    weights: Annotated[Path, typer.Argument(metavar="WEIGHTS", help="A weight file of TMVA's SVM.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The new weight file.")],
    as_json: options.AsJson = False,
) -> None:
    """Turn a weight file of TMVA's SVM into a faster one of KernelSVM.

    \b
    Example:
      hepmargin svm convert job_SVM.weights.xml --out fast.weights.xml
    """
    from hepmargin import svm

    model = svm.convert(weights, out)
    if isinstance(model, svm.KFoldSVC | svm.KFoldSVR):
        model = model.estimators_[0]
    count = len(model.support_vectors_)
    text = f"Wrote {out}: kernel {model.kernel}, {count} support vectors."
    show({"out": out, "kernel": model.kernel, "support_vectors": count}, as_json, text)
