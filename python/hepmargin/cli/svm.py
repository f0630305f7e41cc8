"""`hepmargin svm ...`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from hepmargin.cli.options import AsJson

app = typer.Typer(help="Support vector machines.", no_args_is_help=True)


@app.command()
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
