"""What only a process of its own can show: imports, signals and a full disk."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import typer

from hepmargin import cli

pytestmark = pytest.mark.usefixtures("hepmargin")


def without(modules, words):
    """Runs a command where these modules cannot be imported."""
    program = f"""
import sys
class Absent:
    def find_spec(self, name, *_):
        if name in {modules.split()}:
            raise SystemExit("imported rich") if name == "rich" else ModuleNotFoundError(name=name)
sys.meta_path.insert(0, Absent())
from hepmargin.cli import main
main()
"""
    return subprocess.run([sys.executable, "-c", program, *words.split()], capture_output=True, text=True, check=False)


def test_every_command_shows_an_example(hepmargin):
    def leaves(command, words):
        if not hasattr(command, "commands"):
            return [words]
        return [leaf for name, sub in command.commands.items() for leaf in leaves(sub, f"{words} {name}")]

    for words in leaves(typer.main.get_command(cli.app), ""):
        shown = hepmargin(f"{words} --help").out
        assert f"hepmargin{words}" in shown.partition("Example")[2]
        assert "--json" in shown


def test_a_command_imports_only_what_it_needs(model, scan):
    for modules, words in [
        ("numpy rich", "svm train --help"),
        ("sklearn scipy pandas jax matplotlib uproot distributed", "svm apply svm.weights.xml events.csv --out o.csv"),
        (
            "hepmargin._core ROOT sklearn optax distributed",
            "bfb label inert-doublet scan.csv --out o.root --report o.html",
        ),
    ]:
        run = without(modules, words)
        assert run.returncode == 0, run.stderr


def test_a_cluster_without_dask(model):
    run = without("distributed", "svm apply svm.weights.xml events.csv --out o.csv --scheduler nowhere")
    assert run.returncode == 4
    assert run.stderr == "hepmargin: Work on a cluster needs Dask: pip install 'dask[distributed]'\n"


@pytest.mark.parametrize("ending", ["csv", "parquet", "root"])
def test_a_full_disk_leaves_the_earlier_file(ending, model):
    Path(f"out.{ending}").write_text("earlier")
    command = f"hepmargin svm apply svm.weights.xml events.csv --out out.{ending}".split()
    limit = "import os, resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999))"
    limited = [sys.executable, "-c", f"{limit}; os.execvp('hepmargin', {command})"]
    run = subprocess.run(limited, capture_output=True, text=True, check=False)
    assert run.returncode == 6
    assert run.stderr.startswith(f"hepmargin: Cannot write out.{ending}: ")
    assert run.stderr.count("\n") == 1
    assert [path.read_text() for path in Path().glob("*out*")] == ["earlier"]


@pytest.mark.parametrize(
    "sign", [signal.SIGINT, signal.SIGHUP, signal.SIGTERM, signal.SIGKILL], ids=lambda sign: sign.name
)
def test_a_write_that_is_stopped_leaves_the_earlier_file(sign, model, ctrl_c):
    header, rows = Path("events.csv").read_text().split("\n", 1)
    Path("long.csv").write_text(f"{header}\n{rows * 50}")
    Path("out.csv").write_text("earlier")
    command = ["hepmargin", "svm", "apply", "svm.weights.xml", *["long.csv"] * 30, "--out", "out.csv"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not any(path.stat().st_size for path in Path().glob(".*.out.csv")):
            assert process.poll() is None
            time.sleep(0.005)
        process.send_signal(sign)
        assert process.communicate(timeout=20)[1] == ""
    assert Path("out.csv").read_text() == "earlier"
    if sign != signal.SIGKILL:
        assert process.returncode == 128 + sign
        assert not list(Path().glob(".*"))


def test_a_full_disk_leaves_a_training_folder_all_old(events, hepmargin):
    words = "svm train events.csv --label Label --signal s --out model --variables"
    assert hepmargin(words, "mass").code == 0
    earlier = {path.name: path.read_bytes() for path in Path("model").iterdir()}
    size = (len(earlier["svm.weights.xml"]) + len(earlier["report.html"])) // 2  # the weights fit, but not the report
    limit = f"import os, resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"
    limited = [sys.executable, "-c", f"{limit}; os.execvp('hepmargin', {['hepmargin', *words.split(), 'pt']})"]
    run = subprocess.run(limited, capture_output=True, text=True, check=False)
    assert (run.returncode, "report.html" in run.stderr) == (6, True), run.stderr
    assert {path.name: path.read_bytes() for path in Path("model").iterdir()} == earlier
