"""When there is no difference, a test at the 5% level must reject 5% of the time."""

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from hepmargin import stats

TRIALS = 1000


def histogram_test(a, b, wa, wb):
    edges = np.quantile(np.r_[a, b], np.linspace(0, 1, 11))
    return stats.histogram_test(stats.histogram(a, edges, wa), stats.histogram(b, edges, wb))


def rejection_rate(trial):
    rng = np.random.default_rng(0)
    rate = np.mean([trial(rng).pvalue < 0.05 for _ in range(TRIALS)])
    print(f"rejected {rate:.1%}")
    return rate


@pytest.fixture(scope="module", params=["unweighted", "weighted"])
def halves(request, higgs):
    """Draws two disjoint samples of H→ττ events. Their weights are strongly correlated with the score."""
    score = LinearDiscriminantAnalysis().fit(higgs.all, higgs.y).decision_function(higgs.all)

    def draw(rng, among=None, size=600):
        chosen = rng.choice(len(score) if among is None else np.flatnonzero(among), (2, size), replace=False)
        return [(higgs.y[i], score[i], higgs.w[i] if request.param == "weighted" else None) for i in chosen]

    return draw


@pytest.mark.parametrize("test", [stats.ks_test, stats.tail_test, histogram_test])
@pytest.mark.parametrize("signal", [False, True], ids=["background", "signal"])
def test_shape_tests_on_higgs_events(higgs, halves, test, signal):
    def trial(rng):
        (_, a, wa), (_, b, wb) = halves(rng, higgs.y == signal)
        return test(a, b, wa, wb)

    assert 0.03 <= rejection_rate(trial) <= 0.07


def test_confusion_test_on_higgs_events(halves):
    def trial(rng):
        return stats.confusion_test(*(stats.confusion_matrix(y, score > 0, w) for y, score, w in halves(rng)))

    assert 0.03 <= rejection_rate(trial) <= 0.07


def test_comparison_of_equally_good_classifiers(halves):
    def trial(rng):
        y, score, w = halves(rng, size=1500)[0]
        return stats.compare_classifiers(y, *(score + rng.normal(size=(2, len(y)))), w)

    assert 0.03 <= rejection_rate(trial) <= 0.07


@pytest.mark.parametrize("test", [stats.ks_test, stats.tail_test])
@pytest.mark.parametrize(
    "weights",
    [lambda rng, n: rng.lognormal(0, 2, n), lambda rng, n: np.where(rng.random(n) < 0.2, -1, 1)],
    ids=["wild", "negative"],
)
def test_unbinned_tests_with_hard_weights_and_unequal_sizes(test, weights):
    def trial(rng):
        return test(rng.normal(size=500), rng.normal(size=200), weights(rng, 500), weights(rng, 200))

    assert 0.03 <= rejection_rate(trial) <= 0.07


@pytest.mark.parametrize("kind", ["wild", "negative", "importance"])
def test_the_tail_test_of_simulation_against_data(kind):
    """Only the simulation is weighted. With importance weights it is drawn from N(1, 1.2²) and weighted to N(0, 1)."""

    def trial(rng):
        normal = rng.normal(size=1000)
        values, weights = {
            "wild": (normal, rng.lognormal(0, 2, 1000)),
            "negative": (normal, np.where(rng.random(1000) < 0.2, -1, 1)),
            "importance": (1 + 1.2 * normal, np.exp((normal**2 - (1 + 1.2 * normal) ** 2) / 2)),
        }[kind]
        return stats.tail_test(values, rng.normal(size=1500), weights)

    assert 0.03 <= rejection_rate(trial) <= 0.07
