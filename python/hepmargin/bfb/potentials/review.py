"""Finds what a potential's author is unlikely to have meant: redundant couplings, or no bounded point at all."""

from collections.abc import Sequence

import numpy as np

from hepmargin.bfb.arrays import unit
from hepmargin.bfb.potentials.quartic import Quartic
from hepmargin.bfb.sampling import deepest_point, trial_fields

_ZERO_EIGENVALUE = 1e-10
_LEAST_PART = 1e-4  # of a vanishing combination, for a coupling to be named as one of it
_TRIAL_FIELDS = 200
_TRIAL_FIELDS_PER_COUPLING = 4


def remarks(quartic: Quartic, couplings: Sequence[str]) -> list[str]:
    """The text of a warning for each finding."""
    findings = (_redundant_couplings(quartic, couplings), _no_bounded_point(quartic))
    return [finding for finding in findings if finding is not None]


def _redundant_couplings(quartic: Quartic, couplings: Sequence[str]) -> str | None:
    names = np.array(couplings)
    absent = ~quartic.coefficients.any(axis=1)
    if absent.any():
        return f"The couplings {', '.join(names[absent])} are redundant: they are in no quartic term."

    # A null vector of the terms' Gram matrix is a combination of couplings that does not change V.
    terms = unit(quartic.coefficients)
    eigenvalues, eigenvectors = np.linalg.eigh(terms @ terms.T)
    null_vectors = eigenvectors[:, eigenvalues < _ZERO_EIGENVALUE]
    dependent = np.abs(null_vectors).sum(axis=1) > _LEAST_PART
    if dependent.any():
        return f"The couplings {', '.join(names[dependent])} are redundant: their terms are linearly dependent."
    return None


def _no_bounded_point(quartic: Quartic) -> str | None:
    count = _TRIAL_FIELDS + _TRIAL_FIELDS_PER_COUPLING * quartic.n_couplings
    fields = trial_fields(quartic.n_fields, count, np.random.default_rng(0))
    if deepest_point(quartic.planes(fields)) is None:
        return "No point is bounded from below: for any couplings, V is zero or negative along some direction."
    return None
