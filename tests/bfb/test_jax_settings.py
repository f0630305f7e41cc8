"""Living beside a user's own JAX settings and processes."""

import multiprocessing
import pickle

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from bfb.closed_forms import inert_doublet, two_doublets, uniform
from bfb.tiny_training import INERT, TINY, f1
from hepmargin import bfb
from hepmargin.bfb.classifiers.learning.fitting import Fitter
from hepmargin.errors import HepMarginError

STRICT = {
    "jax_enable_x64": True,
    "jax_numpy_rank_promotion": "raise",
    "jax_numpy_dtype_promotion": "strict",
    "jax_default_matmul_precision": "bfloat16",
}


@pytest.fixture
def strict_settings():
    before = {name: getattr(jax.config, name) for name in STRICT}
    for name, value in STRICT.items():
        jax.config.update(name, value)
    yield
    after = {name: getattr(jax.config, name) for name in STRICT}
    for name, value in before.items():
        jax.config.update(name, value)
    assert after == STRICT


def test_a_users_settings_reach_their_own_code_and_not_ours(strict_settings, monkeypatch):
    steps, one_step = [], Fitter._one_step

    def recorded(*arguments):
        steps.append(str(jax.make_jaxpr(lambda *traced: one_step(arguments[0], *traced))(*arguments[1:])))
        return one_step(*arguments)

    def oracle(points):
        assert jnp.asarray(points).dtype == np.float64
        return inert_doublet(points)

    monkeypatch.setattr(Fitter, "_one_step", recorded)
    assert f1(bfb.train(INERT, **TINY | {"rounds": 2, "refinements": 1})) > 0.99
    assert f1(bfb.train(INERT, oracle=oracle, **TINY | {"rounds": 1})) > 0.7
    for step in steps:  # on a GPU, any other product has three digits
        assert step.count("dot_general") == step.count("precision=(Precision.HIGHEST, Precision.HIGHEST)") > 0

    points = uniform(300, 5)
    assert np.array_equal(bfb.RestartOracle(INERT, 30).label(points).bounded, inert_doublet(points))
    own = bfb.Potential.from_function(lambda phi, lam: (lam * phi**4).sum(), 2, 2)
    assert bfb.Oracle(own).label([[1, 2], [1, -2]]).bounded.tolist() == [True, False]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_gets_an_error_and_does_not_hang():
    classifier, points = bfb.pretrained("2hdm"), uniform(2000, 10)
    classifier.verify(points)
    assert np.array_equal(pickle.loads(pickle.dumps(classifier)).verify(points).bounded, two_doublets(points))
    with multiprocessing.get_context("fork").Pool(1) as pool, pytest.raises(HepMarginError, match="spawn"):
        pool.apply_async(classifier.label, [points]).get(timeout=30)
