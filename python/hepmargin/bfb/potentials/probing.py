"""Recovers the terms of a potential from a function that evaluates it."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import combinations_with_replacement, product
from math import factorial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from hepmargin.bfb.arrays import Floats, dot
from hepmargin.bfb.jax_settings import jax_settings
from hepmargin.bfb.potentials.quartic import Quartic, Term
from hepmargin.errors import InputError, PotentialWarning

type Function = Callable[[Any, Any], Any]
type Evaluation = Callable[[Floats, Floats], Floats]  # of many Cartesian fields, at one point
type Polar = bool | Sequence[tuple[int, int]]

_TOLERANCE = 1e-5  # admits functions that hold single-precision constants
_SCALES = (2.0**100, 2.0**24)  # whose fourth powers fit double and single precision with room to spare
_SIGNS = np.array(list(product((1.0, -1.0), repeat=4)))


def probed_terms(function: Function, n_fields: int, couplings: Sequence[str], polar: Polar) -> list[Term]:
    """The quartic terms of `function(phi, lam)`, which must be real, at most quartic, and linear in `lam`.

    They are read at huge fields. There the terms of lower degree are lost in rounding, however large their masses,
    and one of higher degree stands out, however small its factor.
    """
    _require_indices_in_range(function, n_fields - (polar is True), len(couplings))
    rng, axes = np.random.default_rng(0), np.eye(len(couplings))
    lines, mixed = rng.normal(size=(32, n_fields)), rng.normal(size=len(couplings))
    near = _batched(function, polar)
    far = _at_huge_fields(near, 4 * lines, mixed)

    monomials = np.array(list(combinations_with_replacement(range(n_fields), 4)))
    orderings = np.array([24 / np.prod([factorial(c) for c in np.bincount(m)]) for m in monomials])
    values = np.stack([orderings * _fourth_difference(far, np.eye(n_fields)[monomials], axis) for axis in axes])
    expected = Quartic(n_fields, monomials, values).planes(lines)
    sizes = np.abs(expected).max(axis=0)

    def misfit(evaluate: Evaluation, lam: Floats, fault: str) -> float:
        """How far the function's quartic part is from the terms, which must be down to rounding."""
        found = _fourth_difference(evaluate, np.repeat(lines[:, None], 4, axis=1), lam, offset=lines[::-1])
        size = max(np.abs(evaluate(lines, lam)).max(), 1e-9 * sizes.max()) or 1.0
        if (share := float(np.abs(found - expected @ lam).max() / size)) > 10 * _TOLERANCE:
            raise InputError(fault)
        return share

    for evaluate in far, near:
        misfit(
            evaluate, 0 * mixed, "The function has a term with no coupling that is quartic, higher, or no polynomial."
        )
    noise = np.zeros(len(couplings))
    for k, name in enumerate(couplings):
        noise[k] = misfit(far, axes[k], fault := f"The term of {name} is not a quartic polynomial in the fields.")
        misfit(near, axes[k], fault)
        for factor in (-1.0, 3.0):
            misfit(far, factor * axes[k], f"The function is not linear in {name}.")
    for k, name in enumerate(couplings):
        first = mixed * (np.arange(len(couplings)) <= k)
        misfit(far, first, f"The function is not linear in the couplings: {name} multiplies another.")
    if np.abs(near(lines, mixed) - expected @ mixed).max() > _TOLERANCE * sizes.max():
        warnings.warn(
            "Terms of degree below four do not decide boundedness, and are set aside.", PotentialWarning, stacklevel=3
        )
    quartic = sizes > _TOLERANCE * np.array([np.abs(far(lines, axis)).max() for axis in axes])
    return _rounded_terms(values * quartic[:, None], monomials, noise)


def _at_huge_fields(evaluate: Evaluation, fields: Floats, lam: Floats) -> Evaluation:
    """V(sφ)/s⁴, for the largest s at which these fields do not overflow."""

    def scaled(scale: float, fields: Floats, lam: Floats) -> Floats:
        return evaluate(scale * fields, lam) / scale**4

    for scale in _SCALES:
        with suppress(InputError):
            scaled(scale, fields, lam)
            return partial(scaled, scale)
    return evaluate


def _require_indices_in_range(function: Function, n_fields: int, n_couplings: int) -> None:
    """JAX quietly clamps an index that is too large. NumPy's arrays do not."""
    try:
        with np.errstate(all="ignore"), jax_settings(double=True):
            function(np.ones(n_fields), np.ones(n_couplings))
    except IndexError as error:
        raise InputError(f"V(phi, lam) reads beyond its {n_fields} fields or {n_couplings} couplings.") from error
    except (TypeError, ValueError, AttributeError):
        pass  # it needs JAX's arrays, and any real fault shows with those


def _batched(function: Function, polar: Polar) -> Evaluation:
    compiled = jax.jit(jax.vmap(lambda phi, lam: jnp.reshape(function(phi, lam), ()), in_axes=(0, None)))

    def evaluate(cartesian: Floats, lam: Floats) -> Floats:
        fields = _in_coordinates(cartesian, polar)
        try:
            with jax_settings(double=True):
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


def _fourth_difference(evaluate: Evaluation, directions: Floats, lam: Floats, offset: Floats | None = None) -> Floats:
    """The quartic's symmetric tensor applied to each four directions. Lower degrees cancel."""
    corners = _SIGNS @ directions + (0 if offset is None else offset[:, None])
    values = evaluate(corners.reshape(-1, directions.shape[-1]), lam)
    return values.reshape(-1, len(_SIGNS)) @ _SIGNS.prod(axis=1) / (16 * 24)


def _rounded_terms(values: Floats, monomials: Any, noise: Floats) -> list[Term]:
    """A coefficient within rounding of a simple fraction is that fraction. Any other keeps its uncertainty."""
    radii = np.maximum(1e-13, 30 * noise) * np.abs(values).max(axis=1)
    terms = []
    for k, m in zip(*np.nonzero(np.abs(values) > radii[:, None]), strict=True):
        value, radius = Fraction(values[k, m]), Fraction(radii[k])
        simple = value.limit_denominator(96)
        if abs(simple - value) <= radius:
            value, radius = simple, Fraction(0)
        terms.append(Term(int(k), tuple(monomials[m].tolist()), value, radius))
    return terms
