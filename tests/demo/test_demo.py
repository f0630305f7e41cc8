import json
import subprocess

import uproot


def test_demo(tmp_path):
    run = subprocess.run(
        ["hepmargin", "demo", "--json", "--out", tmp_path], capture_output=True, text=True, check=False
    )
    assert run.returncode == 0, run.stderr
    rows = {row["method"]: row["value"] for row in json.loads(run.stdout)}
    assert rows["KernelSVM"] > rows["BDT"] - 0.005 > 0.74
    assert rows["BFB network"] >= 0.98
    assert min(rows["BFB in TMVA"], rows["BFB in PyKeras"]) > 0.99
    for plot in ("higgs-roc.png", "2hdm-slice.png"):
        assert (tmp_path / plot).read_bytes().startswith(b"\x89PNG")

    # TMVAGui's ROC button runs this, and writes the picture only if the file has what it needs.
    subprocess.run(
        ["root", "-l", "-b", "-q", "-e", 'TMVA::efficiencies("higgs", "higgs-tmva.root")'], cwd=tmp_path, check=True
    )
    assert (tmp_path / "higgs" / "plots" / "rejBvsS.png").exists()
    with uproot.open(tmp_path / "higgs-tmva.root") as file:
        assert "higgs/Method_KernelSVM/KernelSVM/MVA_KernelSVM_rejBvsS" in file
