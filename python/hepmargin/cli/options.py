"""The options that several commands take, and what the library makes of them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hepmargin.errors import InputError

if TYPE_CHECKING:
    from hepmargin.cluster import Scheduler
    from hepmargin.io import Files, Output

INPUT_HELP = "FILE.root[:TREE], Parquet, a text table, or a glob of them."

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Progress = Annotated[
    bool | None, typer.Option("--progress/--no-progress", help="Show progress. By default long work does.")
]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="The seed of every random choice.")]

Potential = Annotated[
    str, typer.Argument(metavar="POTENTIAL", help="A name from `hepmargin bfb potentials`, or a text file.")
]
Model = Annotated[
    str, typer.Argument(metavar="MODEL", help="A folder from `bfb train`, or 2hdm, 3hdm-z2z2 or precustodial.")
]

Inputs = Annotated[list[str], typer.Argument(metavar="INPUT", help=INPUT_HELP)]
Cut = Annotated[str | None, typer.Option(metavar="EXPR", help="Leave out the rows for which this is false.")]
Define = Annotated[
    list[str] | None, typer.Option(metavar="NAME=EXPR", help="Stand in for a column. It may be given many times.")
]
Names = Annotated[str | None, typer.Option(metavar="A,B", help="The columns of a text table with no header.")]
Separator = Annotated[
    str | None, typer.Option(metavar="KIND", help="comma, semicolon, tab or blank. By default it is found.")
]
Decimal = Annotated[
    str | None, typer.Option(metavar="MARK", help="'.' or ',' as the decimal mark. By default it is found.")
]

Out = Annotated[
    str,
    typer.Option(
        metavar="FILE", help="FILE.root[:TREE], FILE.csv or FILE.parquet. With {name} in it, one for each input."
    ),
]
OutFolder = Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder to write to.")]
Keep = Annotated[
    str | None, typer.Option(metavar="A,B", help="Pass only these columns through; '' for none. By default, all.")
]
Prefix = Annotated[str, typer.Option(metavar="TEXT", help="Put this before the name of each new column.")]

Address = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Work on the Dask cluster with this scheduler.")
]
Wait = Annotated[float, typer.Option(min=0, metavar="SECONDS", help="How long to wait for a cluster with no workers.")]


def items(text: str | None) -> list[str] | None:
    from hepmargin.io.syntax import split_list

    return None if text is None else split_list(text)


def assignments(texts: list[str] | None, option: str) -> dict[str, str]:
    found = {}
    for one in (part for text in texts or () for part in items(text) or ()):
        name, _, value = one.partition("=")
        name = name.removesuffix(":").strip()
        if not name or not value.strip() or name in found:
            raise InputError(f"{option} has {one!r}. Give NAME=VALUE, once for each name.")
        found[name] = value.strip()
    return found


def files(
    paths: list[str],
    cut: str | None,
    define: list[str] | None,
    names: str | None,
    separator: str | None,
    decimal: str | None,
) -> "Files":
    from hepmargin.io import Files

    defined = assignments(define, "--define")
    return Files(paths, names=items(names), separator=separator, decimal=decimal, define=defined, cut=cut)


def output(path: str, keep: str | None, prefix: str) -> "Output":
    from hepmargin.io import Output

    return Output(path, keep=items(keep), prefix=prefix)


def cluster(address: str | None, wait: float) -> "Scheduler | None":
    from hepmargin.cluster import Scheduler

    return None if address is None else Scheduler(address, wait)
