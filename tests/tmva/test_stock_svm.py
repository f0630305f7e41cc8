"""Beside TMVA's own SVM: its files must read the same, and its faults must not be shared."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import samples
from hepmargin import svm
from hepmargin.errors import ModelFileError
from tmva_jobs import names_for, read, run_factory, run_standalone

EVENTS, LABELS = samples.two_clouds(200)
PROBES, PROBE_LABELS = samples.two_clouds(300, seed=1)
BOTH = {"stock": ("SVM", ""), "svm": ("KernelSVM", "")}


@pytest.mark.parametrize(
    "options",
    [
        "",
        "Gamma=0.25:Tol=0.001:VarTransform=Norm",
        "Kernel=MultiGauss:GammaList=0.1,0.2,0.3,0.4:VarTransform=D",
        "Kernel=MultiGauss:VarTransform=P:Loss=hinge:MaxIter=1000",
        "Kernel=Polynomial:Order=3:Theta=2:C=0.1:VarTransform=N",
        "Kernel=Sum:KernelList=RBF+MultiGauss:GammaList=0.1,0.2,0.3,0.4:VarTransform=G,D",
        "Kernel=Sum:KernelList=RBF+Polynomial:Order=2:VarTransform=U",
    ],
)
def test_stock_files_and_option_strings(options):
    job = run_factory({"stock": ("SVM", options), "svm": ("KernelSVM", options)}, EVENTS, LABELS)
    expected = read(job.weights("stock"), PROBES)
    np.testing.assert_allclose(svm.load(job.weights("stock")).predict_proba(PROBES)[:, 1], expected, atol=1e-5)
    svm.convert(job.weights("stock"), "converted.xml")
    assert 'Method="KernelSVM::stock"' in Path("converted.xml").read_text()
    np.testing.assert_allclose(read("converted.xml", PROBES), expected, atol=1e-5)
    assert roc_auc_score(PROBE_LABELS, read(job.weights(), PROBES)) > 0.8


def test_a_stock_product_kernel_is_read_as_it_was_trained():
    """The free support vectors lie on the margin only under the kernel that they were trained with."""
    job = run_factory({"stock": ("SVM", "Kernel=Prod:KernelList=RBF*Polynomial:Order=2:Gamma=0.2")}, EVENTS, LABELS)
    with pytest.warns(UserWarning, match="applies it as a sum"):
        model = svm.load(job.weights("stock"))
    free = model.support_vectors_[np.abs(model.dual_coef_[0]) < 0.99]
    np.testing.assert_allclose(np.abs(model.decision_function(free)), 1, atol=0.05)
    stock = read(job.weights("stock"), free)
    assert np.abs(np.abs(np.log(stock / (1 - stock))) - 1).max() > 0.5


def test_convert_command():
    job = run_factory({"stock": ("SVM", "")}, EVENTS, LABELS)
    command = ["hepmargin", "svm", "convert", str(job.weights("stock")), "--out"]
    subprocess.run([*command, "new.xml"], check=True)
    np.testing.assert_allclose(read("new.xml", PROBES), read(job.weights("stock"), PROBES), atol=1e-5)
    refused = subprocess.run([*command, str(job.weights("stock"))], capture_output=True, text=True, check=False)
    assert refused.returncode == 2
    assert "would replace" in refused.stderr
    assert "Traceback" not in refused.stderr


def test_defaults_on_weighted_higgs_events_beat_the_bdt():
    events, labels, weights = samples.higgs_to_taus()
    train, test = slice(0, None, 2), slice(1, None, 2)

    def auc(job, title="svm", unit=1):
        return roc_auc_score(labels[test], read(job.weights(title), events[test] * unit), sample_weight=weights[test])

    job = run_factory(BOTH | {"bdt": ("BDT", "")}, events[train], labels[train], weights[train])
    ours = auc(job)
    assert ours >= auc(job, "bdt") > auc(job, "stock") + 0.1

    in_mev = np.where(events == -999, 1, [1000, 1000, 1, 1, 1, 1000])
    job = run_factory("", (events * in_mev)[train], labels[train], weights[train])
    assert auc(job, unit=in_mev[test]) == pytest.approx(ours, abs=0.01)

    # Pairs at places where their class is not: copies of other events, a little apart, with the label reversed.
    random = np.random.default_rng(0)
    extra = 2 * random.integers(len(labels) // 2, size=250).repeat(2)
    moved = np.where(events[extra] == -999, -999, events[extra] * random.normal(1, 0.01, (500, 6)))
    pairs = np.resize([1, -1], 500) * np.where(labels[extra], weights[labels == 0].mean(), weights[labels == 1].mean())
    job = run_factory(
        "", np.r_[events[train], moved], np.r_[labels[train], 1 - labels[extra]], np.r_[weights[train], pairs]
    )
    assert auc(job) == pytest.approx(ours, abs=0.01)


def awkward_case(name):
    """Training and test events from H→ττ, made awkward in one way only."""
    events, labels, _ = samples.higgs_to_taus()
    order = np.random.default_rng(0).permutation(len(labels))
    events, labels = events[order], labels[order]
    measured = events[:, 0] != -999
    scaled = (events - events[measured].mean(0)) / events[measured].std(0)
    if name == "placeholders":
        scaled[~measured | (np.arange(len(labels)) % 3 == 0), 0] = -999
        scaled[np.arange(len(labels)) % 4 == 1, 1] = -999
    else:
        scaled, labels = scaled[measured], labels[measured]
    scaled *= 1000 if name == "MeV" else 1
    counts = {"few signal": (1000, 100), "few background": (100, 1000)}.get(name, (600, 600))
    train = np.concatenate([np.flatnonzero(labels == label)[:count] for label, count in enumerate(counts)])
    weights = np.where(np.arange(len(train)) % 10 == 0, -1 if name == "negative weights" else 1, 1)
    return (scaled[train], labels[train], weights), scaled[-2000:], labels[-2000:]


@pytest.mark.parametrize("name", ["few signal", "few background", "negative weights", "placeholders", "MeV"])
def test_samples_that_stock_gets_wrong(name):
    training, events, labels = awkward_case(name)
    job = run_factory(BOTH, *training)
    stock, ours = (roc_auc_score(labels, read(job.weights(title), events)) for title in BOTH)
    assert ours > 0.82
    assert stock < ours - 0.04


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("Gamma=abc", "Gamma=abc cannot be used"),
        ("C=0", "C=0 cannot be used"),
        ("Kernel=Sigmoid", '"Sigmoid" is not a kernel'),
        ("Kernel=Sum", "needs a KernelList"),
        ("Kernel=MultiGauss:GammaList=1,2,3", "has 3 values, but there are 4 variables"),
        ("Gama=1", 'no option "Gama"'),
        ("Scale=maybe", "Scale=maybe cannot be used"),
        ("NegWeights=Keep", "Cancel or Ignore"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(Exception, match=message):
        run_factory(options, EVENTS, LABELS)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"weights": 0 * LABELS}, "weights are zero"),
        ({"weights": LABELS}, "Class Background is empty"),
        ({"weights": np.where(EVENTS[:, 3] > 1, 1, -1), "loader_options": "NormMode=None"}, "weights that sum to -"),
        ({"classes": {"Signal": 1}}, "only one class"),
        ({"events": np.where(EVENTS > 2, np.inf, EVENTS)}, "infinite"),
    ],
)
def test_bad_events(settings, message):
    with pytest.raises(Exception, match=message):
        run_factory("", **{"events": EVENTS, "labels": LABELS} | settings)


def test_infinite_input_in_a_reader():
    with pytest.raises(Exception, match="x1 is infinite"):
        read(run_factory("VarTransform=G", EVENTS, LABELS).weights(), np.array([[0, np.inf, 0, 0]]))


def test_reaching_max_iter_is_reported_where_stock_is_silent(recwarn, capfd):
    def warnings_so_far():
        """PyROOT turns ROOT's warnings into Python's only until a process has used ROOT's threads."""
        return capfd.readouterr().err + "".join(str(warning.message) for warning in recwarn)

    run_factory({"stock": ("SVM", "MaxIter=1:C=1000")}, EVENTS, LABELS)
    assert warnings_so_far() == ""
    job = run_factory("MaxIter=1:C=1000", EVENTS, LABELS)
    assert "has not converged" in warnings_so_far()
    assert not svm.load(job.weights()).converged_


@pytest.mark.parametrize("options", ["Gamma=abc", "C=0"])
def test_stock_answers_options_that_are_refused_here_with_a_constant(options):
    responses = read(run_factory({"stock": ("SVM", options)}, EVENTS, LABELS).weights("stock"), PROBES)
    assert len(np.unique(responses)) == 1


def test_only_our_standalone_class_agrees_with_its_reader():
    options = "Kernel=MultiGauss:GammaList=0.1,0.2,0.3,0.4"
    job = run_factory({title: (method, options) for title, (method, _) in BOTH.items()}, EVENTS, LABELS)
    differences = {}
    for title in BOTH:
        standalone = run_standalone(job.standalone(title), PROBES, names_for(EVENTS), name=f"Read{title}", flags=["-w"])
        differences[title] = np.abs(standalone - read(job.weights(title), PROBES)).max()
    assert differences["svm"] < 1e-5 < 0.1 < differences["stock"]


@pytest.mark.parametrize(
    ("options", "truth"),
    [("Kernel=Sigmoid", "labels"), ("IgnoreNegWeightsInTraining", "labels"), ("", "targets=events[:, :1]")],
)
def test_stock_ends_the_job_on_what_other_tests_here_survive(options, truth):
    program = f"""
import ROOT, samples, tmva_jobs
events, labels = samples.two_clouds(100)
ROOT.gSystem.ResetSignals()  # a crash needs no stack trace here
print("started", flush=True)
tmva_jobs.run_factory(dict(stock=("SVM", "{options}")), events, {truth})
"""
    path = f"{samples.CHECKOUT / 'tests'}{os.pathsep}{os.environ['PYTHONPATH']}"
    run = subprocess.run(
        [sys.executable, "-c", program],
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
        check=False,
    )
    assert "started" in run.stdout
    assert run.returncode != 0


DAMAGE = {
    "newer": (r'Format="2"', 'Format="3"', "format version 3, which is newer"),
    "huge count": (r'<SupportVectors Count="\d+"', '<SupportVectors Count="999999999"', "Values> holds"),
    "absurd count": (r'<SupportVectors Count="\d+"', '<SupportVectors Count="1e12"', "Count in <SupportVectors>"),
    "text for a number": (r"<Coefficients>\s*", "<Coefficients>nan ", "other than finite numbers"),
    "index out of range": (r"<Support>\s*0", "<Support>5000", "not an index"),
    "no machine": (r"(?s)<Machine.*</Machine>", "", "0 machines"),
    "lost scaling": (r"<Scaling [^>]*>", "", "scales 3 variables"),
    "unknown kernel": (r'Expression="rbf"', 'Expression="ABC"', '"ABC" is not a kernel'),
}


@pytest.mark.parametrize(("pattern", "replacement", "message"), DAMAGE.values(), ids=DAMAGE)
def test_damaged_weight_files(pattern, replacement, message):
    svm.SVC().fit(EVENTS, LABELS).save("whole.xml")
    Path("damaged.xml").write_text(re.sub(pattern, replacement, Path("whole.xml").read_text(), count=1))
    with pytest.raises(ModelFileError, match=message):
        svm.load("damaged.xml")
    with pytest.raises(Exception, match=message):
        read("damaged.xml", PROBES)


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.999])
def test_truncated_weight_files(share):
    svm.SVC().fit(EVENTS, LABELS).save("whole.xml")
    text = Path("whole.xml").read_text()
    Path("cut.xml").write_text(text[: int(share * len(text))])
    with pytest.raises(ModelFileError, match=r"cut\.xml.*truncated"):
        svm.load("cut.xml")
    with pytest.raises(Exception, match="truncated"):
        read("cut.xml", PROBES)


def test_memory_is_linear_in_the_events():
    """Stock TMVA would need 6 n² bytes: 15 GB."""
    program = """
import resource, numpy as np
from hepmargin.svm import SVC
events = np.random.default_rng(0).normal(size=(50_000, 6))
before = int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize() / 2**20
SVC().fit(events[:, 1:], events[:, 0] + events[:, 1] > 0)
print(next(int(line.split()[1]) for line in open("/proc/self/status") if "VmHWM" in line) / 1024 - before)
"""
    assert float(subprocess.run([sys.executable, "-c", program], check=True, capture_output=True).stdout) < 50
