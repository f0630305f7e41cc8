import numpy as np
import pytest

from bfb.closed_forms import inert_doublet, two_doublets, uniform
from bfb.tiny_training import INERT, TINY, f1
from hepmargin import bfb
from hepmargin.errors import InputError, PotentialWarning


def test_a_short_default_run_beats_the_papers_2hdm():
    classifier = bfb.train(
        bfb.potential("2hdm"), seed=1, rounds=2, steps=1000, pool_points=100_000, query_points=10_000
    )
    assert f1(classifier, two_doublets, 300_000) > 0.995
    assert classifier.validation["f1"] > 0.995
    assert [entry["round"] for entry in classifier.history] == [1, 2]
    assert classifier.history[1]["points"] == classifier.history[0]["points"] + 10_000


def test_learning_from_a_users_function_and_stopping_at_a_score():
    def stricter(points):
        return inert_doublet(points) & (points[:, 3] > 0)

    classifier = bfb.train(INERT, oracle=stricter, **TINY | {"steps": 500, "rounds": 20, "target_f1": 0.96})
    assert f1(classifier, stricter) > 0.94
    assert classifier.validation["stopped_by"] == "target_f1"
    assert classifier.history[-1]["dropout_rates"] != pytest.approx([0.1, 0.1], abs=0.01)
    points = uniform(5000, 5)
    with pytest.raises(InputError, match="Pass oracle="):
        classifier.verify(points)
    verified = classifier.verify(points, share=0.2, oracle=stricter)
    assert verified.checked.mean() == pytest.approx(0.2, abs=0.05)
    assert (verified.bounded != stricter(points)).sum() < (classifier.label(points) != stricter(points)).sum()


def test_learning_from_data_alone_and_stopping_by_time(tmp_path):
    points = uniform(8000, 5)
    options = TINY | {"steps": 800, "max_seconds": 1e-3}
    classifier = bfb.train(INERT, data=(points, inert_doublet(points)), **options)
    assert f1(classifier) > 0.93
    assert (classifier.validation["sample"], classifier.validation["stopped_by"]) == ("held-out data", "max_seconds")
    classifier.save(tmp_path)
    assert np.array_equal(bfb.load(tmp_path).predict(points).entropy, classifier.predict(points).entropy)


def test_learning_towards_a_scan_and_stopping_when_labels_settle():
    seen = []

    def scan(count, rng):
        return rng.uniform([0, 0, -2, 0, 0], [3, 3, 2, 1, 1], (count, 5)) * [1, 1, 1, 0, 1]

    def oracle(points):
        seen.append(points)
        return inert_doublet(points)

    options = TINY | {"rounds": 30, "min_f1_change": 0.02, "validate": False}
    classifier = bfb.train(INERT, oracle=oracle, scan=scan, **options)
    assert (seen[-1][:, 3] == 0).mean() >= 0.5
    assert classifier.validation == {"sample": "scan", "points": 5000, "stopped_by": "min_f1_change"}
    points = scan(5000, np.random.default_rng(0))
    assert bfb.f1_score(inert_doublet(points), classifier.label(points)) > 0.95


def test_the_papers_recipe_with_its_oracle():
    options = {"width": 32, "members": 10, "rounds": 2, "steps": 400, "pool_points": 5000, "query_points": 300}
    oracle = bfb.RestartOracle(INERT, n_iter=20)
    classifier = bfb.train(INERT, recipe="paper", oracle=oracle, validation_points=1000, **options)
    assert f1(classifier) > 0.8
    assert set(classifier.network.weights) == {"output"} | {
        f"{kind}{k}" for kind in ("kernel", "mask") for k in range(5)
    }


def test_a_region_too_small_for_uniform_points():
    potential = bfb.potential("9-singlets")
    oracle = bfb.Oracle(potential)
    assert not oracle.label(uniform(2000, 45)).bounded.any()
    options = {"width": 48, "steps": 400, "pool_points": 20_000, "query_points": 5000}
    classifier = bfb.train(potential, **TINY | options)
    assert classifier.validation["sample"] == "near the bounded region"
    points = np.random.default_rng(0).uniform(-0.25, 1, (2000, 45))
    truth = oracle.label(points).bounded
    assert 0.01 < truth.mean() < 0.5
    assert bfb.f1_score(truth, classifier.label(points)) > 0.8


def test_a_potential_in_which_no_couplings_give_a_round_shape():
    text = "real: x, y\ncouplings: a, b, c\nV = a x^4 + b (y^4 - 5 x^4) + c x^3 y"
    classifier = bfb.train(bfb.Potential.from_text(text), **TINY)

    def closed_form(points):
        a, b, c = points.T
        return (b > 0) & (256 * (a - 5 * b) ** 3 * b > 27 * c**4)

    assert f1(classifier, closed_form) > 0.99


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"round": 3}, "Is it rounds"),
        ({"rounds": 0}, "rounds is 0"),
        ({"query": "best"}, "one of bald"),
        ({"learning_rate": float("nan")}, "learning_rate"),
        ({"decay": "off"}, "True or False"),
        ({"checkpoint": __file__}, "Cannot write in the folder"),
        ({"seed": -1}, "seed"),
        ({"recipe": "mine"}, "margins, labels, paper"),
        ({"oracle": inert_doublet, "recipe": "margins"}, "only Oracle gives"),
        ({"oracle": lambda points: points[:, 0]}, "True or False"),
        ({"oracle": lambda points: [True]}, "one for each"),
        ({"oracle": lambda points: points[:, 0] > 2}, "accepts no point"),
        ({"oracle": bfb.Oracle(bfb.potential("2-singlets"))}, "is for 2-singlets"),
        ({"data": (np.ones((20, 5)), np.ones(20))}, "5 of each class"),
        ({"scan": np.zeros((0, 5))}, "no points"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        bfb.train(INERT, **options)


def test_a_potential_that_is_never_bounded_is_refused():
    with pytest.warns(PotentialWarning):
        potential = bfb.Potential.from_text("real: x, y\ncouplings: a, b\nV = a x^4 + b x^2 y^2")
    with pytest.raises(InputError, match="No point"):
        bfb.train(potential)
