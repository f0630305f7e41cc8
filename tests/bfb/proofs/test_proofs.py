import pickle
from dataclasses import replace
from fractions import Fraction
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
import pytest
import sympy

from bfb.closed_forms import CLOSED_FORMS, two_doublets, uniform
from bfb.scipy_minimiser import PAPERS_POTENTIALS, points_near_the_boundary, reference_margins
from hepmargin import bfb
from hepmargin.bfb.proofs import bounded
from hepmargin.bfb.proofs.checker import Checker, Combination, SumOfSquares, Witness
from hepmargin.bfb.proofs.program import Program
from hepmargin.bfb.proofs.symmetry_blocks import invariant_blocks
from hepmargin.bfb.sampling import near_boundary
from hepmargin.errors import ModelFileError
from hepmargin.runtime.cluster import Workers
from samples import shared_file

CHOI_LAM = """
real: x, y, z, w
couplings: a, b
V = a (x^2 y^2 + y^2 z^2 + z^2 x^2 + w^4 - 4 x y z w) + b (x^2 + y^2 + z^2 + w^2)^2
"""


def checker_of(potential):
    return Checker(potential.terms, potential.n_fields, len(potential.couplings))


@pytest.mark.parametrize("name", CLOSED_FORMS)
def test_proofs_agree_with_the_closed_form(name):
    potential, closed_form = bfb.potential(name), CLOSED_FORMS[name]
    points = near_boundary(closed_form, uniform(10_000, len(potential.couplings)), 150, steps=6)
    assert np.array_equal(bfb.certify(potential, points).status, np.where(closed_form(points), "bounded", "unbounded"))


@pytest.mark.parametrize("name", PAPERS_POTENTIALS)
def test_proofs_agree_with_scipys_margins(name):
    points, margins = reference_margins(name)
    clear = abs(margins) > 1e-5
    proofs = bfb.certify(bfb.potential(name), points[clear])
    assert np.array_equal(proofs.status, np.where(margins[clear] > 0, "bounded", "unbounded"))
    for row, margin in enumerate(margins[clear]):
        if isinstance(proofs.proof(row), SumOfSquares):
            assert 0 < proofs.proof(row).bound <= margin


@pytest.mark.parametrize("name", PAPERS_POTENTIALS)
def test_every_point_near_the_boundary_is_decided(name, tmp_path):
    potential = bfb.potential(name)
    points = points_near_the_boundary(name)
    margins = bfb.Oracle(potential, seed=1).minimise(points).margin
    clear = abs(margins) > 1e-5
    proofs = bfb.certify(potential, points[clear])
    assert np.array_equal(proofs.status, np.where(margins[clear] > 0, "bounded", "unbounded"))
    if name != "2hdm":
        assert proofs.squares[3].factors  # some need the multiplier
    proofs.save(tmp_path / "proofs.xml")
    assert np.array_equal(bfb.Proofs.load(tmp_path / "proofs.xml").status, proofs.status)


@pytest.mark.parametrize("name", ["3hdm-z2z2", "precustodial"])
def test_every_point_of_the_shared_sample_is_decided(name, tmp_path):
    table = pd.read_csv(shared_file(f"bfb/near-{name}.csv"))[:1000].query("abs(margin) > 1e-5")
    proofs = bfb.certify(bfb.potential(name), table)
    assert np.array_equal(proofs.status, np.where(table.margin > 0, "bounded", "unbounded"))
    assert proofs.squares[3].factors  # some need the multiplier
    proofs.save(tmp_path / "proofs.xml")
    assert np.array_equal(bfb.Proofs.load(tmp_path / "proofs.xml").status, proofs.status)


def test_a_positive_form_that_is_no_sum_of_squares_is_undecided():
    potential, points = bfb.Potential.from_text(CHOI_LAM), [[1, 1e-3], [1, 0.5], [1, -1e-3], [1, 0]]
    assert bfb.Oracle(potential).label(points).bounded.tolist() == [True, True, False, False]
    proofs = bfb.certify(potential, points)
    assert proofs.status.tolist() == ["undecided", "bounded", "unbounded", "unbounded"]
    assert proofs.proof(0) is None
    assert bfb.certify(potential, points, multiplier=True).status[0] == "bounded"


def test_a_certificate_expands_to_the_potential_in_sympy():
    x, y = sympy.symbols("x y")
    proof = bfb.certify(bfb.potential("2-singlets"), [3, -1, 2]).proof(0)
    z = [sympy.prod(pair) for pair in combinations_with_replacement((x, y), proof.degree)]
    squares = sum(sum(int(c) * m for c, m in zip(column, z, strict=True)) ** 2 for column in proof.squares.T)
    rest = 3 * x**4 - 2 * x**2 * y**2 + 2 * y**4 - 2 * proof.bound * (x**2 + y**2) ** 2 - proof.scale * squares
    assert sum(abs(c) for c in sympy.Poly(rest, x, y).coeffs()) < 1e-6
    assert 2 * proof.bound == pytest.approx(5 / 7, abs=1e-6)


def test_flat_directions_are_proved_and_scale_does_not_matter():
    points = np.array([[1, 1, -1, 0, 0], [4, 1, -1, 0, 1], [0, 1, 1, 1, 0], [1, 1, -0.99, 0, 0]])
    for scale in (1, 2.0**-900, 2.0**900):
        proofs = bfb.certify(bfb.potential("inert-doublet"), points * scale)
        assert proofs.status[[0, 2, 3]].tolist() == ["unbounded", "unbounded", "bounded"]
        assert proofs.status[1] != "bounded"


def test_a_scan_reuses_few_certificates(tmp_path):
    grid = np.stack(np.meshgrid(np.linspace(-3, 3, 40), np.linspace(-3, 3, 40)), axis=-1).reshape(-1, 2)
    points = np.tile([2, 1.5, 1, -0.5, 0.8, 0, 0, 0, 0, 0], (len(grid), 1))
    points[:, [6, 8]] = grid
    proofs = bfb.certify(bfb.potential("2hdm"), points)
    assert np.array_equal(proofs.status == "bounded", two_doublets(points))
    assert len(proofs.squares[2].factors) < len(proofs.combinations) / 4
    assert proofs.check().all()

    row = next(iter(proofs.combinations))
    anchor = proofs.combinations[row].rows[0]
    moved = proofs.points.copy()
    moved[anchor, 0] = -1
    forged = replace(proofs, points=moved)
    assert not forged.check()[[anchor, row]].any()
    forged.save(tmp_path / "forged.xml")
    with pytest.raises(ModelFileError, match="does not hold"):
        bfb.Proofs.load(tmp_path / "forged.xml")


def test_no_proof_passes_for_a_point_on_the_other_side():
    potential = bfb.potential("2hdm")
    points = near_boundary(two_doublets, uniform(20_000, 10), 60, steps=14)
    proofs, checker = bfb.certify(potential, points), checker_of(potential)
    for row, point in enumerate(points):
        proof = proofs.proof(row)
        across = point + np.array([1, 1, 1] + [0] * 7) * (1e-3 if isinstance(proof, Witness) else -1e-3)
        assert two_doublets(across[None])[0] == isinstance(proof, Witness)
        if isinstance(proof, Witness):
            assert not checker.refutes(across, proof)
        elif isinstance(proof, SumOfSquares):
            assert not checker.bounds(across, proof)


def test_the_checker_is_exact():
    potential = bfb.potential("2-singlets")
    checker, flat = checker_of(potential), np.array([1.0, -1.0, 1.0])
    diagonal = Witness(np.array([1.0, 1.0]))
    assert checker.refutes(flat, diagonal)
    assert not checker.refutes(np.nextafter(flat, 2), diagonal)
    assert not checker.refutes(flat, Witness(np.zeros(2)))

    difference = np.array([[1], [0], [-1]])
    assert checker.bounds(flat + 2.0**-50, SumOfSquares(2, difference, 1.0, 2.0**-51))
    assert not checker.bounds(flat, SumOfSquares(2, difference, 1.0, 2.0**-51))
    assert not checker.bounds(flat, SumOfSquares(2, difference, 1.0, 0.0))
    assert not checker.bounds(np.array([-1.0, 3, -1]), SumOfSquares(2, difference, -2.0, 0.5))
    assert not checker.bounds(np.ones(3), SumOfSquares(2, difference * 2**32, 1.0, 0.5))  # its square wraps to zero

    ones = np.ones((1, 3))
    assert checker.combines(2 * ones[0], np.array([2.0]), ones, [1.0])
    assert not checker.combines(-ones[0], np.array([-1.0]), ones, [1.0])
    assert not checker.combines(flat, np.array([1.0]), ones, [1.0])


def test_an_irrational_coefficient_is_never_rounded_in_a_proofs_favour():
    potential = bfb.Potential.from_text("real: x, y\ncouplings: a, b\nV = a (x^4 + y^4) + sqrt(2) b x^2 y^2")
    below = float(np.nextafter(np.sqrt(2), 0))
    assert Fraction(below) ** 2 < 2 < Fraction(np.sqrt(2)) ** 2
    assert bfb.certify(potential, [[1, -np.sqrt(2)], [1, -below]]).status.tolist() == ["unbounded", "undecided"]


def test_a_combination_of_unproven_points_is_refused():
    proofs = bfb.certify(bfb.potential("2-singlets"), [[1, -2, 1], [2, -4, 2]])
    forged = replace(proofs, combinations={0: Combination(np.array([1]), np.array([0.5]))})
    assert forged.check().tolist() == [False, True]


def test_squares_from_a_worker_with_another_basis_still_hold(monkeypatch):
    potential = bfb.potential("2hdm")
    points = near_boundary(two_doublets, uniform(5000, 10), 20, steps=3)
    found = invariant_blocks(potential.quartic, 2)
    program = Program(potential.quartic, 2, [block[:, :, ::-1] for block in found])

    class Elsewhere(Workers):
        def map(self, function, items):
            with monkeypatch.context() as there:
                there.setattr(bounded, "_program", lambda *_: program)
                return [function(item) for item in items]

    proofs = bfb.Proofs.joined([bfb.certify(potential, points, client=one) for one in (None, Elsewhere())])
    assert np.array_equal(proofs.status == "bounded", np.tile(two_doublets(points), 2))
    assert proofs.check().all()


def test_proofs_can_be_sent_to_another_process_after_a_check():
    proofs = bfb.certify(bfb.potential("inert-doublet"), [[1, 1, -0.9, 0, 0], [1, 1, -0.9, 0, 0.2]])
    assert proofs.check().all()
    assert pickle.loads(pickle.dumps(proofs)).status.tolist() == ["bounded", "unbounded"]


def test_a_panic_in_the_solver_proves_nothing_and_stops_nothing():
    shift, factors = bounded._program(bfb.potential("2hdm"), 2).solve(np.full(10, 1e300))
    assert np.isfinite([shift, *factors]).all()
