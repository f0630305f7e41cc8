import jax.numpy as jnp
import numpy as np
import pytest
import sympy
from sympy import I, cos, exp

from bfb.closed_forms import two_doublets, uniform
from hepmargin import bfb
from hepmargin.bfb import fields as f
from hepmargin.errors import InputError, PotentialWarning

TWO_SINGLETS = "real: x, y\ncouplings: a, b, c\n"
TWO_DOUBLETS = bfb.potential("2hdm").couplings


def two_doublet_value(h1, h2, lam):
    a, b, c = (abs(h1) ** 2).sum(), (abs(h2) ** 2).sum(), (h1.conj() * h2).sum()
    l5, l6, l7 = lam[4::2] + 1j * lam[5::2]
    real = lam[0] / 2 * a**2 + lam[1] / 2 * b**2 + lam[2] * a * b + lam[3] * abs(c) ** 2
    return real + 2 * (l5 / 2 * c**2 + l6 * a * c + l7 * b * c).real


def assert_is_2hdm(potential):
    points = uniform(20_000, 10)
    assert np.array_equal(bfb.Oracle(potential).label(points).bounded, two_doublets(points))


def test_the_catalogues_2hdm_has_the_papers_values():
    for phi, lam in zip(uniform(20, 8), uniform(20, 10), strict=True):
        z = phi[::2] + 1j * phi[1::2]
        assert bfb.potential("2HDM")(phi, lam) == pytest.approx(two_doublet_value(z[:2], z[2:], lam), abs=1e-14)


def test_a_jax_function_gives_the_same_terms():
    def value(phi, lam):
        z = phi[::2] + 1j * phi[1::2]
        return two_doublet_value(z[:2], z[2:], lam)

    assert bfb.Potential.from_function(value, 8, TWO_DOUBLETS).terms == bfb.potential("2hdm").terms


def test_polar_fields():
    def with_phase(phi, lam):
        return two_doublet_value(jnp.array([0, phi[0]]), jnp.array([phi[1], phi[2] * jnp.exp(1j * phi[3])]), lam)

    assert_is_2hdm(bfb.Potential.from_function(with_phase, 4, TWO_DOUBLETS, polar=[(2, 3)]))

    def on_sphere(angles, lam):
        s, c = jnp.sin(angles), jnp.cos(angles)
        return with_phase([c[0], s[0] * c[1], s[0] * s[1], angles[2]], lam)

    assert_is_2hdm(bfb.Potential.from_function(on_sphere, 4, TWO_DOUBLETS, polar=True))

    h, r, theta, a, b, c = sympy.symbols("h r theta a b c")
    x, y = sympy.symbols("x y")
    cartesian = bfb.Potential.from_sympy(
        a * h**4 + b * (x**2 + y**2) ** 2 + c * h**2 * (x**2 - y**2), [h, x, y], [a, b, c]
    )
    for mixed in (cos(2 * theta), (exp(2 * I * theta) + exp(-2 * I * theta)) / 2, 2 * cos(theta) ** 2 - 1):
        polar = bfb.Potential.from_sympy(a * h**4 + b * r**4 + c * h**2 * r**2 * mixed, [h, r, theta], [a, b, c])
        assert polar.terms == cartesian.terms
    with pytest.raises(InputError, match="phase theta has no modulus"):
        bfb.Potential.from_sympy(a * h**4 + b * r**4 * cos(theta), [h, r, theta], [a, b])


def test_a_hermitian_matrix_has_the_known_condition():
    """For N×N, Tr M⁴ / (Tr M²)² runs from 1/N to 1."""
    potential = bfb.Potential.from_text("hermitian matrix 3: M\ncouplings: a, b\nV = a (Tr(M^2))^2 + b Tr(M^4)")
    a, b = (points := uniform(500, 2)).T
    assert np.allclose(bfb.Oracle(potential).minimise(points).margin, np.minimum(a + b, a + b / 3), atol=1e-7)


def test_faults_in_sympy_and_in_functions_are_named():
    x, y, a, b, m = sympy.symbols("x y a b m", real=True)
    for term, message in [
        (b**2 * y**4, r"b\*\*2\*y\*\*4 is not linear"),
        (I * b * y**4, "is not real"),
        (b * y**5 / x, "not a polynomial"),
        (b * abs(y) * x**3, "not a polynomial"),
        (m * b * y**4, "contains m"),
    ]:
        with pytest.raises(InputError, match=message):
            bfb.Potential.from_sympy(a * x**4 + term, [x, y], [a, b])
    for function, message in [
        (lambda p, c: c[1] * p[1] ** 6, "term of b is not a quartic"),
        (lambda p, c: c[1] * abs(p[1]) * p[0] ** 3, "term of b is not a quartic"),
        (lambda p, c: c[1] ** 2 * p[1] ** 4, "not linear in b"),
        (lambda p, c: c[0] * c[1] * p[1] ** 4, "b multiplies another"),
        (lambda p, c: 1j * c[1] * p[1] ** 4, "not real"),
        (lambda p, c: p[1] ** 4, "no coupling"),
        (lambda p, c: -1e-7 * p.prod() ** 2, "no coupling"),
        (lambda p, c: c[1] * p[1] ** 4 - p[1] ** 6 / 1e19**2, "no coupling"),
        (lambda p, c: c[1] * p[1] ** 6 / 1e4**2, "term of b is not a quartic"),
        (lambda p, c: c[1] * (p[1] ** 4 + jnp.sin(p[1])), "term of b is not a quartic"),
        (lambda p, c: 1e-7 * c[1] ** 2 * p[1] ** 4, "not linear in b"),
        (lambda p, c: np.sin(p[1]), "jax.numpy"),
        (lambda p, c: c[1] * p**4, "one number"),
        (lambda p, c: c[1] * p[2] ** 4, "beyond"),
        (lambda p, c: c[2] * p[1] ** 4, "beyond"),
    ]:
        with pytest.raises(InputError, match=message):
            bfb.Potential.from_function(lambda p, c, term=function: c[0] * p[0] ** 4 + term(p, c), 2, ["a", "b"])


def test_symbols_that_were_meant_as_complex_are_not_quietly_taken_as_real():
    h, s, a, b = sympy.symbols("h s a b")
    with pytest.warns(PotentialWarning, match="h, s are taken as real"):
        bfb.Potential.from_sympy(a * abs(h) ** 4 + b * abs(s) ** 4, [h, s], [a, b])
    assert bfb.Potential.from_sympy(a * abs(h + I * s) ** 4, [h, s], [a])([3, 4], [1]) == 625
    k, z = sympy.Symbol("k", complex=True), f.complex_singlet("z")
    with pytest.raises(InputError, match="symbol k is complex"):
        bfb.Potential.from_sympy(a * abs(z) ** 4 + f.plus_hc(k * z**4), [z], [a, k])
    with pytest.raises(InputError, match="couplings are a set"):
        bfb.Potential.from_sympy(a * h**4 + b * s**4, [h, s], {a, b})
    with pytest.raises(InputError, match="complex numbers"):
        bfb.potential("2-singlets")([1j, 1], [1, 1, 1])


@pytest.mark.parametrize(("mass", "kind", "digits"), [(1e6, "float64", 12), (1e16, "float64", 12), (125, "float32", 5)])
def test_masses_cost_a_functions_coefficients_no_digits(mass, kind, digits):
    def value(phi, lam):
        x, y = phi.astype(kind)
        return lam[0] * x**4 + lam[1] * y**4 * np.pi + lam[2] * mass * x * y**2 - mass**2 * y**2

    with pytest.warns(PotentialWarning, match="set aside|l3 are redundant"):
        first, second = bfb.Potential.from_function(value, 2, 3).terms
    assert (first.value, second.monomial) == (1, (1, 1, 1, 1))
    assert second.value == pytest.approx(np.pi, rel=10**-digits)


def test_a_large_term_does_not_pass_a_small_one_off_as_symmetric():
    text = "real: x, y, z\ncouplings: a, b\nV = a (1e12 x^4 + y^4 + z^4) + b (1e12 x^4 - y^2 z^2)"
    oracle = bfb.Oracle(bfb.Potential.from_text(text, review=False))
    assert oracle.label([[1, 1.9], [1, 2.1]]).bounded.tolist() == [True, False]


def test_lower_degrees_are_set_aside_with_a_message():
    quartic = bfb.Potential.from_text(TWO_SINGLETS + "V = a x^4 + b y^4 + c x^2 y^2")
    with pytest.warns(PotentialWarning, match=r"set aside: m\^2 x\^2, a y\^3"):
        assert (
            bfb.Potential.from_text(TWO_SINGLETS + "masses: m\nV = m^2 x^2 + a y^3 + a x^4 + b y^4 + c x^2 y^2")
            == quartic
        )
    with pytest.warns(PotentialWarning, match="set aside"):
        probed = bfb.Potential.from_function(
            lambda p, c: 1 - 125**2 * p[0] ** 2 + c[0] * p[0] ** 4 + c[1] * p[1] ** 4 + c[2] * p.prod() ** 2, 2, "a b c"
        )
    assert probed.terms == quartic.terms


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("a x^4 + b y^4 + c (x^4 - y^4)", "a, b, c are redundant"),
        ("a x^4 + b y^4", "c are redundant"),
        ("a x^4 + b x^2 y^2 + c x^3 y", "No point is bounded"),
        ("a (x^4 - y^4) + b x^2 y^2 + c x^3 y", "No point is bounded"),
    ],
)
def test_doubtful_potentials_get_a_warning(formula, message):
    with pytest.warns(PotentialWarning, match=message):
        bfb.Potential.from_text(f"{TWO_SINGLETS}V = {formula}")
