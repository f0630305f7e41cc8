"""Cuts and derived variables mean what they mean to TTree::Draw."""

import contextlib
import warnings

import awkward as ak
import numpy as np
import pytest

from hepmargin import io
from hepmargin.errors import InputError
from hepmargin.io.expressions.syntax import parse
from samples import shared_file


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    random, path = np.random.default_rng(0), tmp_path_factory.mktemp("expressions") / "events.root"
    lengths = random.integers(4, size=200)
    io.write(
        path,
        x=random.normal(size=200),
        y=random.uniform(0.1, 3, 200).astype(np.float32),
        n=random.integers(-5, 20, 200, np.int32),
        id=np.arange(200, dtype=np.uint64) + 2**63,
        p=random.normal(size=(200, 3)),
        jets=ak.unflatten(random.exponential(40, lengths.sum()), lengths),
        kind=random.choice(["s", "b"], 200),
    )
    return path


def drawn(path, texts):
    ROOT = pytest.importorskip("ROOT")
    with ROOT.TFile.Open(str(path)) as file:
        tree = file["events"]
        for text in texts:
            count = tree.Draw(text, "", "goff")
            yield np.frombuffer(tree.GetV1(), count=count).copy()


def test_against_root(path):
    texts = [
        "x + y*2 - n/4",
        "-x^2 + 2**y",
        "x > 0 && y < 2 || !(n == 3)",
        "n % 3 + (n & 4) + ((n + 5) << 2)",
        "TMath::Abs(x) + sqrt(y) + TMath::Log(y)*exp(-y) + TMath::Pi()",
        "TMath::Max(x, y) + atan2(x, y) + pow(y, 1.5e-1) + TMath::Sign(y, x) + int(3*x)",
        "(x > 0 ? y : n)",
        "(x > 0) + (y > 1) - (n >= 2)",
        "p[0]*p[2]",
        "sign(n) + sign(x)",
        "Alt$(jets[1], -999)",
        "Sum$(jets > 30) + Length$(jets)",
        "Sum$(jets*y) + Max$(jets) - Min$(jets)",
        'kind == "s" && x != 0',
        "p[n > 5]",
        "MaxIf$(jets, jets < 30) + MinIf$(jets*y, jets > 30)",
    ]
    for (text, found), expected in zip(io.read(path, texts).items(), drawn(path, texts), strict=True):
        np.testing.assert_allclose(found, expected, rtol=1e-12, atol=1e-12, err_msg=text)


def test_two_operators_are_grouped_as_root_does_or_refused(tmp_path):
    """TTree::Draw takes >> for a histogram's name, and casts negative numbers in its own way for |."""
    io.write(tmp_path / "t.root", np.random.default_rng(0).integers([4, 1, 1], [8, 4, 4], (50, 3)), names=list("abc"))
    marks, found = ["+", "-", "*", "/", "%", "^", "<", "<=", ">", "==", "!=", "&&", "||", "&", "|", "<<"], {}
    for text in {f"a{first}b{second}c" for first in marks for second in marks} - {"a|b-c"}:
        with contextlib.suppress(InputError):
            found[text] = parse(text)
    assert len(found) == 255 - 42
    for (text, values), expected in zip(
        io.read(tmp_path / "t.root", list(found)).items(), drawn(tmp_path / "t.root", found), strict=True
    ):
        np.testing.assert_allclose(values, expected, err_msg=text)


def test_random_formulas_against_python(path):
    random, columns = np.random.default_rng(0), {name: io.read(path)[name].astype(float) for name in "xy"}

    def formula(depth):
        if not depth:
            return str(random.choice(["x", "y", "2.5", "0.5", "y**2", "-y**-x"]))
        left, right = (formula(random.integers(depth)) for _ in range(2))
        return str(random.choice(["{} {} {}", "({} {} {})", "-abs({}){}{}"])).format(
            left, random.choice([*"+-*"]), right
        )

    for text, found in io.read(path, [formula(5) for _ in range(200)]).items():
        np.testing.assert_allclose(found, eval(text, dict(columns)), rtol=1e-12, err_msg=text)


def test_ids_keep_their_bits(path):
    found = io.read(io.Files(path, cut=f"ID % 2 == 1 and id < {2**63 + 6}"), ["id"])
    assert found["id"].tolist() == [2**63 + 1, 2**63 + 3, 2**63 + 5]


def test_a_missing_item_is_nan_and_fails_a_cut(path):
    jets = io.read(path)["jets"]
    assert np.isnan(io.read(path, ["jets[2]"])["jets[2]"]).tolist() == (ak.num(jets) < 3).tolist()
    assert len(io.read(io.Files(path, cut="jets[2]"))["x"]) == ak.sum(ak.num(jets) == 3)


def test_an_index_that_is_computed():
    io.write("t.parquet", jets=[[10.0, 20.0], [], [30.0], [40.0]], nJet=[2, 0, 1, 1], near=[[1, 0], [-1], [], [0, 1]])
    found = io.read("t.parquet", ["jets[nJet - 1]", "jets[near[0]]", "Sum$(Alt$(jets[near], 1))"])
    np.testing.assert_equal(list(found.values()), [[20, np.nan, 30, 40], [20, np.nan, np.nan, 40], [30, 1, 0, 41]])


def test_nanoaod_against_root():
    ROOT = pytest.importorskip("ROOT")
    path = shared_file("files/nanoAOD_2015_CMS_Open_Data_ttbar.root")
    cuts = {
        "Jet_pt[Muon_jetIdx[0]]": "nMuon > 0 && Muon_jetIdx[0] >= 0",
        "Jet_pt[nJet-1]": "nJet > 0",
        "MaxIf$(Jet_pt, abs(Jet_eta) > 2)": "",
        "MinIf$(Jet_pt, Jet_btagCSVV2 > 0.5)": "",
    }
    for text, cut in cuts.items():
        with warnings.catch_warnings(action="ignore"), ROOT.TFile.Open(str(path)) as file:
            tree = file["Events"]
            count = tree.Draw(text, cut, "goff")
            expected = np.frombuffer(tree.GetV1(), count=count).copy()
        found = io.read(path, [text])[text]
        assert count > 20
        np.testing.assert_array_equal(found[~np.isnan(found)], expected, err_msg=text)


def test_definitions_and_odd_names(tmp_path):
    (tmp_path / "t.csv").write_text("m [GeV],b-tag,q[0]\n10,1,5\n20,0,6\n")
    files = io.Files(tmp_path / "t.csv", define={"m": "`m [GeV]` / 10", "b-tag": "2 * m + q[0]", "zero": "0"})
    found = io.read(files, ["M [gev]", "b-tag", "zero"])
    assert [values.tolist() for values in found.values()] == [[10, 20], [7, 10], [0, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("__import__('os').getcwd()", "an operator is needed in place of '.'"),
        ("exec('1')", "no function exec"),
        ("x.real", "no column x.real"),
        ("x = 1", "To compare, write =="),
        ("0 < x < 1", "not a range"),
        ("n % 2 * x", "group % beside . differently. Add brackets"),
        ("(x + 1", r"'\)' is needed at its end"),
        ("x +", "a column or a number is needed"),
        ("sqr(x)", "Is it 'sqrt'"),
        ("max(x)", "has 1 arguments, but takes 2"),
        ("jet > 1", "no column jet. Is it 'jets'"),
        ("jets > 1", "is a list in each row"),
        ("Sum$(jets + p)", "lists of different lengths"),
        ("x[0]", "follows a number"),
        ("p[-1]", "an index is a whole number"),
        ("p[0.5]", "an index is a whole number"),
        ("x[n]", "follows a number"),
        ("kind > 1", "entry 0: kind is '.', which is not a number"),
        ("x == 's'", "only be compared with a column of text"),
        ("(" * 3000 + "x" + ")" * 3000, "nested more than 50 deep"),
        ("-" * 3000 + "x", "nested more than 50 deep"),
        ("x+" * 6000 + "x", "at most 10,000 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_are_named(text, message, path):
    with pytest.raises(InputError, match=message):
        io.read(io.Files(path, cut=text))


def test_definitions_cannot_blow_up(path):
    define = {f"a{k + 1}": f"a{k} + a{k}" for k in range(60)}
    with pytest.raises(InputError, match="over 20,000 steps"):
        io.read(io.Files(path, define={"a0": "x"} | define))
