"""The forward pass as docs/bfb-files.md states it, in double precision, and classifiers of any shape to try it on."""

from dataclasses import replace

import numpy as np
from scipy.special import expit
from scipy.stats import entropy

from hepmargin import bfb
from hepmargin.bfb.classifiers.networks.dropout_network import DropoutNetwork
from hepmargin.bfb.classifiers.networks.field_network import FieldNetwork


def _unit(v, axis=-1):
    return v / np.sqrt(np.maximum((v * v).sum(axis, keepdims=True), 1e-12))


def _logits_of_fields(w, monomials, x):
    h = _unit(x @ w["projection"])
    for k in range(sum(name.startswith("kernel") for name in w)):
        h = h @ w[f"kernel{k}"] + w[f"bias{k}"]
        h = h * expit(h)
    fields = _unit(np.tensordot(h, w["field_kernel"], 1) + w["field_bias"], 1).transpose(1, 0, 2)
    fixed = lowest = (x @ w["fixed_planes"]).min(axis=1)
    for step in [*w["steps"], 0]:
        value, gradient = 0, np.zeros_like(fields)
        for factor, monomial in zip((x @ w["coefficients"]).T, monomials, strict=True):
            value = value + factor[:, None] * fields[monomial].prod(axis=0)
            for k in range(4):
                gradient[monomial[k]] += factor[:, None] * fields[np.delete(monomial, k)].prod(axis=0)
        lowest, fields = np.minimum(lowest, value.min(axis=1)), _unit(fields - step * gradient, 0)
    g = np.logaddexp(0, h @ w["feature_kernel"] + w["feature_bias"])
    centre, deviations = (lowest - g @ w["excess"])[:, None], g @ w["deviation_kernel"] + w["deviation_bias"]
    return np.minimum(np.hstack([centre + deviations, centre - deviations]), fixed[:, None] + 20)


def members(classifier, points):
    """Each member's probability, for each point."""
    w, x = {name: value.astype(float) for name, value in classifier.network.weights.items()}, _unit(points)
    if classifier.network.name == "fields":
        return expit(_logits_of_fields(w, classifier.network.monomials, x))
    h = x[:, None]
    for k in range(len(w) // 2):
        h = np.maximum(h @ w[f"kernel{k}"], 0) * w[f"mask{k}"]
    return expit(h @ w["output"])


def measures(probabilities):
    """Each output by its definition."""
    mean, votes = probabilities.mean(axis=1), (probabilities > 0.5).mean(axis=1)
    total = entropy([mean, 1 - mean])
    return {
        "probability": mean,
        "spread": probabilities.std(axis=1),
        "variance": probabilities.var(axis=1),
        "entropy": total,
        "mutual_information": total - entropy([probabilities, 1 - probabilities]).mean(axis=1),
        "variation_ratio": np.minimum(votes, 1 - votes),
    }


def random_classifier(kind, seed):
    """For the 2HDM, with random weights, sizes that fit no vector, and members that disagree."""
    rng, base = np.random.default_rng(seed), bfb.pretrained("2hdm")
    widths = [10, *rng.choice([1, 7, 16, 33, 50, 100, 210], rng.integers(1, 4))]

    def normal(*shape):
        return rng.normal(size=shape) / np.sqrt(shape[0] if len(shape) > 1 else 1)

    w = {f"kernel{k}": 2 * normal(*widths[k : k + 2]) for k in range(len(widths) - 1)}
    if kind == "dropout":
        passes = rng.choice([1, 6, 19])
        w |= {f"mask{k}": (rng.random((passes, n)) < 0.8) / 0.8 for k, n in enumerate(widths[1:])}
        return replace(base, network=DropoutNetwork(w | {"output": normal(widths[-1], 1)[:, 0]}))
    heads, features, pairs = rng.choice([1, 5, 17, 40, 70]), rng.choice([3, 16, 21]), rng.choice([1, 4, 13])
    w |= {f"bias{k}": normal(n) for k, n in enumerate(widths[1:])} | {
        "projection": normal(10, 10),
        "field_kernel": normal(widths[-1], 4, heads),
        "field_bias": normal(4, heads),
        "coefficients": base.network.weights["coefficients"] / 500,
        "fixed_planes": base.network.weights["fixed_planes"][:, : rng.choice([1, 20, 96])] / 500,
        "steps": rng.uniform(0, 0.05, rng.integers(4)),
        "feature_kernel": normal(widths[-1], features),
        "feature_bias": normal(features),
        "excess": normal(features) / features + rng.choice([-0.1, 1]) / features,
        "deviation_kernel": normal(features, pairs),
        "deviation_bias": normal(pairs),
    }
    return replace(base, network=FieldNetwork(w, base.network.monomials, base.network.unfixed))
