import numpy as np
import pytest

from hepmargin import bfb
from hepmargin.errors import InputError

TWO_SINGLETS = "real: x, y\ncouplings: a, b, c\n"


@pytest.mark.filterwarnings("ignore:No point is bounded")
@pytest.mark.parametrize(
    "text",
    [
        "\ufeffFormat: 1\r\n\r\nDoublets: H1 H2  # two\r\n"
        "Couplings: l1 l2\r\n\r\nV = l1*|H1|**4 +\r\n\r\n l2*|H1'*H2|**2\r\n",
        "doublet: H1,\n H2\nreal couplings: l1, l2\nK = H1^dagger H2\nV = 1.0D0 l1 (H1† H1)² + l2 [Re(K)^2 + Im(K)^2];",
        "doublet: H1, H2\ncouplings: l1, l2\nV = l1 (H1^T H1^*)^{2} − l2/2 {-dag(H1) H2 H2^† H1 + H.c.}",
    ],
)
def test_spellings_give_the_same_potential(text, tmp_path):
    (tmp_path / "mine.txt").write_bytes(text.encode())
    plain = bfb.Potential.from_text("doublet: H1, H2\ncouplings: l1, l2\nV = l1 |H1|^4 + l2 |H1† H2|^2")
    assert bfb.potential(tmp_path / "mine.txt") == plain


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("V = a x^4 + b y^4 + i c x^2 y^2", r"term i c x\^2 y\^2 is not real"),
        ("V = a x^4 + b y^6", r"term b y\^6 has degree 6"),
        ("V = a x^4 + b c y^4", r"term b c y\^4 is not linear"),
        ("V = a x^4 + y^4", r"term y\^4 has no coupling"),
        ("V = a x^4 + B y^4", "Line 3: B is not declared. Is it b"),
        ("V = a x^4 + b (y^4", "expected '\\)'"),
        ("V = a x^4 / y", "division by a plain number"),
        ("V = a x^4 / 0", "division by a plain number"),
        ("V = a |x|^3 y", "even power"),
        ("V = a x^4 + b y^4 + c x^3 y + h.c.", "would also double the real term"),
        ("complex: S\nV = (a S^4 + h.c. + b S^2 x^2 + h.c.)", r"double the real term a S\^4"),
        ("V = a x^4 + 0,5 b y^4", "found ','"),
        ("V = a x^4 2", "expected an operator"),
        ("V = a x^4\n b y^4", r"has degree 8"),
        ("V = __import__('os')", "not declared"),
        ("V = a x^4\nV = b y^4", "Line 4: V is given twice"),
        ("v = a x^4", "potential is missing"),
        ("V =", "found the end"),
        ("doublet: H\nV = a (H H)^2", "Is a † missing"),
        ("doublet: H\nV = a x^3 H", "not a number"),
        ("real triplet: B\nV = a Tr(B B)^2", "can be read in two ways"),
        ("triplet: B\nV = a x^4", "not a kind of declaration"),
        ("real: x\nV = a x^4", "x is taken twice"),
        ("format: 2\nV = a x^4", "Update hepmargin"),
        ("matrix 5x5: M\nV = a |M|^4", "52 real fields"),
        ("V = " + "(" * 5000, "nested more than"),
        ("V = a x^99999999", "exponent"),
        ("n = ((((9^16)^16)^16)^16)^16\nV = a x^4", "binary digits"),
        ("matrix 16x16: M\nV = a Tr(M^16)", "terms"),
        ("#" * 200_000, "characters"),
    ],
    ids=lambda value: value[:30],
)
def test_faults_in_text_are_named(text, message):
    with pytest.raises(InputError, match=message):
        bfb.Potential.from_text(TWO_SINGLETS + text)


@pytest.mark.filterwarnings("ignore::hepmargin.errors.PotentialWarning")
def test_mangled_text_gives_a_potential_or_an_input_error():
    rng, text, outcomes = np.random.default_rng(0), bfb.catalogue.formula("type-ii-seesaw"), set()
    for _ in range(300):
        place = rng.integers(len(text))
        mangled = text[:place] + rng.choice(list("()[]|^†*/+-,.:=\n 2Hi²٣\0")) + text[place + rng.integers(3) :]
        try:
            outcomes.add(type(bfb.Potential.from_text(mangled)))
        except InputError:
            outcomes.add(InputError)
    assert outcomes == {bfb.Potential, InputError}
