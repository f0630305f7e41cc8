"""The operators and functions of expressions. A column of lists is an Awkward array, which they broadcast over."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

type Function = Callable[..., Any]


def is_lists(value: Any) -> bool:
    return hasattr(value, "layout")


def _cast(value: Any, kind: type) -> Any:
    if is_lists(value):
        import awkward as ak

        return ak.values_astype(value, kind)
    return np.asarray(value).astype(kind, copy=False)


def _real(value: Any) -> Any:
    return _cast(value, np.float64)


def _exact(value: Any) -> Any:
    """Integers keep all their 64 bits, and anything else is in double precision."""
    whole = isinstance(value, int) or (isinstance(value, np.ndarray) and value.dtype.kind in "iu")
    return value if whole else _real(value)


def _whole(value: Any) -> Any:
    """As C++ casts it. Unsigned stays unsigned, and a number that is written out takes the type of the other side."""
    if isinstance(value, int) and value < 2**63:
        return value
    return value if getattr(value, "dtype", None) == np.uint64 else _cast(value, np.int64)


def _on_integers(function: Function) -> Function:
    def apply(a: Any, b: Any) -> Any:
        a, b = _whole(a), _whole(b)
        if any(getattr(one, "dtype", None) == np.uint64 for one in (a, b)):
            a, b = _cast(a, np.uint64), _cast(b, np.uint64)
        return function(a, b)

    return apply


def _on(convert: Function, function: Function) -> Function:
    return lambda *values: function(*map(convert, values))


def is_true(value: Any) -> Any:
    """Neither zero nor NaN."""
    return np.abs(_real(value)) > 0


def _reduction(name: str, **options: Any) -> Function:
    def reduce(value: Any) -> Any:
        if not is_lists(value):
            return np.ones_like(value) if name == "count" else value
        import awkward as ak

        return ak.to_numpy(ak.fill_none(getattr(ak, name)(_real(value), axis=1, **options), 0))

    return reduce


def item(value: Any, index: int) -> Any:
    """An item of each list, or NaN where the list is too short."""
    import awkward as ak

    picked = ak.firsts(value[:, index : index + 1], axis=1)
    picked = ak.fill_none(picked, [] if picked.ndim > 1 else np.nan, axis=0)
    return picked if picked.ndim > 1 else ak.to_numpy(picked)


_ONE: dict[str, Function] = {
    "abs fabs": np.abs,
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
    "sign": lambda x: np.sign(x) + (x == 0),  # as in ROOT
    "isnan": np.isnan,
    "finite isfinite": np.isfinite,
    "phi_mpi_pi": lambda x: (x + math.pi) % math.tau - math.pi,
    "-": np.negative,
    "+": np.positive,
}
_TWO: dict[str, Function] = {
    "pow power": np.power,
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
_BITS = {"%": np.fmod, "&": np.bitwise_and, "|": np.bitwise_or, "<<": np.left_shift, ">>": np.right_shift}

# Outside a function's domain, TTree::Draw gives a number. These replace the names that have no TMath:: before them.
_AS_DRAWN: dict[tuple[str, int], Function] = {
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
DRAWN = "drawn "

# By name in small letters, without TMath:: or std::, and by count of arguments.
FUNCTIONS: dict[tuple[str, int], Function] = {
    **{(name, 1): _on(_real, function) for names, function in _ONE.items() for name in names.split()},
    **{(name, 2): _on(_real, function) for names, function in _TWO.items() for name in names.split()},
    **{(mark, 2): _on(_exact, function) for mark, function in _COMPARISONS.items()},
    **{(mark, 2): _on_integers(function) for mark, function in _BITS.items()},
    **{(DRAWN + name, count): _on(_real, function) for (name, count), function in _AS_DRAWN.items()},
    ("&&", 2): _on(is_true, np.logical_and),
    ("||", 2): _on(is_true, np.logical_or),
    ("!", 1): _on(is_true, np.logical_not),
    ("?", 3): lambda test, a, b: np.where(is_true(test), _real(a), _real(b)),
    ("pi", 0): lambda: math.pi,
    ("length$", 1): _reduction("count"),
    ("sum$", 1): _reduction("sum"),
    ("min$", 1): _reduction("min"),
    ("max$", 1): _reduction("max"),
}
CONSTANTS = {"pi": math.pi, "true": 1, "false": 0, "kTRUE": 1, "kFALSE": 0}
