import signal
from types import SimpleNamespace

import pandas as pd
import pytest

from samples import shared_file


@pytest.fixture(scope="session")
def higgs():
    """The H→ττ sample: all 30 variables, the paper's six, labels, weights and ids."""
    table = pd.read_csv(shared_file("events/higgsml.csv"))
    six = "mass_MMC mass_transverse_met_lep deltar_tau_lep pt_ratio_lep_tau met_phi_centrality"
    return SimpleNamespace(
        all=table.filter(regex="^(DER|PRI)_"),
        six=table[[*(f"DER_{name}" for name in six.split()), "PRI_met"]],
        y=(table.Label == "s").to_numpy(),
        w=table.NormWeight.to_numpy(),
        id=table.EventId.to_numpy(),
    )


@pytest.fixture(autouse=True)
def _scratch_directory(tmp_path, monkeypatch):
    """TMVA writes to the working directory."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def ctrl_c():
    """Lets SIGINT reach the processes that a test starts. In a background job they would inherit an ignored one."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    previous_hangup = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # which nohup ignores in the same way
    yield
    signal.signal(signal.SIGINT, previous)
    signal.signal(signal.SIGHUP, previous_hangup)
