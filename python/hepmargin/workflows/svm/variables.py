"""Chooses the variables of a training, if the user did not, and checks those that the user named."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hepmargin.errors import InputError
from hepmargin.io.arrow import is_number, is_text
from hepmargin.io.chunk import MOSTLY_NUMBERS
from hepmargin.io.expressions.expression import Expression
from hepmargin.io.names import normalised
from hepmargin.io.table import Table
from hepmargin.io.tree_weight import TREE_WEIGHT

WEIGHT_ROLE = "a weight"

# What a column's name says that it is, in small letters and without separators.
EVENT_NUMBER = r".*(event|evt)(id|no|nr|num|number)|i?(event|evt|ev)(id|idx|index|no|nr|num|number)?"
_ROLES = {
    "an id": r"(event|evt|ev|run|lumi|lumiblock|luminosityblock|entry|row|point|sample|channel|mcchannel)"
    r"(id|idx|index|no|nr|num|number)?|id|idx|index|indexlevel\d+|dsid|fold|unnamed\d+|" + EVENT_NUMBER,
    WEIGHT_ROLE: r".*(weight|wgt).*|(evt?|event|mc|gen)?(w|wt)|xsec(tion)?",
    "a label": r".*label|(true|truth)?(class|classid|target|type|truth)|(is)?(signal|sig|background|bkg)",
}
_MAX_RISING_BY_CHANCE = 20  # more whole numbers than this, all rising, count the rows


class Variable(NamedTuple):
    title: str
    text: str  # a column or an expression

    @staticmethod
    def parse(given: str, columns: Collection[str]) -> "Variable":
        """From "EXPRESSION" or "TITLE := EXPRESSION", as TMVA takes them. A column's own name may hold a := too."""
        title, sign, text = given.partition(":=")
        if not sign or "`" in title or given.strip() in columns:
            return Variable(given.strip(), given.strip())
        return Variable((title or text).strip(), text.strip())


def default_variables(tables: Sequence[Table], taken: Collection[str]) -> tuple[list[Variable], dict[str, str]]:
    """The columns of numbers that every file has, but for those whose names say that they are something else.

    It also returns why each other column is left out, unless it is `taken`.
    """
    first = tables[0]
    names_by_file = [{normalised(name) for name in source.fields} for table in tables for source in table.sources]
    in_every_file = set.intersection(*names_by_file)
    chosen = []
    left_out = {}
    for name in first.names:
        if name in taken or (name == TREE_WEIGHT and first.has_tree_weights):
            continue
        if role := _role(name):
            left_out[name] = role
            continue
        if normalised(name) not in in_every_file:
            left_out[name] = "not in every file"
            continue
        [field] = first.fields([name])
        if is_number(field.type) or MOSTLY_NUMBERS in (field.metadata or {}):
            chosen.append(name)  # reading it will name a faulty cell
        elif pa.types.is_fixed_size_list(field.type) and is_number(field.type.value_type):
            chosen += [f"{name}[{index}]" for index in range(field.type.list_size)]
        else:
            left_out[name] = "has text" if is_text(field.type) else "not one number"
    return [Variable(name, name) for name in chosen], left_out


def letters_of(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _role(name: str) -> str | None:
    if re.fullmatch(r"score(_.+)?", name):  # as `svm apply` names its columns
        return "a score"
    for role, pattern in _ROLES.items():
        if re.fullmatch(pattern, letters_of(name)):
            return role
    return None


def why_not_a_measurement(values: NDArray[np.float64], is_signal: NDArray[np.bool_]) -> str | None:
    """What a column is, if its values say that it was not measured."""
    by_class = values[is_signal], values[~is_signal]
    if np.ptp(values) > 0 and all(np.ptp(of_class) == 0 for of_class in by_class):
        return "the label again"
    if len(values) <= _MAX_RISING_BY_CHANCE or np.any(values != np.floor(values)):
        return None
    if all(np.all(np.diff(of_class) > 0) for of_class in by_class):
        return "counts the rows"
    return None


def separates_classes(values: NDArray[np.float64], is_signal: NDArray[np.bool_]) -> bool:
    signal, background = values[is_signal], values[~is_signal]
    return bool(signal.min() > background.max() or signal.max() < background.min())


def check_variables(variables: Sequence[Variable], expressions: Sequence[Expression], label_column: str | None) -> None:
    earlier_titles: list[str] = []
    earlier_steps: list[object] = []
    for variable, expression in zip(variables, expressions, strict=True):
        if label_column in expression.columns:
            raise InputError(
                f"The variable {variable.title} uses the label {label_column}. Take it out of --variables."
            )
        if variable.title in earlier_titles or expression.steps in earlier_steps:
            raise InputError(f"The variable {variable.title} is given twice.")
        earlier_titles.append(variable.title)
        earlier_steps.append(expression.steps)


def text_for_weight_file(variable: Expression, table: Table) -> str:
    """TMVA::Reader compares a variable's expression with its blanks taken out."""
    text = "".join((variable.column or variable.text).split())
    with suppress(InputError):
        if table.expression(text).steps == variable.steps:
            return f"column:={text}" if ":=" in text else text  # TMVA drops all up to the first :=
    raise InputError(f"TMVA drops blanks, which changes the meaning of {variable.text!r}. Spell it without them.")
