"""The real PyKeras, in processes of their own, since a process can have only one Keras back end."""

import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
import uproot

from bfb.closed_forms import two_doublets, uniform
from bfb.reference import measures, members, random_classifier
from hepmargin import bfb
from hepmargin.bfb.model_format import MEASURES
from hepmargin.bfb.sampling import near_boundary
from hepmargin.errors import InputError, ModelFileError
from samples import CHECKOUT
from tmva_jobs import ROOT, read

READER = """
import array, sys, numpy as np, hepmargin
hepmargin.load_plugin()
assert not {"keras", "jax", "tensorflow"} & set(sys.modules)
import ROOT
reader, values = ROOT.TMVA.Reader("Silent:Error"), [array.array("f", [0]) for _ in sys.argv[2:]]
for name, value in zip(sys.argv[2:], values):
    reader.AddVariable(name, value)
reader.BookMVA("bfb", sys.argv[1])
responses = []
for point in np.load("points.npy"):
    for value, coupling in zip(values, point):
        value[0] = coupling
    responses.append([reader.EvaluateMVA("bfb"), reader.GetMVAError()])
np.save("responses.npy", responses)
"""

PLAIN_TENSORFLOW = """
import os, sys
os.environ["KERAS_BACKEND"] = "tensorflow"
import numpy as np, tensorflow as tf, tf_keras
points = np.load("points.npy")
outputs = {"loaded": tf.keras.models.load_model(sys.argv[1])(points)}
from hepmargin import bfb
from hepmargin.bfb.export.keras_model import keras_model
for measure in sys.argv[2:]:
    for name, package in {"keras": tf.keras, "tf_keras": tf_keras}.items():
        outputs[f"{name} {measure}"] = keras_model(bfb.load(".").network.entries(), package, measure)(points)
np.savez("outputs.npz", **outputs)
"""


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """A folder that has been moved since the export."""
    top = tmp_path_factory.mktemp("exported")
    bfb.pretrained("2hdm").export_pykeras(top / "first", "jax", "spread")
    return (top / "first").rename(top / "it's: <&> é")


def run(*command, cwd=None):
    result = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True, timeout=400, check=False)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


def assert_reader_equals_python(classifier, weight_file, folder, spread=False):
    points = near_boundary(classifier.label, uniform(50_000, 10), 1000, steps=10)
    points = points * np.geomspace(1e-30, 1e38, len(points))[:, None]
    points = np.vstack([points, uniform(100, 10), [2, 2, 2, 0, 0, 0, 0, 0, 0, 0]])  # the last is the cone's axis
    np.save(folder / "points.npy", points.astype(np.float32))
    run(sys.executable, "-c", READER, weight_file, *classifier.couplings, cwd=folder)
    responses, errors = np.load(folder / "responses.npy").T
    expected = classifier.predict(points.astype(np.float32))
    assert np.allclose(responses, expected.probability, atol=1e-4, rtol=0)
    assert np.allclose(errors, np.sqrt(expected.variance) if spread else -1, atol=1e-4, rtol=0)


def assert_factory_equals_python(folder, output="tmva.root", dataset="dataset"):
    classifier = bfb.load(folder / "2hdm")
    with uproot.open(folder / output) as file:
        events = file[f"{dataset}/TestTree"].arrays(library="np")
    assert np.allclose(events["PyKeras"], classifier.predict(events).probability, atol=1e-4, rtol=0)
    return classifier


def test_the_cpp_macro_on_jax(tmp_path):
    output = run("root", "-l", "-b", "-q", f'{CHECKOUT}/macros/bfb_pykeras.C("{tmp_path}", 1)')
    assert int(re.search(r"oracle's label: (\d+) of 100", output)[1]) >= 98
    assert float(re.search(r"Factory AUC: (\S+)", output)[1]) > 0.999
    assert_factory_equals_python(tmp_path)


def test_the_pyroot_script_on_tensorflow(tmp_path):
    tmp_path /= "my models"
    output = run(sys.executable, CHECKOUT / "macros/bfb_pykeras.py", tmp_path, "tensorflow", 1)
    assert "Python's label: 100 of 100" in output
    classifier = assert_factory_equals_python(tmp_path)
    moved = (tmp_path / "dataset/weights").rename(tmp_path / "moved")  # the Factory's file, with its copy of the model
    shutil.rmtree(tmp_path / "2hdm")
    assert_reader_equals_python(classifier, moved / "bfb_PyKeras.weights.xml", tmp_path)


def test_a_moved_folder_in_a_reader_from_elsewhere_with_its_uncertainty(exported, tmp_path):
    assert_reader_equals_python(bfb.pretrained("2hdm"), exported / "PyKeras.weights.xml", tmp_path, spread=True)


def test_an_export_of_format_1_keeps_opening(tmp_path):
    """An earlier version wrote it, so never write it anew. The probabilities are from the reference pass."""
    np.save(tmp_path / "points.npy", [[1, 1, -1, 0, 0], [2, 1, 0.5, 0.1, 0.3]])
    stored = CHECKOUT / "tests/bfb/format_1_pykeras/PyKeras.weights.xml"
    run(sys.executable, "-c", READER, stored, "l1", "l2", "l3", "l4", "l5", cwd=tmp_path)
    assert np.load(tmp_path / "responses.npy")[:, 0] == pytest.approx([0.367983, 0.989664], abs=1e-5)


def test_plain_tensorflow_loads_the_model_and_stock_layers_give_each_measure(exported, tmp_path):
    points = np.vstack([near_boundary(two_doublets, uniform(20_000, 10), 200), uniform(100, 10)]).astype(np.float32)
    np.save(tmp_path / "points.npy", points)
    classifier = random_classifier("fields", 1)
    classifier.save(tmp_path)
    run(sys.executable, "-c", PLAIN_TENSORFLOW, exported / "model.keras", "spread", *MEASURES, cwd=tmp_path)
    outputs, expected = dict(np.load(tmp_path / "outputs.npz")), measures(members(classifier, points.astype(float)))
    assert np.allclose(
        outputs.pop("loaded")[:, 0], bfb.pretrained("2hdm").predict(points).probability, atol=1e-4, rtol=0
    )
    assert len(outputs) == 10
    for name, found in outputs.items():
        assert np.allclose(found.T, [expected["probability"], expected[name.split()[1]]], atol=1e-5, rtol=0), name


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda model, _: model.write_bytes(model.read_bytes()[:1000]), "model.keras is truncated"),
        (lambda model, _: model.unlink(), "model.keras is missing"),
        (lambda _, file: file.write_text(file.read_text().replace('Exported="1"', 'Exported="2"')), "Update hepmargin"),
        (lambda _, file: file.write_text(file.read_text().replace('"jax"', '"torch"')), "back end is 'torch'"),
        (lambda _, file: file.write_text(file.read_text().replace('"l1"', '"x"')), "lacks the variable x"),
    ],
)
def test_a_damaged_export_is_named(damage, message, exported, tmp_path):
    shutil.copytree(exported, tmp_path, dirs_exist_ok=True)
    damage(tmp_path / "model.keras", tmp_path / "PyKeras.weights.xml")
    with pytest.raises(Exception, match=message):
        read(tmp_path / "PyKeras.weights.xml", np.ones((1, 10)), bfb.potential("2hdm").couplings)


def test_a_factory_checks_the_order_of_the_variables(exported):
    factory, loader = ROOT.TMVA.Factory("job", "Silent:AnalysisType=Classification"), ROOT.TMVA.DataLoader("dataset")
    for name in reversed(bfb.potential("2hdm").couplings):
        loader.AddVariable(name, "F")
    with pytest.raises(Exception, match=r"needs exactly l1, l2, .* in this order"):
        factory.BookMethod(
            loader, ROOT.TString("PyKeras"), ROOT.TString("keras"), ROOT.TString(bfb.pykeras_options(exported))
        )


def test_the_macro_of_the_whole_project(tmp_path):
    output = run("root", "-l", "-b", "-q", f'{CHECKOUT}/macros/four_classifiers.C("{tmp_path}", 1500)')
    rows = {
        name: list(map(float, rest.split()))
        for name, rest in re.findall(r"^(PyKeras|BFB|SVM|BDT) +([\d. ]+)$", output, re.M)
    }
    assert min(rows["PyKeras"][:2] + rows["BFB"][:2]) > 0.99
    assert min(rows["SVM"][0], rows["SVM"][3], rows["BDT"][0], rows["BDT"][3]) > 0.8
    with uproot.open(tmp_path / "tmva.root") as file:
        events = file["dataset/TestTree"].arrays(library="np")
    for method in ("PyKeras", "BFB"):
        assert np.allclose(events[method], bfb.pretrained("3hdm-z2z2").predict(events).probability, atol=1e-4, rtol=0)


def test_the_papers_network_in_a_reader(tmp_path):
    points = near_boundary(two_doublets, uniform(20_000, 10), 2000, steps=2)
    options = {"rounds": 1, "steps": 400, "width": 32, "members": 8}
    classifier = bfb.train(bfb.potential("2hdm"), data=(points, two_doublets(points)), **options)
    assert_reader_equals_python(classifier, classifier.export_pykeras(tmp_path, "jax"), tmp_path)


def test_what_pykeras_cannot_take_is_refused(tmp_path):
    classifier = bfb.pretrained("2hdm")
    with pytest.raises(InputError, match="jax, tensorflow"):
        classifier.export_pykeras(tmp_path, "torch")
    with pytest.raises(ModelFileError, match="no exported model"):
        bfb.pykeras_options(tmp_path)


def test_an_export_imports_no_keras_into_the_callers_process(tmp_path):
    program = (
        "import sys; from hepmargin import bfb; bfb.pretrained('2hdm').export_pykeras('.', 'jax');"
        "assert not {'keras', 'tf_keras', 'tensorflow'} & set(sys.modules)"
    )
    run(sys.executable, "-c", program, cwd=tmp_path)


def test_the_package_needs_neither_root_nor_tensorflow_nor_the_compiled_module():
    blocked = "import sys; sys.modules.update(dict.fromkeys(['ROOT', 'tensorflow', 'keras', 'hepmargin._core']))"
    use = "from hepmargin import bfb; print(bfb.pretrained('2hdm').verify([1, 1] + [0] * 8).bounded)"
    assert run(sys.executable, "-c", f"{blocked}; {use}").strip() == "[ True]"
