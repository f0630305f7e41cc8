"""The options that several commands take, and what the library makes of them."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hepmargin.errors import InputError
from hepmargin.io.expressions.syntax import split_list

if TYPE_CHECKING:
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
Define = Annotated[
    list[str] | None, typer.Option(metavar="NAME=EXPR", help="Stand in for a column. It may be given many times.")
]
OutFolder = Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder to write to.")]


@dataclass(frozen=True)
class Reading:
    cut: Annotated[
        list[str] | None,
        typer.Option(metavar="EXPR", help="Leave out the rows for which this is false. It may be given many times."),
    ] = None
    names: Annotated[str | None, typer.Option(metavar="A,B", help="The columns of a text table with no header.")] = None
    separator: Annotated[
        str | None, typer.Option(metavar="KIND", help="comma, semicolon, tab or blank. By default it is found.")
    ] = None
    decimal: Annotated[
        str | None, typer.Option(metavar="MARK", help="'.' or ',' as the decimal mark. By default it is found.")
    ] = None

    def files(self, paths: list[str], define: list[str] | None = None) -> "Files":
        from hepmargin.io import Files

        names = items(self.names)
        defined = assignments(define, "--define")
        return Files(
            paths, names=names, separator=self.separator, decimal=self.decimal, define=defined, cut=self.cut or ()
        )


@dataclass(frozen=True)
class Writing:
    out: Annotated[
        str,
        typer.Option(
            metavar="FILE", help="FILE.root[:TREE], FILE.csv or FILE.parquet. With {name} in it, one for each input."
        ),
    ]
    keep: Annotated[
        str | None, typer.Option(metavar="A,B", help="Pass only these columns through; '' for none. By default, all.")
    ] = None
    prefix: Annotated[str, typer.Option(metavar="TEXT", help="Put this before the name of each new column.")] = ""

    def output(self) -> "Output":
        from hepmargin.io import Output

        return Output(self.out, keep=items(self.keep), prefix=self.prefix)


@dataclass(frozen=True)
class Running:
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Work on the Dask cluster with this scheduler.")
    ] = None
    wait: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="How long to wait for a cluster with no workers.")
    ] = 60
    progress: Progress = None
    as_json: AsJson = False

    def keywords(self) -> dict[str, Any]:
        from hepmargin.runtime.cluster import Scheduler

        client = None if self.scheduler is None else Scheduler(self.scheduler, self.wait)
        return {"client": client, "progress": self.progress}


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer an option for each field of a parameter that is a dataclass, and gives the command the whole."""
    groups: dict[str, Any] = {}
    options: list[inspect.Parameter] = []
    for parameter in inspect.signature(command).parameters.values():
        if dataclasses.is_dataclass(parameter.annotation):
            groups[parameter.name] = parameter.annotation
            options += inspect.signature(groups[parameter.name]).parameters.values()
        else:
            options.append(parameter)

    @functools.wraps(command)
    def with_groups(**values: Any) -> None:
        for name, group in groups.items():
            members = {field.name: values.pop(field.name) for field in dataclasses.fields(group)}
            values[name] = group(**members)
        command(**values)

    # Typer reads a command's options from these two.
    keywords = [option.replace(kind=option.KEYWORD_ONLY) for option in options]
    with_groups.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    with_groups.__annotations__ = {option.name: option.annotation for option in options}
    return with_groups


def items(text: str | None) -> list[str] | None:
    """Of an option that is a list, as in "A,B"."""
    return None if text is None else split_list(text)


def assignments(texts: list[str] | None, option: str) -> dict[str, str]:
    """The values by name, of an option that may be given many times, each with a list of NAME=VALUE or NAME:=VALUE."""
    values = {}
    for text in texts or []:
        for assignment in split_list(text):
            name, _, value = assignment.partition("=")
            name = name.removesuffix(":").strip()
            if not name or not value.strip() or name in values:
                raise InputError(f"{option} has {assignment!r}. Give NAME=VALUE, once for each name.")
            values[name] = value.strip()
    return values
