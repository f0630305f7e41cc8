import re
import subprocess

import pytest

import samples
from hepmargin import report

pytest.importorskip("ROOT")


def test_the_papers_study_on_a_part_of_the_events(tmp_path):
    call = f'{samples.CHECKOUT}/macros/generalisation_study.C("{samples.shared_file("events/higgsml.csv")}", 1000)'
    run = subprocess.run(["root", "-l", "-b", "-q", call], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "Error" not in run.stderr
    aucs = [float(auc) for auc in re.findall(r"AUC = (\S+)", run.stdout)]
    assert len(aucs) == 8
    assert min(aucs) > 0.8
    figures = report.from_tmva(tmp_path / "study-folds.root", tmp_path / "study.html").figures
    assert figures["jackknife"]["values"] == list(range(2, 11))
    assert figures["jackknife"]["gap"][-1] > figures["jackknife"]["gap"][0]
