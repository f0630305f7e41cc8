import pytest


@pytest.fixture(autouse=True)
def _scratch_directory(tmp_path, monkeypatch):
    """TMVA writes to the working directory."""
    monkeypatch.chdir(tmp_path)
