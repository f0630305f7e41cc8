"""The operators and functions of expressions. A column of lists is an Awkward array, which they broadcast over."""

import math
from collections.abc import Callable
from typing import Any

import awkward as ak
import numpy as np

type Function = Callable[..., Any]
type RootVersion = tuple[int, int]  # as in (6, 38)
type Signature = tuple[str, int]  # a name in small letters, without TMath:: or std::, and a count of arguments


def differs_in_ttree_draw(signature: Signature, root_version: RootVersion) -> bool:
    """From ROOT 6.42 the root of a negative number is NaN there too."""
    if signature == ("sqrt", 1):
        return root_version < (6, 42)
    return signature in TTREE_DRAW_FUNCTIONS


def is_lists(value: Any) -> bool:
    return isinstance(value, ak.Array)


def is_true(value: Any) -> Any:
    """Neither zero nor NaN."""
    return np.abs(_real(value)) > 0


def item(value: Any, index: int) -> Any:
    """An item of each list, or NaN where the list is too short."""
    picked = ak.firsts(value[:, index : index + 1], axis=1)
    if picked.ndim > 1:  # the items are lists themselves
        return ak.fill_none(picked, [], axis=0)
    return ak.to_numpy(ak.fill_none(picked, np.nan, axis=0))


def items_at(lists: Any, indices: Any) -> Any:
    """The item of each list at its row's index, or at each of a list of them. It is NaN where there is none."""
    if not is_lists(indices):
        one_per_row = np.broadcast_to(indices, len(lists))
        return item(items_at(lists, ak.unflatten(np.ascontiguousarray(one_per_row), 1)), 0)
    indices = ak.from_regular(_real(indices), axis=1)
    exists = (indices > -1) & (indices < ak.num(lists, axis=1))
    with np.errstate(invalid="ignore"):  # a NaN is masked after the cast
        picked = lists[ak.mask(_cast(indices, np.int64), exists)]
    return ak.fill_none(picked, np.nan if lists.ndim == 2 else [], axis=1)


def _cast(value: Any, kind: type) -> Any:
    if is_lists(value):
        return ak.values_astype(value, kind)
    return np.asarray(value).astype(kind, copy=False)


def _real(value: Any) -> Any:
    return _cast(value, np.float64)


def _exact(value: Any) -> Any:
    """Integers keep all their 64 bits, and anything else is in double precision."""
    is_integer = isinstance(value, int) or (isinstance(value, np.ndarray) and value.dtype.kind in "iu")
    return value if is_integer else _real(value)


def _is_unsigned(value: Any) -> bool:
    return getattr(value, "dtype", None) == np.uint64


def _integer(value: Any) -> Any:
    """As C++ casts it. Unsigned stays unsigned, and a number that is written out takes the type of the other side."""
    if (isinstance(value, int) and value < 2**63) or _is_unsigned(value):
        return value
    return _cast(value, np.int64)


def _on_integers(function: Function) -> Function:
    def apply(a: Any, b: Any) -> Any:
        a, b = _integer(a), _integer(b)
        if _is_unsigned(a) or _is_unsigned(b):
            a, b = _cast(a, np.uint64), _cast(b, np.uint64)
        return function(a, b)

    return apply


def _converting(convert: Function, function: Function) -> Function:
    """The function, with each argument converted first."""

    def apply(*values: Any) -> Any:
        return function(*(convert(value) for value in values))

    return apply


def _over_items(reduce: Function) -> Function:
    """One number for each list, and 0 for an empty one. A plain number counts as a list of one."""

    def apply(value: Any) -> Any:
        if not is_lists(value):
            return value
        return ak.to_numpy(ak.fill_none(reduce(_real(value), axis=1), 0))

    return apply


def _over_chosen_items(reduce: Function) -> Function:
    """As `_over_items`, for the items where a condition holds."""

    def apply(value: Any, condition: Any) -> Any:
        if not is_lists(value) and not is_lists(condition):
            return np.where(is_true(condition), value, 0)
        value, condition = ak.broadcast_arrays(value, condition)
        return _over_items(reduce)(value[is_true(condition)])

    return apply


def _length(value: Any) -> Any:
    return _over_items(ak.count)(value) if is_lists(value) else np.ones_like(value)


_OF_ONE_NUMBER: dict[str, Function] = {
    "abs": np.abs,
    "fabs": np.abs,
    "sqrt": np.sqrt,
    "sq": np.square,
    "exp": np.exp,
    "log": np.log,
    "log10": np.log10,
    "log2": np.log2,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "asinh": np.arcsinh,
    "acosh": np.arccosh,
    "atanh": np.arctanh,
    "floor": np.floor,
    "ceil": np.ceil,
    "int": np.trunc,
    "sign": lambda x: np.where(x == 0, 1.0, np.sign(x)),  # as in ROOT
    "isnan": np.isnan,
    "finite": np.isfinite,
    "isfinite": np.isfinite,
    "phi_mpi_pi": lambda x: (x + math.pi) % math.tau - math.pi,
    "-": np.negative,
    "+": np.positive,
}
_OF_TWO_NUMBERS: dict[str, Function] = {
    "pow": np.power,
    "power": np.power,
    "atan2": np.arctan2,
    "hypot": np.hypot,
    "fmod": np.fmod,
    "min": np.minimum,
    "max": np.maximum,
    "sign": np.copysign,
    "alt$": lambda x, other: np.where(np.isnan(x), other, x),
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
}
_COMPARISONS = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}
_OF_TWO_INTEGERS = {"%": np.fmod, "&": np.bitwise_and, "|": np.bitwise_or, "<<": np.left_shift, ">>": np.right_shift}

# Outside a function's domain, TTree::Draw gives a number. These replace the names that have no TMath:: before them.
_WITHOUT_DOMAIN_ERRORS: dict[Signature, Function] = {
    ("sqrt", 1): lambda x: np.sqrt(np.abs(x)),
    ("log", 1): lambda x: np.where(x > 0, np.log(x), 0),
    ("log10", 1): lambda x: np.where(x > 0, np.log10(x), 0),
    ("exp", 1): lambda x: np.where(x < -700, 0, np.exp(np.minimum(x, 700))),
    ("asin", 1): lambda x: np.where(np.abs(x) > 1, 0, np.arcsin(x)),
    ("acos", 1): lambda x: np.where(np.abs(x) > 1, 0, np.arccos(x)),
    ("acosh", 1): lambda x: np.where(x < 1, 0, np.arccosh(x)),
    ("atanh", 1): lambda x: np.where(np.abs(x) > 1, 0, np.arctanh(x)),
    ("/", 2): lambda a, b: np.where(b == 0, 0, np.divide(a, b)),
}
TTREE_DRAW_FUNCTIONS = {
    signature: _converting(_real, function) for signature, function in _WITHOUT_DOMAIN_ERRORS.items()
}

FUNCTIONS: dict[Signature, Function] = {
    **{(name, 1): _converting(_real, function) for name, function in _OF_ONE_NUMBER.items()},
    **{(name, 2): _converting(_real, function) for name, function in _OF_TWO_NUMBERS.items()},
    **{(operator, 2): _converting(_exact, function) for operator, function in _COMPARISONS.items()},
    **{(operator, 2): _on_integers(function) for operator, function in _OF_TWO_INTEGERS.items()},
    ("&&", 2): _converting(is_true, np.logical_and),
    ("||", 2): _converting(is_true, np.logical_or),
    ("!", 1): _converting(is_true, np.logical_not),
    ("?", 3): lambda test, a, b: np.where(is_true(test), _real(a), _real(b)),
    ("pi", 0): lambda: math.pi,
    ("length$", 1): _length,
    ("sum$", 1): _over_items(ak.sum),
    ("min$", 1): _over_items(ak.min),
    ("max$", 1): _over_items(ak.max),
    ("minif$", 2): _over_chosen_items(ak.min),
    ("maxif$", 2): _over_chosen_items(ak.max),
}
CONSTANTS = {"pi": math.pi, "true": 1, "false": 0, "kTRUE": 1, "kFALSE": 0}
