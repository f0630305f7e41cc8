"""Recovers the terms of a potential from a function `V(phi, lam)` that evaluates it.

A fourth finite difference of a quartic polynomial gives one of its quartic coefficients, and cancels all lower degrees.
The differences are taken at huge fields. There the terms of lower degree are lost in rounding, however large their
masses, and one of higher degree stands out, however small its factor.
"""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import combinations_with_replacement, product
from math import factorial, prod
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from hepmargin.bfb.arrays import Booleans, Floats, Integers, dot
from hepmargin.bfb.jax_settings import jax_settings
from hepmargin.bfb.potentials.quartic import Quartic, Term
from hepmargin.errors import InputError, PotentialWarning

type Function = Callable[[Any, Any], Any]  # the user's V(phi, lam)
type Evaluator = Callable[[Floats, Floats], Floats]  # V for many Cartesian fields, at one point
type Polar = bool | Sequence[tuple[int, int]]

_TOLERANCE = 1e-5  # admits functions that hold single-precision constants
_MAX_MISMATCH = 10 * _TOLERANCE
_TEST_FIELDS = 32
_HUGE_SCALES = (2.0**100, 2.0**24)  # whose fourth powers fit double and single precision with room to spare
_CORNER_SIGNS = np.array(list(product((1.0, -1.0), repeat=4)))

# A coefficient's uncertainty, relative to the largest of its coupling, is a multiple of the mismatch that was seen.
_RADIUS_PER_MISMATCH = 30
_LEAST_RADIUS = 1e-13
_MAX_DENOMINATOR = 96


def require_polar(polar: Polar, n_fields: int) -> None:
    if isinstance(polar, bool):
        return
    indices = {index for pair in polar for index in pair}
    valid = indices & set(range(n_fields))
    if len(valid) != 2 * len(polar):
        raise InputError(f"polar is {polar}, but it must hold pairs of distinct indices below {n_fields}.")


def recover_terms(function: Function, n_fields: int, couplings: Sequence[str], polar: Polar) -> list[Term]:
    """The quartic terms of `function`, which must be real, at most quartic in `phi`, and linear in `lam`."""
    n_coordinates = n_fields - 1 if polar is True else n_fields
    _require_indices_in_range(function, n_coordinates, len(couplings))
    rng = np.random.default_rng(0)
    test_fields = rng.normal(size=(_TEST_FIELDS, n_fields))
    test_point = rng.normal(size=len(couplings))
    as_given = _evaluator(function, polar)
    at_huge_fields = _at_huge_fields(as_given, 4 * test_fields, test_point)

    quartic = _read_coefficients(at_huge_fields, n_fields, len(couplings))

    check = _Check(as_given, at_huge_fields, test_fields, quartic.planes(test_fields))
    check.require_a_coupling_in_each_term()
    mismatches = np.array([check.require_quartic_and_linear(k, name) for k, name in enumerate(couplings)])
    check.require_no_products_of_couplings(test_point, couplings)
    if check.has_lower_degrees(test_point):
        warnings.warn(
            "Terms of degree below four do not decide boundedness, and are set aside.", PotentialWarning, stacklevel=3
        )

    coefficients = np.where(check.quartic_couplings()[:, None], quartic.coefficients, 0.0)
    return _rounded_terms(coefficients, quartic.monomials, mismatches)


def _read_coefficients(evaluate: Evaluator, n_fields: int, n_couplings: int) -> Quartic:
    """The coefficient of every possible monomial, with one coupling switched on at a time."""
    monomials = np.array(list(combinations_with_replacement(range(n_fields), 4)))
    orderings = np.array([_count_orderings(monomial) for monomial in monomials])
    directions = np.eye(n_fields)[monomials]
    coefficients = [orderings * _fourth_difference(evaluate, directions, lam) for lam in np.eye(n_couplings)]
    return Quartic(n_fields, monomials, np.stack(coefficients))


def _count_orderings(monomial: Integers) -> float:
    return factorial(4) / prod(factorial(power) for power in np.bincount(monomial))


@dataclass(frozen=True)
class _Check:
    """Compares the function with the terms that were read from it, at random test fields."""

    as_given: Evaluator
    at_huge_fields: Evaluator
    fields: Floats
    planes: Floats  # q at each test field, according to the terms

    def require_a_coupling_in_each_term(self) -> None:
        message = "The function has a term with no coupling that is quartic, higher, or no polynomial."
        zero = np.zeros(self._n_couplings)
        self._require_match(self.at_huge_fields, zero, message)
        self._require_match(self.as_given, zero, message)

    def require_quartic_and_linear(self, coupling: int, name: str) -> float:
        """Returns the relative mismatch of this coupling's term, which measures the function's rounding."""
        alone = np.eye(self._n_couplings)[coupling]
        message = f"The term of {name} is not a quartic polynomial in the fields."
        mismatch = self._require_match(self.at_huge_fields, alone, message)
        self._require_match(self.as_given, alone, message)
        for factor in (-1.0, 3.0):
            self._require_match(self.at_huge_fields, factor * alone, f"The function is not linear in {name}.")
        return mismatch

    def require_no_products_of_couplings(self, point: Floats, names: Sequence[str]) -> None:
        """Switches the couplings of `point` on one after another, so that the first to fail can be named."""
        lam = np.zeros(self._n_couplings)
        for coupling, name in enumerate(names):
            lam[coupling] = point[coupling]
            message = f"The function is not linear in the couplings: {name} multiplies another."
            self._require_match(self.at_huge_fields, lam.copy(), message)

    def has_lower_degrees(self, point: Floats) -> bool:
        remainder = self.as_given(self.fields, point) - self.planes @ point
        return bool(np.abs(remainder).max() > _TOLERANCE * np.abs(self.planes).max())

    def quartic_couplings(self) -> Booleans:
        """Whether each coupling has a quartic term. What was read for one that has none is rounding error."""
        whole = [np.abs(self.at_huge_fields(self.fields, lam)).max() for lam in np.eye(self._n_couplings)]
        return np.abs(self.planes).max(axis=0) > _TOLERANCE * np.array(whole)

    def _require_match(self, evaluate: Evaluator, lam: Floats, message: str) -> float:
        """The relative mismatch between the function's quartic part and the terms, which must be small."""
        # Only for a quartic polynomial is the fourth difference independent of the centre that it is taken around.
        directions = np.repeat(self.fields[:, None], 4, axis=1)
        found = _fourth_difference(evaluate, directions, lam, centres=self.fields[::-1])
        size = max(np.abs(evaluate(self.fields, lam)).max(), 1e-9 * np.abs(self.planes).max())
        mismatch = float(np.abs(found - self.planes @ lam).max() / (size or 1.0))
        if mismatch > _MAX_MISMATCH:
            raise InputError(message)
        return mismatch

    @property
    def _n_couplings(self) -> int:
        return self.planes.shape[1]


def _fourth_difference(evaluate: Evaluator, directions: Floats, lam: Floats, centres: Floats | None = None) -> Floats:
    """The quartic's symmetric tensor applied to each set of four directions, by the polarisation identity."""
    corners = _CORNER_SIGNS @ directions
    if centres is not None:
        corners = corners + centres[:, None]
    n_corners = len(_CORNER_SIGNS)
    values = evaluate(corners.reshape(-1, directions.shape[-1]), lam).reshape(-1, n_corners)
    return values @ _CORNER_SIGNS.prod(axis=1) / (n_corners * factorial(4))


def _at_huge_fields(evaluate: Evaluator, fields: Floats, lam: Floats) -> Evaluator:
    """V(sφ)/s⁴, for the largest scale s at which these fields do not overflow."""
    for scale in _HUGE_SCALES:
        scaled = partial(_evaluate_scaled, evaluate, scale)
        try:
            scaled(fields, lam)
        except InputError:
            continue
        return scaled
    return evaluate


def _evaluate_scaled(evaluate: Evaluator, scale: float, fields: Floats, lam: Floats) -> Floats:
    return evaluate(scale * fields, lam) / scale**4


def _require_indices_in_range(function: Function, n_fields: int, n_couplings: int) -> None:
    """JAX quietly clamps an index that is too large. NumPy's arrays do not."""
    try:
        with np.errstate(all="ignore"), jax_settings(double=True):
            function(np.ones(n_fields), np.ones(n_couplings))
    except IndexError as error:
        raise InputError(f"V(phi, lam) reads beyond its {n_fields} fields or {n_couplings} couplings.") from error
    except (TypeError, ValueError, AttributeError):
        pass  # it needs JAX's arrays, and any real fault shows with those


def _evaluator(function: Function, polar: Polar) -> Evaluator:
    """The function, compiled for many Cartesian fields at once, with its results checked."""

    def scalar(phi: Array, lam: Array) -> Array:
        return jnp.reshape(function(phi, lam), ())

    compiled = jax.jit(jax.vmap(scalar, in_axes=(0, None)))

    def evaluate(cartesian: Floats, lam: Floats) -> Floats:
        phi = _in_coordinates(cartesian, polar)
        try:
            with jax_settings(double=True):
                values = np.asarray(compiled(phi, lam))
        except (TypeError, ValueError, IndexError) as error:
            raise InputError(
                f"V(phi, lam) must be written with jax.numpy, and return one number for {phi.shape[1]} fields "
                f"and {len(lam)} couplings. It failed with: {str(error).splitlines()[0]}"
            ) from error
        if not np.isfinite(values).all():
            raise InputError(f"V(phi, lam) is not finite at phi = {phi[~np.isfinite(values)][0]}, lam = {lam}.")
        if np.abs(values.imag).max() > _TOLERANCE * np.abs(values).max():
            raise InputError(f"V(phi, lam) is not real at lam = {lam}. Add the Hermitian conjugate of that term.")
        if polar is True:  # the function knows only the unit sphere
            return values.real * dot(cartesian, cartesian) ** 2
        return values.real

    return evaluate


def _in_coordinates(cartesian: Floats, polar: Polar) -> Floats:
    """Cartesian fields in the coordinates that the function takes."""
    if polar is False:
        return cartesian
    if polar is True:
        return _spherical_angles(cartesian)
    phi = cartesian.copy()
    for modulus, phase in polar:
        phi[:, modulus] = np.hypot(cartesian[:, modulus], cartesian[:, phase])
        phi[:, phase] = np.arctan2(cartesian[:, phase], cartesian[:, modulus])
    return phi


def _spherical_angles(cartesian: Floats) -> Floats:
    """Angle k has the tangent |components after k| / component k. The last keeps its sign, to cover a full circle."""
    squares_from_last = cartesian[:, 1:][:, ::-1] ** 2
    lengths_after = np.sqrt(np.cumsum(squares_from_last, axis=1))[:, ::-1]
    lengths_after[:, -1:] = cartesian[:, -1:]
    return np.arctan2(lengths_after, cartesian[:, :-1]) % (2 * np.pi)


def _rounded_terms(coefficients: Floats, monomials: Integers, mismatches: Floats) -> list[Term]:
    """A coefficient within rounding of a simple fraction is that fraction. Any other keeps its uncertainty."""
    radii = np.maximum(_LEAST_RADIUS, _RADIUS_PER_MISMATCH * mismatches) * np.abs(coefficients).max(axis=1)
    terms = []
    for coupling, column in np.argwhere(np.abs(coefficients) > radii[:, None]):
        value = Fraction(coefficients[coupling, column])
        radius = Fraction(radii[coupling])
        simple = value.limit_denominator(_MAX_DENOMINATOR)
        if abs(simple - value) <= radius:
            value = simple
            radius = Fraction(0)
        terms.append(Term(int(coupling), tuple(monomials[column].tolist()), value, radius))
    return terms
