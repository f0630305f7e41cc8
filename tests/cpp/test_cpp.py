import subprocess


def test_cpp_core():
    result = subprocess.run(["hepmargin-tests"], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
