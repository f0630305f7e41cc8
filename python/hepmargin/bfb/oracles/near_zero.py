"""Decides the sign of a margin near zero, which flat directions and couplings of very different sizes give.

Multiplying each field by a positive factor does not change the sign. So the search is repeated with the factors that
make every self-coupling one, which widens the narrow valleys of such potentials.
"""

import numpy as np

from hepmargin.bfb.arrays import Floats, dot, largest_entries, unit
from hepmargin.bfb.oracles.descent import ROUNDS, Descent, Minima

FLAT = 1e-14  # a value below this share of the sum of its terms' sizes is zero, to within rounding

_PATIENT_ROUNDS = 60
_NEGLIGIBLE = 0.01  # a component of a unit field that may be meant to be zero
_LEAST_SELF_COUPLING = 1e-140  # keeps the rescaled coefficients from overflowing


def decide_near_zero(descent: Descent, points: Floats, starts: Floats, found: Minima) -> Minima:
    """Improves on the minima that were `found` for these unit points. A flat direction gets the value zero."""
    quartic = descent.quartic
    coefficients = quartic.expand(points)
    axes = np.eye(quartic.n_fields)
    self_couplings = coefficients @ quartic.monomial_values(axes).T
    rescaled = _rescaled_minima(descent, coefficients, self_couplings, starts, found.fields)
    lowest_axis = axes[self_couplings.argmin(axis=1)]

    term_sizes = np.abs(points) @ np.abs(quartic.coefficients)
    best = found
    for fields in (found.fields, *rescaled, lowest_axis):
        monomials = quartic.monomial_values(fields)
        values = dot(coefficients, monomials)
        rounding = FLAT * dot(term_sizes, np.abs(monomials))
        values = np.where(values <= rounding, np.minimum(values, 0.0), values)
        best = best.replaced_where(values <= best.values, Minima(values, fields))
    return best


def _rescaled_minima(
    descent: Descent, coefficients: Floats, self_couplings: Floats, starts: Floats, fields: Floats
) -> list[Floats]:
    """Two more candidates for each point's minimum, as unit fields at the original scale.

    A point with a self-coupling of zero or less needs no search, since an axis decides it. It keeps its `fields`.
    """
    positive = self_couplings > 0
    searched = positive.all(axis=1)
    scales = np.where(positive, np.maximum(self_couplings, _LEAST_SELF_COUPLING), 1.0) ** -0.25
    balanced = coefficients * descent.quartic.monomial_values(scales)
    balanced /= largest_entries(balanced)[:, None]

    starts = np.concatenate([unit(fields / scales)[:, None], starts], axis=1)
    first = descent.minimise(balanced, starts, None, _PATIENT_ROUNDS, wanted=searched)

    # Where V rises only as the fourth power of a field, descent never brings that field to zero. So try it at zero.
    pruned = np.where(np.abs(first.fields) > _NEGLIGIBLE, first.fields, 0.0)
    second = descent.minimise(balanced, pruned[:, None], None, ROUNDS, wanted=searched)

    return [unit(np.where(searched[:, None], minima.fields * scales, fields)) for minima in (first, second)]
