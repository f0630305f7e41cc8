import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hepmargin import bfb, io

AS_2HDM = "--define re_l5=l5,im_l5=0,re_l6=0,im_l6=0,re_l7=0,im_l7=0"


def test_a_scan_goes_to_labels_and_a_report(hepmargin, scan):
    points, truth = scan
    found = hepmargin("bfb label inert-doublet scan.csv --out out.csv --report scan.html --json").json
    pd.testing.assert_frame_equal(pd.read_csv("out.csv"), points.assign(bounded=truth.astype(int)), check_exact=True)
    figures = json.loads(Path("scan.json").read_text())
    assert found["counts"] == figures["counts"] == {"bounded": truth.sum(), "unbounded": (~truth).sum()}
    l3 = figures["couplings"][2]
    assert l3["ranges"]["bounded"] == [points["l3"][truth].min(), points["l3"][truth].max()]
    counts = np.histogram(points["l3"][truth].clip(l3["edges"][0], l3["edges"][-1]), l3["edges"])[0]
    np.testing.assert_allclose(l3["shapes"]["bounded"]["fraction"], counts / truth.sum())
    plane = next(plane for plane in figures["planes"] if plane["names"] == ["l3", "l4"])
    assert [plane["share"][0][0], plane["share"][-1][-1]] == [0, 1]
    assert f"{truth.sum():,} of 6,000 points are bounded" in Path("scan.html").read_text()


def test_results_do_not_depend_on_the_chunks(tmp_path):
    potential = bfb.potential("inert-doublet")
    points = np.random.default_rng(0).normal(size=(30_000, 5))
    io.write(tmp_path / "scan.parquet", points, names=potential.couplings)
    for size in 30_000, 2**23:
        files = io.Files(tmp_path / "scan.parquet", chunk_bytes=size)
        bfb.label_files(potential, files, tmp_path / f"{size}.csv", witness=True, report=tmp_path / f"{size}.html")
    for ending in "csv", "json":
        assert (tmp_path / f"30000.{ending}").read_bytes() == (tmp_path / f"{2**23}.{ending}").read_bytes()
    found = pd.read_csv(tmp_path / "30000.csv")
    rejected = found["bounded"] == 0
    assert (potential(found.filter(like="witness")[rejected], points[rejected]) <= 0).all()


def test_a_potential_from_a_file_with_its_margin(hepmargin):
    Path("mine.txt").write_text(hepmargin("bfb potentials 2-singlets").out)
    assert hepmargin("bfb potentials mine.txt --json").json["couplings"] == ["a11", "a12", "a22"]
    Path("scan.dat").write_text("# A22 a12 a11\n 1.0D+00  0.0D+00 1.0D+00\n 2.0D+00 -4.0D+00 2.0D+00\n")
    assert hepmargin("bfb label mine.txt scan.dat --margin --out out.root").code == 0
    found = io.read("out.root")
    assert found["bounded"].tolist() == [1, 0]
    np.testing.assert_allclose(found["margin"], [0.5 / np.sqrt(2), -1 / np.sqrt(24)])  # both at S1² = S2² = ½


def test_invalid_rows_are_refused_or_marked(hepmargin):
    Path("scan.csv").write_text("l1,l2,l3,l4,l5\n1,1,1,0,0\n\n1,,1,1,1\n0,0,0,0,0\n1,1,-2,0,0\n")
    run = hepmargin("bfb label inert-doublet scan.csv --out out.csv")
    assert run.code == 2
    assert "scan.csv, line 4: the point has l2 = nan" in run.err
    assert not Path("out.csv").exists()
    for command in "label inert-doublet --margin", "certify inert-doublet", f"predict 2hdm {AS_2HDM}":
        assert hepmargin(f"bfb {command} scan.csv --out out.csv --keep-invalid --json").json["counts"]["invalid"] == 2
        assert pd.read_csv("out.csv")["bounded"].tolist() == [1, -1, -1, 0]


@pytest.mark.parametrize(
    "command", ["label inert-doublet", "certify inert-doublet", f"predict 2hdm --verify {AS_2HDM}"]
)
def test_a_scan_with_no_rows(command, hepmargin):
    Path("scan.csv").write_text("l1,l2,l3,l4,l5\n")
    assert hepmargin(f"bfb {command} scan.csv --out out.root --report out.html --json").json["rows"] == 0
    assert io.read("out.root")["bounded"].shape == (0,)


def test_predict(hepmargin, scan):
    points, truth = scan
    assert hepmargin(f"bfb predict 2hdm scan.csv {AS_2HDM} --verify --out out.parquet").code == 0
    found = pd.read_parquet("out.parquet")
    assert found["bounded"].tolist() == truth.tolist()
    full = np.pad(points.to_numpy(), ((0, 0), (0, 5)))
    np.testing.assert_array_equal(found["probability"], bfb.pretrained("2hdm").predict(full).probability)
    run = hepmargin(f"bfb predict 2hdm scan.csv {AS_2HDM} --labels-only --out out.parquet --json")
    assert run.json["columns"] == ["bounded"]
    assert bfb.f1_score(truth, pd.read_parquet("out.parquet")["bounded"].to_numpy(bool)) > 0.99


def test_proofs_of_several_chunks_are_saved_as_one(hepmargin, scan):
    points, truth = (one[:150] for one in scan)
    points.to_csv("few.csv", index=False)
    bfb.certify_files("inert-doublet", io.Files("few.csv", chunk_bytes=8000), "out.csv", proofs="proofs.xml")
    expected = np.where(truth, "bounded", "unbounded").tolist()
    assert pd.read_csv("out.csv")["status"].tolist() == bfb.Proofs.load("proofs.xml").status.tolist() == expected
    assert hepmargin("bfb check proofs.xml --json").json["counts"]["bounded"] == truth.sum()


def test_train_then_predict_and_draw(hepmargin):
    sizes = "survey_points=2000,initial_points=500,pool_points=1000,query_points=200,validation_points=2000"
    options = f"--rounds 1 --set {sizes} --set steps=200,layers=1,width=16,optimiser=adam"
    assert hepmargin(f"bfb train 2-singlets {options} --out model --json").json["f1"] > 0.95
    Path("scan.csv").write_text("a11,a12,a22\n1,0,1\n1,-2,1\n")
    assert hepmargin("bfb predict model scan.csv --out out.csv").code == 0
    assert pd.read_csv("out.csv")["bounded"].tolist() == [1, 0]
    run = hepmargin("bfb slice model --x A11=0:2 --y a12=-2:2 --at a22=1 --resolution 20 --out slice.png --json")
    assert run.json["at"] == {"a22": 1}
    assert {path.read_bytes()[:4] for path in (Path("slice.png"), Path("model/learning.png"))} == {b"\x89PNG"}


def test_export_writes_what_the_library_does(hepmargin, monkeypatch):
    found = hepmargin("bfb export 2hdm --out here --json").json
    classifier = bfb.pretrained("2hdm")
    classifier.save_class("class.C")
    assert Path(found["cpp"]).read_bytes() == Path("class.C").read_bytes()
    assert Path(found["tmva"]).read_bytes() == Path(classifier.export_tmva("there")).read_bytes()
    assert "PyKeras::" in Path(found["pykeras"]).read_text()
    monkeypatch.setitem(sys.modules, "keras", None)
    run = hepmargin("bfb export 2hdm --out without --json")
    assert (list(run.json), "pip install keras" in run.warnings) == (["tmva", "cpp"], True)
    assert hepmargin("bfb export 2hdm --format pykeras --out without").code == 4


def test_calibrate(hepmargin, scan):
    found = hepmargin("bfb calibrate inert-doublet scan.csv --step 2 --repeats 2 --json").json
    assert bfb.Oracle(bfb.potential("inert-doublet"), restarts=found["restarts"]).label(
        scan[0]
    ).bounded.tolist() == list(scan[1])


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        ("label 2hmd scan.csv --out o.csv", 2, "There is no potential '2hmd'"),
        ("label inert-doublet scan.csv --names l1,l2,lambda3,l4,l5 --out o.csv", 2, "no column l3. Is it 'lambda3'?"),
        ("label inert-doublet scan.csv --out o.csv --report o.pdf", 2, "ends in .html"),
        ("label inert-doublet scan.csv --out scan.csv", 2, "would replace an input"),
        ("certify inert-doublet scan.csv --out o.csv --proofs scan.csv", 2, "would replace an input"),
        ("certify inert-doublet scan.csv --out o.csv --proofs o.csv", 2, "Several outputs"),
        ("predict nowhere scan.csv --out o.csv", 3, "nowhere"),
        ("predict inert-doublet scan.csv --out o.csv", 2, "hepmargin bfb train inert-doublet"),
        ("train 2hdm --set round=2 --out m", 2, "Is it rounds?"),
        ("slice 2hdm --x l1 --y l2=0:1 --out s.png", 2, "NAME=FROM:TO"),
        ("slice 2hdm --x l1=0:1 --y l2=0:1 --at l9=1 --out s.png", 2, "no coupling 'l9'"),
        ("slice 2hdm --x l1=0:1 --y l2=0:1 --out s.xyz", 2, ".png"),
        ("check scan.csv", 3, "damaged"),
    ],
)
def test_a_mistake_gives_one_message_and_no_file(words, code, message, hepmargin, scan):
    run = hepmargin(f"bfb {words}")
    assert (run.code, run.out) == (code, "")
    assert message in run.err
    assert [path.name for path in Path().iterdir()] == ["scan.csv"]
