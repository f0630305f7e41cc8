"""check.py [svm] [root] [plugin]: the installed package has these parts, and names what to install for the others."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np

import hepmargin
from hepmargin import bfb
from hepmargin.errors import MissingDependencyError


def command(*arguments):
    return subprocess.run(["hepmargin", *arguments], capture_output=True, text=True, check=False)


def fit():
    events = np.random.default_rng(0).normal(size=(500, 2))
    assert hepmargin.svm.SVC().fit(events, events[:, 0] > 0).predict([[2, 0], [-2, 0]]).tolist() == [True, False]


def complaint(use):
    try:
        use()
    except MissingDependencyError as error:
        return str(error)
    return None


expected = set(sys.argv[1:])
assert Path(hepmargin.__file__).is_relative_to(sys.prefix)
found = {name for name, part in json.loads(command("info", "--json").stdout)["parts"].items() if part["available"]}
assert found & {"svm", "root", "plugin"} == expected, found

# With only λ1 = λ2 = 1 and λ3, the 2HDM is bounded for λ3 > −1.
points = [[1, 1, coupling] + [0] * 7 for coupling in (0.5, -1.5)]
assert bfb.Oracle(bfb.potential("2hdm")).label(points).bounded.tolist() == [True, False]
assert bfb.pretrained("2hdm").label(points).tolist() == [True, False]
np.savetxt("scan.csv", points, delimiter=",", header=",".join(bfb.potential("2hdm").couplings), comments="")
labelled = command("bfb", "label", "2hdm", "scan.csv", "--out", "labelled.csv")
assert labelled.returncode == 0, labelled.stderr
assert np.genfromtxt("labelled.csv", delimiter=",", names=True)["bounded"].tolist() == [1, 0]

if "svm" in expected:
    fit()
else:
    assert "libhwy" in complaint(fit)
    refused = command("svm", "apply", "svm.weights.xml", "scan.csv", "--out", "scores.csv")
    assert "libhwy" in refused.stderr
    assert "Traceback" not in refused.stderr
if "plugin" in expected:
    hepmargin.load_plugin()
else:
    assert "root_base" in complaint(hepmargin.load_plugin)
