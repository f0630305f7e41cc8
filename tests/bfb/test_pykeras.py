"""The real PyKeras, in processes of their own, since a process can have only one Keras back end."""

import re
import subprocess
import sys

import numpy as np
import pytest
import uproot

from bfb.closed_forms import two_doublets, uniform
from hepmargin import bfb
from hepmargin.bfb.sampling import near_boundary
from hepmargin.errors import InputError, ModelFileError
from samples import CHECKOUT

READER = """
import array, sys, numpy as np, hepmargin
hepmargin.load_plugin(sys.argv[1])
assert not {"keras", "jax", "tensorflow"} & set(sys.modules)
import ROOT
reader, values = ROOT.TMVA.Reader("Silent"), [array.array("f", [0]) for _ in range(10)]
for name, value in zip("l1 l2 l3 l4 re_l5 im_l5 re_l6 im_l6 re_l7 im_l7".split(), values):
    reader.AddVariable(name, value)
reader.BookMVA("bfb", sys.argv[2])
responses = []
for point in np.load("points.npy"):
    for value, coupling in zip(values, point):
        value[0] = coupling
    responses.append(reader.EvaluateMVA("bfb"))
np.save("responses.npy", responses)
"""


def run(*command, cwd=None):
    result = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True, timeout=400, check=False)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


def assert_reader_equals_python(classifier, weight_file, backend, folder):
    points = near_boundary(classifier.label, uniform(50_000, 10), 100, steps=10) * np.geomspace(1e-3, 1e3, 100)[:, None]
    points = np.vstack([points, [2, 2, 2, 0, 0, 0, 0, 0, 0, 0]]).astype(np.float32)  # the last is the cone's axis
    np.save(folder / "points.npy", points)
    run(sys.executable, "-c", READER, backend, weight_file, cwd=folder)
    responses = np.load(folder / "responses.npy")
    assert np.allclose(responses, classifier.predict(points).probability, atol=1e-4, rtol=0)
    assert np.array_equal(responses > 0.5, classifier.label(points))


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
    assert_reader_equals_python(classifier, tmp_path / "2hdm/PyKeras.weights.xml", "tensorflow", tmp_path)


def test_the_default_network_in_a_reader_from_another_folder(tmp_path):
    classifier = bfb.pretrained("2hdm")
    assert_reader_equals_python(classifier, classifier.export_pykeras(tmp_path / "it's: <&> é", "jax"), "jax", tmp_path)


def test_the_papers_network_in_a_reader(tmp_path):
    points = near_boundary(two_doublets, uniform(20_000, 10), 2000, steps=2)
    options = {"rounds": 1, "steps": 400, "width": 32, "members": 8}
    classifier = bfb.train(bfb.potential("2hdm"), data=(points, two_doublets(points)), **options)
    assert_reader_equals_python(classifier, classifier.export_pykeras(tmp_path, "jax"), "jax", tmp_path)


def test_what_pykeras_cannot_take_is_refused(tmp_path):
    classifier = bfb.pretrained("2hdm")
    with pytest.raises(InputError, match="jax, tensorflow"):
        classifier.export_pykeras(tmp_path, "torch")
    with pytest.raises(ModelFileError, match="no exported model"):
        bfb.pykeras_options(tmp_path)


def test_the_package_needs_neither_root_nor_tensorflow_nor_the_compiled_module():
    blocked = "import sys; sys.modules.update(dict.fromkeys(['ROOT', 'tensorflow', 'keras', 'hepmargin._core']))"
    use = "from hepmargin import bfb; print(bfb.pretrained('2hdm').verify([1, 1] + [0] * 8).bounded)"
    assert run(sys.executable, "-c", f"{blocked}; {use}").strip() == "[ True]"
