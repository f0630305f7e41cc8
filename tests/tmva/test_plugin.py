"""Where load_plugin looks for the library, and what it says when something is missing."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from samples import CHECKOUT

USE = (
    "import hepmargin; hepmargin.load_plugin(); import ROOT;"
    "print(ROOT.HepMargin.BfbReader(sys.argv[1])([1, 1, 0, 0, 0]))"
)


def without_run(script, python_path):
    """Runs it with neither the library nor its headers on a search path."""
    environment = {
        name: value for name, value in os.environ.items() if name not in ("LD_LIBRARY_PATH", "ROOT_INCLUDE_PATH")
    }
    command = [sys.executable, "-c", f"import sys; {script}", CHECKOUT / "tests/bfb/format_1/classifier"]
    return subprocess.run(
        command, env=environment | {"PYTHONPATH": str(python_path)}, capture_output=True, text=True, check=False
    )


def test_the_library_is_found_where_pip_puts_it(tmp_path):
    packages = tmp_path / "lib/python3.12/site-packages"
    shutil.copytree(CHECKOUT / "python/hepmargin", packages / "hepmargin")
    assert "MissingDependencyError: The TMVA plugin libHepMargin.so is neither" in without_run(USE, packages).stderr

    shutil.copytree(CHECKOUT / "include", tmp_path / "include")
    for built in Path(os.environ["LD_LIBRARY_PATH"].split(":")[0]).glob("libHepMargin*"):
        shutil.copy(built, tmp_path / "lib")
    result = without_run(USE, packages)
    assert result.returncode == 0, result.stderr
    assert float(result.stdout) > 0.99


def test_a_macro_needs_no_include_and_no_set_up_line(tmp_path):
    (tmp_path / "names.C").write_text("""int names() {
       gSystem->Load("libHepMargin");
       const double auc = HepMargin::Stats::RocAuc(std::vector{1., 0., 0.}, std::vector{2., 1., 3.}).value;
       std::vector<HepMargin::SvmReader> readers;
       std::vector<HepMargin::CrossValidationResult> results(1);
       HepMargin::Net::Output output = HepMargin::Net::Output::kLabel;
       return 100 * auc;
    }""")
    assert subprocess.run(["root", "-l", "-b", "-q", tmp_path / "names.C"], check=False).returncode == 50


def test_a_missing_root_is_named():
    errors = without_run(f"sys.modules['ROOT'] = None; {USE}", CHECKOUT / "python").stderr
    assert "MissingDependencyError: The TMVA plugin needs ROOT" in errors


def test_tensorflow_before_root_works_or_is_named():
    """Which of the two depends on the age of the system's C++ library."""
    script = "import tensorflow, hepmargin; hepmargin.load_plugin()"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert result.returncode == 0 or "Call load_plugin() before importing it" in result.stderr
