import numpy as np
from scipy.special import expit
from scipy.stats import entropy

from hepmargin.bfb.classifiers.uncertainty import summarise


def test_measures_of_doubt_follow_their_definitions():
    logits = np.random.default_rng(0).normal(size=(200, 10)) * 3 + np.linspace(-5, 5, 200)[:, None]
    p = expit(logits)
    mean, votes = p.mean(axis=1), (p > 0.5).mean(axis=1)
    found = summarise(mean > 0.5, logits)
    assert np.allclose(found.probability, mean)
    assert np.allclose(found.entropy, entropy([mean, 1 - mean]))
    assert np.allclose(found.mutual_information, entropy([mean, 1 - mean]) - entropy([p, 1 - p]).mean(axis=1))
    assert np.allclose(found.variation_ratio, 1 - np.maximum(votes, 1 - votes))
    assert np.allclose(found.variance, p.var(axis=1))

    far = summarise(np.ones(4, dtype=bool), np.array([[50.0], [200], [600], [5000]]) + np.array([-1, 1]))
    assert (np.diff(far.mutual_information) < 0).all()
