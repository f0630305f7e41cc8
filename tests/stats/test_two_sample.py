import itertools

import numpy as np
import pytest
import scipy.stats

from hepmargin import stats
from hepmargin.errors import InputError

UNBINNED = pytest.mark.parametrize("test", [stats.ks_test, stats.tail_test])


@pytest.mark.parametrize(
    ("m", "n", "shift"), [(1, 1, 0), (5, 9, 1), (300, 300, 0), (70, 4000, 0.2), (900, 1100, 1), (30000, 20000, 0.02)]
)
def test_unweighted_ks_equals_scipys(m, n, shift):
    rng = np.random.default_rng(m)
    a, b = rng.normal(size=m), rng.normal(shift, size=n)
    expected = scipy.stats.ks_2samp(a, b)
    for found in stats.ks_test(a, b), stats.ks_test(a, b, np.full(m, 0.3), np.full(n, 7.0)):
        assert found.statistic == pytest.approx(expected.statistic, abs=1e-11)
        assert found.pvalue == pytest.approx(expected.pvalue, rel=1e-8 if m <= 10000 else 2e-3, abs=0)


def test_ks_with_ties_counts_every_arrangement():
    pooled = np.array([0, 0, 1, 1, 2, 1, 2, 2, 3, 3, 0])

    def gap(first):
        a, b = pooled[list(first)], np.delete(pooled, first)
        return max(abs(np.mean(a <= cut) - np.mean(b <= cut)) for cut in range(4))

    gaps = np.array([gap(first) for first in itertools.combinations(range(11), 5)])
    assert stats.ks_test(pooled[:5], pooled[5:]) == pytest.approx((gaps[0], np.mean(gaps >= gaps[0] - 1e-12)))


def test_weighted_ks_statistic_is_that_of_repeated_events():
    rng = np.random.default_rng(0)
    a, b, wa, wb = rng.normal(size=80), rng.normal(size=60), rng.integers(0, 5, 80), rng.integers(1, 4, 60)
    expected = scipy.stats.ks_2samp(np.repeat(a, wa), np.repeat(b, wb)).statistic
    assert stats.ks_test(a, b, wa, wb).statistic == pytest.approx(expected)


@pytest.mark.parametrize(("n", "shift"), [(2000, 0.08), (2000, 0.2), (100_000, 0.012)])
def test_nearly_equal_weights_give_nearly_the_unweighted_p_value(n, shift):
    rng = np.random.default_rng(1)
    a, b = rng.normal(size=n), rng.normal(shift, size=n)
    found = stats.ks_test(a, b, rng.normal(1, 1e-6, n), rng.normal(1, 1e-6, n)).pvalue
    assert np.log(found) == pytest.approx(np.log(scipy.stats.ks_2samp(a, b).pvalue), rel=0.3, abs=0.2)


@UNBINNED
def test_the_scale_of_weights_and_of_values_is_irrelevant(test):
    rng = np.random.default_rng(2)
    a, b, wa, wb = rng.normal(size=300), rng.normal(size=200), rng.lognormal(size=300), rng.lognormal(size=200)
    assert test(np.exp(a), np.exp(b), 1e6 * wa, 1e-9 * wb) == pytest.approx(test(a, b, wa, wb))


@UNBINNED
def test_degenerate_samples(test):
    assert test([1, 1, 1], [1, 1], [1, 2, 3]) == pytest.approx((0, 1), abs=1e-6)
    assert test([1], [2]).pvalue == 1
    assert test(np.arange(200), np.arange(200) + 500, np.arange(200) + 1).pvalue < 1e-10


@pytest.mark.parametrize("side", [1, -1])
def test_tail_test_catches_an_excess_in_the_outer_percent_that_ks_misses(side):
    rng = np.random.default_rng(3)
    found = []
    for _ in range(40):
        a, b = rng.normal(size=5000), rng.normal(size=5000)
        b[:50] = side * scipy.stats.norm.isf(0.01 * rng.random(50))
        found.append([stats.ks_test(a, b).pvalue < 0.05, stats.tail_test(a, b).pvalue < 0.05])
    ks, tail = np.mean(found, axis=0)
    print(f"KS catches {ks:.0%}, the tail test {tail:.0%}")
    assert ks <= 0.2
    assert tail >= 0.75


@pytest.mark.parametrize("classes", [2, 3, 5])
def test_unweighted_count_tests_equal_scipys(classes):
    train, test = np.random.default_rng(classes).poisson([[[30]], [[12]]], (2, classes, classes))
    rows = [scipy.stats.chi2_contingency([a, b], correction=False) for a, b in zip(train, test, strict=True)]
    chi2 = sum(row.statistic for row in rows)
    assert stats.confusion_test(train, test) == pytest.approx((chi2, scipy.stats.chi2.sf(chi2, classes**2 - classes)))
    assert stats.histogram_test([0, *train[0]], [0, *test[0]]) == pytest.approx((rows[0].statistic, rows[0].pvalue))


def test_counts_hold_weights_and_their_squares():
    matrix = stats.confusion_matrix(["b", "s", "s", "s"], ["b", "b", "s", "s"], [1, 2, 3, 4])
    assert matrix.sumw.tolist() == [[1, 0], [2, 7]]
    assert matrix.sumw2.tolist() == [[1, 0], [4, 25]]
    assert stats.histogram([-5, 0.5, 1, 9], [0, 1, 2], [1, 2, 3, 4]).sumw.tolist() == [3, 7]


def test_weighted_count_tests_see_a_difference():
    rng = np.random.default_rng(4)
    a, b = (stats.histogram(rng.normal(mean, size=3000), np.arange(-5, 6), rng.random(3000)) for mean in (0, 0.3))
    assert stats.histogram_test(a, b).pvalue < 1e-6


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: stats.ks_test([], [1]), "empty"),
        (lambda: stats.tail_test([1], [np.nan]), "NaN"),
        (lambda: stats.ks_test([1, 2], [1], [0, 0]), "first sample sum to 0"),
        (lambda: stats.confusion_test([[1, 2, 3], [4, 5, 6]], [[1, 2, 3], [4, 5, 6]]), "square"),
        (lambda: stats.histogram_test([1, 2], [1, 2, 3]), "same bins"),
        (lambda: stats.histogram_test([1.5, 2], [1, 2]), "squared weights"),
        (lambda: stats.histogram_test([0, 0], [1, 2]), "empty"),
        (lambda: stats.histogram([1], [2, 1]), "rising"),
        (lambda: stats.generalisation_test([0, 1], [0, 1], [0, 1], [0, 1], confidence=95), "confidence"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize(
    "classes",
    [np.int8([-128, 0, 127]), np.uint64([2**64 - 9, 2**64 - 3, 2**64 - 1]), [-(2**40), 5, 2**40], ["a", "b", "c"]],
)
def test_classes_may_have_any_labels(classes):
    y, predicted = np.random.default_rng(0).choice(classes, size=(2, 200))
    expected = [[np.sum((y == row) & (predicted == column)) for column in classes] for row in classes]
    np.testing.assert_array_equal(stats.confusion_matrix(y, predicted).values(), expected)
    np.testing.assert_array_equal(stats.columns.encode_labels(y)[0], classes)
