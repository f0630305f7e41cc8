import re
import subprocess
import sys

import numpy as np
import pytest

import samples
from hepmargin import svm

MACROS = samples.CHECKOUT / "macros"


@pytest.mark.parametrize("language", ["C", "py"])
def test_higgs_to_taus(language):
    table, macro = samples.shared_file("events/higgsml.csv"), MACROS / f"svm_htautau.{language}"
    command = ["root", "-l", "-b", "-q", f'{macro}("{table}")'] if language == "C" else [sys.executable, macro, table]
    log = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    auc = {title: float(value) for title, value in re.findall(r"AUC of (\w+): (\S+)", log)}
    assert auc["svm"] >= auc["bdt"] > 0.88
    events = samples.higgs_to_taus()[0].astype(np.float32)
    responses = svm.load("htautau/weights/job_svm.weights.xml").predict_proba(events)[:, 1]
    assert f"Events above 0.8: {np.sum(responses > 0.8)}\n" in log
