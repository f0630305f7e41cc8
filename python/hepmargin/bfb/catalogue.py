"""The catalogue of well-known potentials, under the name that the manual gives it: `bfb.catalogue`."""

from hepmargin.bfb.potentials.catalogue import formula, names, potential

__all__ = ["formula", "names", "potential"]
