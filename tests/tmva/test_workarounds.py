"""The patches to ROOT do their job once, and leave alone what a user has not asked for."""

import os
import subprocess
import sys

from samples import CHECKOUT

SVM_FILE = CHECKOUT / "tests/svm/format_1/binary.weights.xml"

READER = f"""
import array, os, hepmargin, hepmargin._core as core
hepmargin.load_plugin()
import ROOT
path = {str(SVM_FILE)!r}
reader = ROOT.TMVA.Reader("!Color")
values = {{name: array.array("f", [0.5]) for name in core.WeightFile.read(path).model.variables}}
for name, value in values.items():
    reader.AddVariable(name, value)
"""


def run(*command):
    environment = {name: value for name, value in os.environ.items() if "KERAS" not in name}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def with_reader(script):
    return run(sys.executable, "-c", READER + script)


def test_a_failed_booking_runs_once_and_names_its_cause():
    output = with_reader("""
extra = array.array("f", [0])
reader.AddVariable("extra", extra)
try:
    reader.BookMVA("svm", path)
except Exception as error:
    print(error)
""")
    assert output.count('Booking "svm"') == 1
    assert "The Reader has too many variables" in output


def test_a_failed_evaluation_runs_once_and_names_its_cause():
    output = with_reader("""
reader.BookMVA("svm", path)
next(iter(values.values()))[0] = float("inf")
for tag in ("svm", "unknown"):
    try:
        reader.EvaluateMVA(tag)
    except Exception as error:
        print(error)
""")
    assert "is infinite in event 0" in output
    assert output.count("you looked for") == 1


def test_a_reader_still_takes_the_text_of_a_weight_file():
    with_reader("""
by_path = reader.BookMVA("svm", path)
by_text = reader.BookMVA(by_path.GetMethodType(), open(path).read())
assert reader.EvaluateMVA(by_text) == reader.EvaluateMVA("svm")
""")


def test_the_svm_leaves_pykeras_and_keras_alone():
    with_reader("""
reader.BookMVA("svm", path)
assert 0 < reader.EvaluateMVA("svm") < 1
assert "PyKeras" not in list(ROOT.TMVA.ClassifierFactory.Instance().List())
assert "libPyMVA" not in ROOT.gSystem.GetLibraries()
assert not [name for name in os.environ if "KERAS" in name]
""")


def test_a_keras_model_of_the_users_own_gets_roots_own_method(tmp_path):
    (tmp_path / "own.C").write_text("""void own() {
       HepMargin::Plugin::Load();
       TMVA::DataSetInfo data("data");
       auto *method = TMVA::ClassifierFactory::Instance().Create("PyKeras", "job", "own", data, "FilenameModel=own.h5");
       std::cout << "type " << typeid(*method).name() << std::endl;
       std::cout << "compiled " << bool(gInterpreter->GetFunction(nullptr, "HepMarginPyKerasCreator")) << std::endl;
       std::cout << "back end " << bool(gSystem->Getenv("KERAS_BACKEND")) << std::endl;
    }""")
    output = run("root", "-l", "-b", "-q", tmp_path / "own.C")
    assert output.splitlines()[-3:] == ["type N4TMVA13MethodPyKerasE", "compiled 0", "back end 0"]


def test_a_macro_can_start_with_a_container_of_statistics(tmp_path):
    (tmp_path / "first.C").write_text("void first() { std::vector<HepMargin::Stats::Estimate> estimates(1); }")
    run("root", "-l", "-b", "-q", tmp_path / "first.C")
