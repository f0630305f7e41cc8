"""Is a scalar potential bounded from below? Oracles, proofs and Bayesian classifiers, in Python and JAX."""

from typing import TYPE_CHECKING

from hepmargin.lazy import on_first_use

if TYPE_CHECKING:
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
    from hepmargin.bfb.scans import certify_files, label_files, predict_files, read_points
    from hepmargin.bfb.uncertainty import Prediction, f1_score
else:
    __getattr__ = on_first_use(
        __name__,
        {
            "catalogue": ["potential"],
            "classifier": ["Classifier", "Verification", "load", "pretrained"],
            "learning.loop": ["train"],
            "learning.recipe": ["RECIPES", "Recipe"],
            "oracle": ["Labels", "Minimum", "Oracle"],
            "potentials": ["Potential"],
            "proofs.prover": ["certify"],
            "proofs.record": ["Proofs"],
            "pykeras": ["pykeras_options"],
            "restarts": ["RestartOracle", "calibrate_restarts"],
            "scans": ["certify_files", "label_files", "predict_files", "read_points"],
            "uncertainty": ["Prediction", "f1_score"],
        },
    )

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
    "certify_files",
    "f1_score",
    "fields",
    "label_files",
    "load",
    "potential",
    "predict_files",
    "pretrained",
    "pykeras_options",
    "read_points",
    "train",
]
