import numpy as np
import pytest
import sympy
from sympy import I

from bfb.closed_forms import uniform
from hepmargin import bfb
from hepmargin.bfb import fields as f


def test_building_blocks_give_the_same_potential_as_text():
    h1, h2 = f.doublet("H1"), f.doublet("H2")
    l1, l2, l3, l4 = sympy.symbols("l1:5")
    l5, l6, l7 = (f.complex_coupling(f"l{k}") for k in (5, 6, 7))
    a, b, c = f.abs2(h1), f.abs2(h2), f.inner(h1, h2)
    v = (
        l1 / 2 * a**2
        + 0.5 * l2 * b**2
        + l3 * a * b
        + l4 * abs(c) ** 2
        + f.plus_hc(l5 / 2 * c**2 + (l6 * a + l7 * b) * c)
    )
    assert bfb.Potential.from_sympy(v, [h1, h2], [l1, l2, l3, l4, l5, l6, l7]) == bfb.potential("2hdm")


@pytest.mark.parametrize(
    ("block", "size"),
    [
        (f.real_singlet("s"), 1),
        (f.complex_singlet("s"), 2),
        (f.real_triplet("s"), 3),
        (f.complex_triplet("s"), 6),
        (f.multiplet("s", 4), 8),
        (f.matrix("s", 2, 3, real=True), 6),
        (f.hermitian_matrix("s", 3), 9),
    ],
)
def test_each_block_is_normalised(block, size):
    potential = bfb.Potential.from_sympy(sympy.Symbol("a") * f.abs2(block) ** 2, [block], ["a"])
    assert np.allclose(potential(uniform(10, size), [1]), 1)


def test_a_multiplets_generators_obey_su2():
    t1, t2, t3 = f.generators(4)
    assert sympy.simplify(t1 * t2 - t2 * t1 - I * t3).is_zero_matrix
    assert sympy.simplify(t1**2 + t2**2 + t3**2) == sympy.Rational(15, 4) * sympy.eye(4)
