"""Checks on the numbers and names that users pass as arguments."""

from collections.abc import Collection
from math import inf
from numbers import Integral, Real

from hepmargin.errors import InputError


def require_whole(name: str, value: object, least: int, most: float = inf) -> None:
    if isinstance(value, Integral) and not isinstance(value, bool) and least <= int(value) <= most:
        return
    limits = f"of at least {least}" if most == inf else f"from {least} to {most}"
    raise InputError(f"{name} is {value!r}, but it must be a whole number {limits}.")


def require_positive(name: str, value: object, most: float = inf) -> None:
    if isinstance(value, Real) and 0 < float(value) <= most and value != inf:
        return
    limit = "" if most == inf else f" and at most {most}"
    raise InputError(f"{name} is {value!r}, but it must be a number above 0{limit}.")


def require_one_of(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} is {value!r}, but it must be one of {', '.join(choices)}.")


def require_seed(seed: object) -> None:
    require_whole("seed", seed, 0, 2**63 - 1)
