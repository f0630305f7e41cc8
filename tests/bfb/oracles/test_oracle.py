from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from bfb.closed_forms import CLOSED_FORMS, inert_doublet, three_singlets, two_doublets, uniform
from bfb.scipy_minimiser import PAPERS_POTENTIALS, POTENTIALS, reference_margins
from hepmargin import bfb
from hepmargin.bfb.sampling import near_boundary
from hepmargin.errors import InputError, ModelFileError
from samples import shared_file


@cache
def oracle_of(name):
    return bfb.Oracle(bfb.potential(name))


def assert_witnesses(potential, points, labels):
    rejected = ~labels.bounded
    assert np.isnan(labels.witness[labels.bounded]).all()
    assert np.allclose(np.linalg.norm(labels.witness[rejected], axis=1), 1, atol=1e-6)
    assert (potential(labels.witness[rejected], points[rejected]) <= 1e-14 * abs(points[rejected]).max(axis=1)).all()


@pytest.mark.parametrize("name", CLOSED_FORMS)
def test_labels_equal_the_closed_form_on_uniform_points_and_near_the_boundary(name):
    oracle, closed_form = oracle_of(name), CLOSED_FORMS[name]
    points = uniform(100_000, len(oracle.potential.couplings))
    points = np.concatenate([points, near_boundary(closed_form, points, 10_000)])
    labels = oracle.label(points)
    assert_witnesses(oracle.potential, points, labels)
    wrong = labels.bounded != closed_form(points)
    assert not labels.bounded[wrong].any()
    assert (abs(oracle.minimise(points[wrong]).margin) < 1e-5).all()


@pytest.mark.parametrize("name", PAPERS_POTENTIALS)
def test_margins_equal_scipys(name):
    points, margins = reference_margins(name)
    minimum = oracle_of(name).minimise(points)
    assert np.allclose(minimum.margin, margins, atol=1e-6, rtol=0)
    values = [POTENTIALS[name](field[None], point)[0] for field, point in zip(minimum.field, points, strict=True)]
    assert np.allclose(values, minimum.margin, atol=1e-12, rtol=0)
    clear = abs(margins) > 1e-5
    assert np.array_equal(oracle_of(name).label(points[clear]).bounded, margins[clear] > 0)


@pytest.mark.parametrize("name", PAPERS_POTENTIALS)
def test_margins_equal_those_of_the_shared_sample(name):
    table, oracle = pd.read_csv(shared_file(f"bfb/near-{name}.csv")), oracle_of(name)
    minimum, clear = oracle.minimise(table), abs(table.margin) > 1e-5
    assert np.allclose(minimum.margin, table.margin, atol=1e-5, rtol=0)
    assert np.allclose(oracle.potential(minimum.field, table), minimum.margin, atol=1e-7, rtol=0)
    assert np.array_equal(oracle.label(table).bounded[clear], table.margin[clear] > 0)


def test_the_margin_of_two_singlets_is_the_lowest_value_of_a_parabola():
    points = uniform(2000, 3)
    a, b, c = points.T
    s = np.linspace(0, 1, 4001)[:, None]
    expected = (a * s**2 + 2 * b * s * (1 - s) + c * (1 - s) ** 2).min(axis=0)
    assert np.allclose(oracle_of("2-singlets").minimise(7 * points).margin, expected, atol=1e-7, rtol=0)


@pytest.mark.parametrize("name", ["inert-doublet", "3-singlets"])
def test_couplings_of_very_different_sizes(name):
    """Rescaling the fields changes the couplings by up to sixteen decades, and no label."""
    rng, closed_form = np.random.default_rng(1), CLOSED_FORMS[name]
    points = near_boundary(closed_form, uniform(5000, 5 if closed_form is inert_doublet else 6), 1000, steps=5)
    x, y, z = 10 ** rng.uniform(-8, 0, (3, len(points)))
    scales = (
        [x * x, x * y, x * z, y * y, y * z, z * z] if closed_form is three_singlets else [x * x, y * y] + [x * y] * 3
    )
    scaled = points * np.transpose(scales)
    labels = oracle_of(name).label(scaled)
    assert np.array_equal(labels.bounded, closed_form(points))
    assert np.array_equal(oracle_of(name).minimise(scaled).margin > 0, labels.bounded)
    assert_witnesses(bfb.potential(name), scaled, labels)


def test_whole_number_couplings_with_their_zeros_flat_directions_and_extra_symmetry():
    points = np.stack(np.meshgrid([0, 1, 4], [0, 1, 4], *[np.arange(-4, 5)] * 3), axis=-1).reshape(-1, 5).astype(float)
    points = points[points.any(axis=1)]
    general = np.pad(points, [(0, 0), (0, 5)])
    for name, given in (("inert-doublet", points), ("2hdm", general)):
        labels = oracle_of(name).label(given)
        assert np.array_equal(labels.bounded, inert_doublet(points))
        assert np.array_equal(oracle_of(name).minimise(given).margin > 0, labels.bounded)
        assert_witnesses(bfb.potential(name), given, labels)


def test_a_flat_direction_that_rises_only_at_fourth_order():
    """With H3 = 0 and H2 along H1, V = (|H1|² − |H2|²)² for the right phase."""
    point = [1, 1, 1, -1, 0, 0, 0, 1, 1, 0, 1, 0, 1, 0, -1]
    assert not oracle_of("3hdm-z2z2").label(point).bounded[0]
    points = np.random.default_rng(0).choice([-1, 0, 0, 1, 1, 2], (5000, 10))
    margins = oracle_of("precustodial").minimise(points[points.any(axis=1)]).margin
    assert not ((margins > 0) & (margins < 1e-6)).any()


def test_a_margin_of_1e_10_has_the_right_sign():
    points = [[2, 3, -(6**0.5) + shift, 0.5, 0.2] for shift in (1e-9, 0, -1e-9)]
    assert oracle_of("inert-doublet").label(points).bounded.tolist() == [True, False, False]


def test_a_result_does_not_depend_on_the_batch_the_scale_or_the_bank():
    points = near_boundary(two_doublets, uniform(20_000, 10), 3000, steps=20)
    oracle, fresh = oracle_of("2hdm"), bfb.Oracle(bfb.potential("2hdm"))
    labels, margins = oracle.label(points).bounded, oracle.minimise(points).margin
    assert np.array_equal(fresh.minimise(points[:900:-7]).margin, margins[:900:-7])
    assert [fresh.label(point).bounded[0] for point in points[:30]] == labels[:30].tolist()
    for scale in (1e-300, 1e300):
        assert np.array_equal(fresh.label(points * scale).bounded, labels)


def test_the_general_3hdm_contains_weinbergs():
    special, general = oracle_of("3hdm-z2z2"), oracle_of("3hdm")
    assert len(general.potential.couplings) == 45
    points = near_boundary(lambda x: special.label(x).bounded, uniform(5000, 15), 300, steps=6)
    names = (
        "l1111 l2222 l3333 l1122 l1133 l2233 l1221 l1331 l2332 re_l1212 im_l1212 re_l1313 im_l1313 re_l2323 im_l2323"
    )
    table = dict.fromkeys(general.potential.couplings, 0.0)
    table |= dict(zip(names.split(), (points * ([1] * 9 + [0.5] * 6)).T, strict=True))
    assert np.array_equal(general.label(table).bounded, special.label(points).bounded)


def test_the_bank_grows_and_is_saved(tmp_path):
    oracle = bfb.Oracle(bfb.potential("2hdm"), seed=3)
    points, before = near_boundary(two_doublets, uniform(20_000, 10), 2000), len(oracle.bank)
    labels = oracle.label(points)
    assert len(oracle.bank) > before
    oracle.save(tmp_path / "bank.xml")
    loaded = bfb.Oracle.load(tmp_path / "bank.xml")
    assert np.array_equal(loaded.bank.fields, oracle.bank.fields)
    assert (loaded.potential, loaded.seed) == (oracle.potential, 3)
    assert np.array_equal(loaded.label(points).bounded, labels.bounded)
    with pytest.raises(ModelFileError, match="not a classifier file"):
        bfb.load(tmp_path / "bank.xml")


def test_tables_are_matched_by_name():
    oracle, points = oracle_of("inert-doublet"), uniform(200, 5)
    columns = {"id": np.arange(200)} | {f"L{k + 1}": points[:, k] for k in (4, 2, 0, 1, 3)}
    frame = pd.DataFrame(columns)
    for table in (columns, frame, frame.to_records(), pa.table(columns), points.tolist(), pd.DataFrame(points)):
        assert np.array_equal(oracle.label(table).bounded, inert_doublet(points))
    assert oracle.label(frame.iloc[3]).bounded.tolist() == inert_doublet(points[3:4]).tolist()
    assert oracle.label(np.empty((0, 5))).witness.shape == (0, 8)


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ([[1, 1, 1, 1, 1], [1, 1, np.nan, 1, 1]], "Row 1 has l3 = nan"),
        (np.vstack([np.ones((70_000, 5)), [1, -np.inf, 1, 1, 1]]), "Row 70000 has l2 = -inf"),
        ([[1, 1, 1, 1, 1], [0, 0, 0, 0, 0]], "Row 1 has all couplings zero"),
        (np.ones((3, 4)), "5 columns: l1, l2"),
        (np.ones((3, 5)) * 1j, "complex"),
        (np.ma.masked_equal([[1, 2, 3, 4, 5]], 4), "Row 0 has l4 = nan"),
        ({"l1": [1], "l2": [1], "lam3": [1], "l4": [1], "l5": [1]}, "l3 is missing. Is it 'lam3'"),
        ({"l1": [1], "l2": [1, 2], "l3": [1], "l4": [1], "l5": [1]}, "column l2 has shape"),
        ({"l1": [1], "l2": ["x"], "l3": [1], "l4": [1], "l5": [1]}, "column l2 must hold numbers"),
        (None, "5 columns"),
    ],
)
def test_bad_points_are_named(points, message):
    for method in (oracle_of("inert-doublet").label, oracle_of("inert-doublet").minimise):
        with pytest.raises(InputError, match=message):
            method(points)


def test_the_papers_oracle_errs_only_towards_bounded_and_less_with_more_restarts():
    potential = bfb.potential("2hdm")
    points = near_boundary(two_doublets, uniform(20_000, 10), 250, steps=3)
    truth = two_doublets(points)
    few, many = (bfb.RestartOracle(potential, n_iter=n).label(points) for n in (1, 100))
    assert few.bounded[truth].all()
    assert few.bounded.sum() > truth.sum()
    assert np.array_equal(many.bounded, truth)
    assert_witnesses(potential, points, many)


def test_calibration_returns_the_restarts_after_which_labels_stay_the_same():
    points = np.array([[20.0], [170.0], [420.0], [1000.0]])
    assert bfb.calibrate_restarts(lambda n: lambda x: x[:, 0] > n, points) == 450
    with pytest.raises(InputError, match="did not settle"):
        bfb.calibrate_restarts(lambda n: lambda x: x[:, 0] > n, points, limit=500)

    potential = bfb.potential("2hdm")
    points = near_boundary(two_doublets, uniform(20_000, 10), 1000)
    restarts = bfb.calibrate_restarts(lambda n: bfb.Oracle(potential, restarts=n), points, start=1, step=3, repeats=2)
    assert np.array_equal(bfb.Oracle(potential, restarts=restarts).label(points).bounded, two_doublets(points))
