"""A scalar potential: its quartic terms, its symmetries, and the catalogue of known ones."""

from hepmargin.bfb.potentials import catalogue

__all__ = ["catalogue"]
