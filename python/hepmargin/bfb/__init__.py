"""Is a scalar potential bounded from below? Oracles, proofs and Bayesian classifiers, in Python and JAX."""

from hepmargin.bfb import catalogue, fields
from hepmargin.bfb.catalogue import potential
from hepmargin.bfb.classifier import Classifier, Verification, load, pretrained
from hepmargin.bfb.learning.loop import train
from hepmargin.bfb.learning.recipe import RECIPES, Recipe
from hepmargin.bfb.oracle import Labels, Minimum, Oracle
from hepmargin.bfb.potentials import Potential
from hepmargin.bfb.proofs.prover import certify
from hepmargin.bfb.proofs.record import Proofs
from hepmargin.bfb.pykeras import pykeras_options
from hepmargin.bfb.restarts import RestartOracle, calibrate_restarts
from hepmargin.bfb.uncertainty import Prediction, f1_score

__all__ = [
    "RECIPES",
    "Classifier",
    "Labels",
    "Minimum",
    "Oracle",
    "Potential",
    "Prediction",
    "Proofs",
    "Recipe",
    "RestartOracle",
    "Verification",
    "calibrate_restarts",
    "catalogue",
    "certify",
    "f1_score",
    "fields",
    "load",
    "potential",
    "pretrained",
    "pykeras_options",
    "train",
]
