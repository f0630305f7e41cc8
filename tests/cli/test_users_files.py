"""Nothing of the user's is replaced, skipped or taken for a variable without a sign."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

TRAIN = "svm train events.csv --label Label --signal s --out model"


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("bfb label inert-doublet scan.csv --out o.csv --report scan.html", "scan.json"),
        (TRAIN, "model/report.json"),
        (TRAIN, "model/report.html"),
        (TRAIN, "model/svm.weights.xml"),
        ("bfb train inert-doublet --out model", "model/model.xml"),
        ("bfb train inert-doublet --out model", "model/learning.png"),
        ("bfb export 2hdm --format tmva --out model", "model/BFB.weights.xml"),
        ("bfb export 2hdm --format cpp --out model", "model/BFB.class.C"),
        ("bfb export 2hdm --format pykeras --backend jax --out model", "model/model.keras"),
    ],
)
def test_a_file_that_was_not_named_and_is_not_ours_stays(words, name, hepmargin, events, scan):
    Path("model").mkdir()
    Path(name).write_text('{"mine": 1}')
    before = set(Path().rglob("*"))
    refused = hepmargin(words)
    assert (refused.code, f"{name} would be replaced" in refused.err) == (2, True), refused.err
    assert (Path(name).read_text(), set(Path().rglob("*"))) == ('{"mine": 1}', before)


def test_our_own_files_are_replaced(hepmargin, scan):
    for _ in range(2):
        assert hepmargin("bfb label inert-doublet scan.csv --out o.csv --report scan.html").code == 0
        assert hepmargin("bfb export 2hdm --format tmva --format cpp --out model").code == 0
    assert json.loads(Path("scan.json").read_text())["points"] == 6000


@pytest.mark.parametrize("header", [["x", "y", "Label"], [0, 1, 2]], ids=["named", "numbered"])
def test_the_index_of_a_data_frame_is_no_variable(header, hepmargin):
    noise = np.random.default_rng(0).normal(size=(300, 2))
    frame = pd.DataFrame(dict(zip(header, [*noise.T, np.arange(300) // 150], strict=True)))
    frame.sample(frac=1, random_state=0).to_csv("noise.csv")
    label, variables = ("Label", ["x", "y"]) if "Label" in header else ("c4", ["c2", "c3"])
    trained = hepmargin(f"svm train noise.csv --label {label} --signal 1 --out model --json").json
    assert (trained["variables"], trained["auc"] < 0.6) == (variables, True)

    assert hepmargin("svm apply model/svm.weights.xml noise.csv --out scored.csv").code == 0
    again = hepmargin(f"svm train scored.csv --label {label} --signal 1 --out model --json")
    assert (again.json["variables"], "score (a score)" in again.warnings) == (variables, True)


def test_skipped_lines_are_counted_by_every_command(hepmargin, events, model, scan):
    for name in "events.csv", "scan.csv":
        header, *rows = Path(name).read_text().splitlines()[:201]
        lines = ["A title", header, "# a comment", *rows[1:], f"#{rows[0]}", header]
        Path(name).write_text("\n".join(lines))
    assert hepmargin("svm apply svm.weights.xml events.csv --out o.csv --json").json["comment_lines"] == 4
    for words in TRAIN, "bfb label inert-doublet scan.csv --out o.csv", "bfb calibrate inert-doublet scan.csv":
        outcome = hepmargin(words)
        assert "Skipped 4 comment lines" in outcome.out + outcome.warnings, outcome.err


@pytest.mark.parametrize("options", [[], ["--variables", "a:=b, pt"], ["--variables", "twice := 2 * `a:=b`, pt"]])
def test_a_column_with_tmvas_sign_for_a_title_in_its_name(options, hepmargin, events):
    events.rename(columns={"mass": "a:=b"}).to_csv("events.csv", index=False)
    assert hepmargin(TRAIN, *options).code == 0
    applied = hepmargin("svm apply model/svm.weights.xml events.csv --out o.csv")
    assert applied.code == 0, applied.err
    assert pd.read_csv("o.csv")["score"].corr(events["mass"]) > 0.5
