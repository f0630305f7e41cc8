import importlib.metadata
import json
import subprocess
import sys

from hepmargin.workflows import installation


def test_info_finds_every_part():
    run = subprocess.run(["hepmargin", "info", "--json"], capture_output=True, text=True, check=True)
    parts = json.loads(run.stdout)["parts"]
    assert [name for name, part in parts.items() if not part["available"]] == []
    assert parts["root"]["detail"] == subprocess.getoutput("root-config --version")
    assert importlib.metadata.version("jax") in parts["bfb"]["detail"]


def test_without_root_it_names_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "ROOT", None)
    monkeypatch.delitem(sys.modules, "tensorflow", raising=False)
    parts = installation.find_parts()
    assert [name for name, part in parts.items() if not part.available] == ["root", "plugin", "pykeras"]
    assert all("root_base" in parts[name].detail for name in ("root", "plugin", "pykeras"))
