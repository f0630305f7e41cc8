"""Accuracy and speed of the default classifier.

    ./run python benchmarks/bfb_classifier.py accuracy 2hdm [--pretrained] [--save FOLDER]
    ./run python benchmarks/bfb_classifier.py speed
    ./run python benchmarks/bfb_classifier.py odds

With --save python/hepmargin/bfb/classifiers/pretrained, the first makes the models that ship.
"""

import argparse
import os
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import numpy as np

from bfb_scores import PAPERS_POTENTIALS, SLICES, Sample, f1_scores, slice_accuracies, slice_sample, uniform_sample
from hepmargin import bfb
from hepmargin.bfb.arrays import Floats
from hepmargin.bfb.sampling import near_boundary, sphere


def accuracy(name: str, classifier: bfb.Classifier, seed: int) -> None:
    oracle = bfb.Oracle(classifier.potential, seed=seed + 1)  # not the one that taught it, nor the one in verify

    def verify_errors(sample: Sample) -> int:
        wrong = sample.points[classifier.verify(sample.points).bounded != sample.bounded]
        return int((np.abs(oracle.minimise(wrong).margin) > 1e-5).sum())

    uniform = uniform_sample(oracle, 10**6, seed)
    if not uniform.bounded.any():
        print(f"{name}: no uniform point is bounded. Validation: {classifier.validation}")
        return
    print("{}: F1 {:.5f}, without the doubtful 5% {:.5f}".format(name, *f1_scores(classifier, uniform)))
    near = near_boundary(lambda x: oracle.label(x).bounded, uniform.points[:100_000], 10_000, steps=8, seed=seed)
    errors = verify_errors(uniform) + verify_errors(Sample(near, oracle.label(near).bounded))
    pairs = SLICES[name].pairs if name in SLICES else []
    for pair in pairs:
        sample = slice_sample(oracle, pair, 500, seed)
        print("  slices in {}: worst {:.4f}, median {:.4f}".format(pair, *slice_accuracies(classifier, sample)))
        errors += verify_errors(sample)
    print(f"  errors of verify with a margin above 1e-5, on all of these and near the boundary: {errors}")


def odds(name: str, seed: int) -> None:
    """How many labels the probability expects to be wrong, and how many are."""
    classifier = bfb.pretrained(name)
    uniform = uniform_sample(bfb.Oracle(classifier.potential, seed=seed + 1), 10**6, seed)
    prediction = classifier.predict(uniform.points)
    chance = np.minimum(prediction.probability, 1 - prediction.probability)
    for low, high in pairwise((0, 0.001, 0.05, 0.25, 0.501)):
        chosen = (low <= chance) & (chance < high)
        wrong = (prediction.bounded != uniform.bounded)[chosen].sum()
        print(f"{name}, {low} to {high}: {chosen.sum():,} points, {chance[chosen].sum():.1f} expected, {wrong} wrong")


def microseconds(function: Callable[[Floats], object], points: Floats) -> float:
    """Per point: the best of three runs, after one that compiles."""
    times = []
    for _ in range(4):
        began = time.perf_counter()
        function(points)
        times.append(time.perf_counter() - began)
    return 1e6 * min(times[1:]) / len(points)


def papers_network(n_couplings: int) -> Callable[[Floats], object]:
    """100 passes of five layers of 128 with plain dropout, in Keras on TensorFlow, as one compiled function a pass."""
    os.environ["KERAS_BACKEND"] = "tensorflow"
    import keras
    import tensorflow as tf

    model = keras.Sequential([keras.Input((n_couplings,)), keras.layers.UnitNormalization()])
    for _ in range(5):
        model.add(keras.layers.Dense(128, "relu", use_bias=False))
        model.add(keras.layers.Dropout(0.1))
    model.add(keras.layers.Dense(1, "sigmoid", use_bias=False))
    one_pass = tf.function(lambda x: model(x, training=True))

    def all_passes(points: Floats) -> list[Floats]:
        tensor = tf.constant(points, "float32")
        return [one_pass(tensor).numpy() for _ in range(100)]

    return all_passes


def speed() -> None:
    print("µs per point    Keras  predict  (ratio)  label  (ratio)  verify  first call of label, s")
    for name in PAPERS_POTENTIALS:
        classifier = bfb.pretrained(name)
        points = sphere(500_000, len(classifier.couplings), np.random.default_rng(0))
        began = time.perf_counter()
        classifier.label(points[:1])
        first = time.perf_counter() - began
        predict = microseconds(classifier.predict, points)
        label = microseconds(classifier.label, points)
        verify = microseconds(classifier.verify, points)
        keras = min(microseconds(papers_network(points.shape[1]), points[:size]) for size in (1024, 4096))
        print(
            f"{name:14}{keras:7.0f}{predict:9.2f}{keras / predict:9.0f}"
            f"{label:7.2f}{keras / label:9.0f}{verify:8.2f}{first:6.1f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("accuracy", "speed", "odds"))
    parser.add_argument("potentials", nargs="*", default=PAPERS_POTENTIALS)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--pretrained", action="store_true", help="test the model that ships instead of training")
    parser.add_argument("--save", type=Path, help="train and save to SAVE/POTENTIAL, without testing")
    options = parser.parse_args()
    if options.what == "speed":
        return speed()
    for name in options.potentials:
        if options.what == "odds":
            odds(name, options.seed)
            continue
        began = time.perf_counter()
        classifier = bfb.pretrained(name) if options.pretrained else bfb.train(bfb.potential(name), options.seed)
        print(f"{name}: {'loaded' if options.pretrained else 'trained'} in {time.perf_counter() - began:.0f} s")
        if options.save:
            classifier.save(options.save / name)
        else:
            accuracy(name, classifier, options.seed)


if __name__ == "__main__":
    main()
