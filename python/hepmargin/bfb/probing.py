"""Recovers the terms of a potential from a function that evaluates it."""

import warnings
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import combinations_with_replacement, product
from math import factorial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from hepmargin.bfb.arrays import Floats, dot
from hepmargin.bfb.quartic import Quartic, Term
from hepmargin.errors import InputError, PotentialWarning

type Function = Callable[[Any, Any], Any]
type Polar = bool | Sequence[tuple[int, int]]

_TOLERANCE = 1e-5  # admits functions that hold single-precision constants
_SIGNS = np.array(list(product((1.0, -1.0), repeat=4)))


def probed_terms(function: Function, n_fields: int, couplings: Sequence[str], polar: Polar) -> list[Term]:
    """The quartic terms of `function(phi, lam)`, which must be real, at most quartic, and linear in `lam`."""
    evaluate = _batched(function, polar)
    monomials = np.array(list(combinations_with_replacement(range(n_fields), 4)))
    directions = np.eye(n_fields)[monomials]
    orderings = np.array([24 / np.prod([factorial(c) for c in np.bincount(m)]) for m in monomials])
    rng = np.random.default_rng(0)
    _require_indices_in_range(function, n_fields - (polar is True), len(couplings))
    lines = rng.normal(size=(32, n_fields))

    def along_lines(lam: Floats) -> Floats:
        return _fourth_difference(evaluate, np.repeat(lines[:, None], 4, axis=1), lam, offset=lines[::-1])

    axes = np.eye(len(couplings))
    values = np.stack([orderings * _fourth_difference(evaluate, directions, axis) for axis in axes])
    expected = Quartic(n_fields, monomials, values).planes(lines)
    size = float(np.abs(expected).max())
    if np.abs(along_lines(0 * axes[0])).max() > _TOLERANCE * size:
        raise InputError("The function has a quartic term with no coupling. Give that term a coupling of its own.")
    noise = 0.0
    for k, name in enumerate(couplings):
        noise = max(
            noise,
            _require_same(
                along_lines(axes[k]),
                expected[:, k],
                size,
                f"The term of {name} is not a quartic polynomial in the fields.",
            ),
        )
        for factor in (-1.0, 3.0):
            _require_same(
                along_lines(factor * axes[k]), factor * expected[:, k], size, f"The function is not linear in {name}."
            )
    mixed = rng.normal(size=len(couplings))
    for k, name in enumerate(couplings):
        lam = mixed * (np.arange(len(couplings)) <= k)
        _require_same(
            along_lines(lam),
            expected @ lam,
            size,
            f"The function is not linear in the couplings: {name} multiplies another.",
        )
    if np.abs(evaluate(lines, mixed) - dot(expected, mixed[None])).max() > _TOLERANCE * size:
        warnings.warn(
            "Terms of degree below four do not decide boundedness, and are set aside.", PotentialWarning, stacklevel=3
        )
    return _rounded_terms(values, monomials, noise)


def _require_indices_in_range(function: Function, n_fields: int, n_couplings: int) -> None:
    """JAX quietly clamps an index that is too large. NumPy's arrays do not."""
    try:
        with np.errstate(all="ignore"):
            function(np.ones(n_fields), np.ones(n_couplings))
    except IndexError as error:
        raise InputError(f"V(phi, lam) reads beyond its {n_fields} fields or {n_couplings} couplings.") from error
    except (TypeError, ValueError, AttributeError):
        pass  # it needs JAX's arrays, and any real fault shows with those


def _batched(function: Function, polar: Polar) -> Callable[[Floats, Floats], Floats]:
    compiled = jax.jit(jax.vmap(lambda phi, lam: jnp.reshape(function(phi, lam), ()), in_axes=(0, None)))

    def evaluate(cartesian: Floats, lam: Floats) -> Floats:
        fields = _in_coordinates(cartesian, polar)
        try:
            with jax.enable_x64():
                values = np.asarray(compiled(fields, lam))
        except (TypeError, ValueError, IndexError) as error:
            raise InputError(
                f"V(phi, lam) must be written with jax.numpy, and return one number for {fields.shape[1]} fields "
                f"and {len(lam)} couplings. It failed with: {str(error).splitlines()[0]}"
            ) from error
        if not np.isfinite(values).all():
            raise InputError(f"V(phi, lam) is not finite at phi = {fields[~np.isfinite(values)][0]}, lam = {lam}.")
        if np.abs(values.imag).max() > _TOLERANCE * np.abs(values).max():
            raise InputError(f"V(phi, lam) is not real at lam = {lam}. Add the Hermitian conjugate of that term.")
        return values.real * dot(cartesian, cartesian) ** 2 if polar is True else values.real

    return evaluate


def _in_coordinates(cartesian: Floats, polar: Polar) -> Floats:
    if polar is True:
        tails = np.sqrt(np.cumsum(cartesian[:, :0:-1] ** 2, axis=1))[:, ::-1]
        tails[:, -1:] = cartesian[:, -1:]
        return np.arctan2(tails, cartesian[:, :-1]) % (2 * np.pi)
    fields = cartesian.copy()
    for modulus, phase in polar or ():
        fields[:, modulus] = np.hypot(cartesian[:, modulus], cartesian[:, phase])
        fields[:, phase] = np.arctan2(cartesian[:, phase], cartesian[:, modulus])
    return fields


def _fourth_difference(
    evaluate: Callable[[Floats, Floats], Floats], directions: Floats, lam: Floats, offset: Floats | None = None
) -> Floats:
    """The quartic's symmetric tensor applied to each four directions. Lower degrees cancel."""
    corners = _SIGNS @ directions + (0 if offset is None else offset[:, None])
    values = evaluate(corners.reshape(-1, directions.shape[-1]), lam)
    return values.reshape(-1, len(_SIGNS)) @ _SIGNS.prod(axis=1) / (16 * 24)


def _require_same(found: Floats, expected: Floats, size: float, fault: str) -> float:
    """The relative difference, which must be down to rounding."""
    difference = float(np.abs(found - expected).max())
    if difference > 10 * _TOLERANCE * size:
        raise InputError(fault)
    return difference / size if size else 0.0


def _rounded_terms(values: Floats, monomials: Any, noise: float) -> list[Term]:
    """A coefficient within rounding of a simple fraction is that fraction. Any other keeps its uncertainty."""
    radii = max(1e-13, 30 * noise) * np.abs(values).max(axis=1)
    terms = []
    for k, m in zip(*np.nonzero(np.abs(values) > radii[:, None]), strict=True):
        value, radius = Fraction(values[k, m]), Fraction(radii[k])
        simple = value.limit_denominator(96)
        if abs(simple - value) <= radius:
            value, radius = simple, Fraction(0)
        terms.append(Term(int(k), tuple(monomials[m].tolist()), value, radius))
    return terms
