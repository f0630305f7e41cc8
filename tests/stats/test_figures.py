import math

import numpy as np
import pytest
from sklearn import metrics

from hepmargin import stats
from hepmargin.errors import InputError


def sample(seed, n=400, shift=1.0):
    rng = np.random.default_rng(seed)
    y = rng.random(n) < 0.4
    return y, rng.normal(size=n) + shift * y, rng.lognormal(size=n)


@pytest.mark.parametrize("seed", range(5))
def test_auc_and_curve_equal_scikit_learns_with_ties_and_weights(seed):
    y, score, w = sample(seed)
    score = score.round(1)
    assert stats.roc_auc(y, score, w) == pytest.approx(metrics.roc_auc_score(y, score, sample_weight=w), abs=1e-13)
    background, signal, cuts = metrics.roc_curve(y, score, sample_weight=w, drop_intermediate=False)
    np.testing.assert_allclose(stats.roc_curve(y, score, w), [cuts, signal, background], atol=1e-13)


def test_auc_with_negative_weights_is_the_sum_over_pairs():
    y, score, w = sample(0)
    score, w = score.round(1), np.where(np.arange(len(w)) % 7, w, -w)
    wins = (np.sign(score[y][:, None] - score[~y]) + 1) / 2
    assert stats.roc_auc(y, score, w) == pytest.approx(w[y] @ wins @ w[~y] / w[y].sum() / w[~y].sum())


def test_unweighted_auc_error_is_delongs():
    y, score, _ = sample(1)
    score = score.round(1)
    wins = (np.sign(score[y][:, None] - score[~y]) + 1) / 2
    variance = wins.mean(1).var(ddof=1) / y.sum() + wins.mean(0).var(ddof=1) / (~y).sum()
    assert stats.roc_auc(y, score).error == pytest.approx(math.sqrt(variance))


@pytest.mark.parametrize("name", ["AUC", "Efficiency@0.9", "RMSE"])
def test_errors_match_the_spread_over_samples(name):
    found = [stats.figure_of_merit(name, *sample(seed, 2000)) for seed in range(300)]
    assert np.mean([one.error for one in found]) == pytest.approx(np.std(found), rel=0.15)


def test_constant_scores_and_any_labels():
    assert stats.roc_auc([0, 1, 1], [2, 2, 2]) == 0.5
    assert stats.roc_auc([-1, 1], [0.0, -0.0]) == 0.5
    assert stats.roc_auc(["b", "s", "b"], [-np.inf, np.inf, 1]) == 1


def test_closed_forms():
    assert stats.ams(200, 3000) == pytest.approx(math.sqrt(2 * (3210 * math.log(1 + 200 / 3010) - 200)))
    assert stats.ams(1, 1e16, 0) == pytest.approx(1e-8)
    assert stats.ams([0, 5], 0).tolist() == [0, stats.ams(5, 10, 0)]
    assert stats.effective_size([1, 1, 2]) == pytest.approx(16 / 6)
    assert stats.figure_of_merit("rmse", [0, 0], [1, 3], [3, 1]) == pytest.approx(math.sqrt(3))
    y, score, _ = sample(0, 200_000)
    assert stats.figure_of_merit("Efficiency@0.841345", y, score) == pytest.approx(0.5, abs=0.01)


def test_best_cut_equals_a_scan():
    y, score, w = sample(2, shift=2)
    scan = [
        (s := w[y & (score >= cut)].sum()) / math.sqrt(s + w[~y & (score >= cut)].sum())
        for cut in score
        if stats.effective_size(w[~y & (score >= cut)]) >= 10
    ]
    assert stats.figure_of_merit("Significance", y, score, w) == pytest.approx(max(scan))


def test_a_cut_chosen_out_of_fold_gains_nothing_from_noise():
    fitted, honest = [], []
    for seed in range(100):
        y, score, w = sample(seed, 600, shift=0)
        w = np.where(y, w / 20, w)
        uncut = stats.ams(w[y].sum(), w[~y].sum())
        fitted.append(stats.figure_of_merit("AMS", y, score, w) / uncut)
        honest.append(stats.out_of_fold_cut(y, score, np.arange(600) % 5, w).significance / uncut)
    assert np.mean(honest) < 1 < np.mean(fitted)


def test_expected_significance_of_two_bins():
    y = np.repeat([1, 0, 1, 0], [60, 100, 40, 900])
    score = np.repeat([1, 0], [160, 940])
    q = sum(2 * ((s + b) * math.log(1 + s / b) - s) for s, b in [(60, 100), (40, 900)])
    assert stats.expected_significance(y, score) == pytest.approx(math.sqrt(q))


def test_comparison_finds_the_better_classifier():
    y, score, w = sample(3, 5000, shift=1.5)
    found = stats.compare_classifiers(y, score, score + np.random.default_rng(0).normal(size=5000), w)
    assert found.difference > 0
    assert found.pvalue < 1e-3
    assert stats.compare_classifiers(y, score, np.exp(score), w).pvalue == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([], []), "empty"),
        (([1, 1], [0, 1]), "1 value"),
        (([0, 1, 2], [0, 1, 2]), "3 value"),
        (([0, 1], [0]), "1 scores for 2 events"),
        (([0, 1], [0, np.nan]), "NaN"),
        (([0, 1], ["a", "b"]), "not an array of numbers"),
        (([0, 1], [[0, 1], [1, 0]]), "shape"),
        (([0, 1], [0, 1], [1, -1]), "signal sum to -1"),
        (([0, 1], [0, 1], [1, np.inf]), "finite"),
        (([0, 1], [0, 1], []), "weights are empty"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        stats.roc_auc(*arguments)


def test_bad_figures_are_named():
    with pytest.raises(InputError, match=r"'Efficiency@99' is unknown"):
        stats.figure_of_merit("Efficiency@99", [0, 1], [0, 1])
    with pytest.raises(InputError, match="s = -1"):
        stats.ams(-1, 5)


def test_masked_values_are_not_taken_for_what_lies_under_the_mask():
    plain, masked = [0.0, 1, 1, 1], np.ma.masked_equal([0.0, 1, 1, 2], 2)
    for columns in (masked, plain, None), (plain, masked, None), (plain, plain, masked + 1):
        with pytest.raises(InputError, match=r"(?i)nan"):
            stats.roc_auc(*columns)
