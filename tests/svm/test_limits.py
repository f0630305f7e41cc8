"""Input past the stated limits is refused at once, and a write that fails or is killed spoils nothing."""

import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from hepmargin import svm
from hepmargin.errors import InputError
from samples import two_clouds

STORED = Path(__file__).parent / "format_1"


def capped(code, **limits):
    caps = "".join(f"r.setrlimit(r.RLIMIT_{name}, ({value}, {value}))\n" for name, value in limits.items())
    command = [sys.executable, "-c", f"import resource as r, hepmargin._core as core\n{caps}{code}"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def many_machines(text, variables=10_000, classes=100):
    """Two megabytes that would take 38 GB."""
    text = re.sub(r"(<Variable .*?/>\s*)+", '<Variable Expression="x"/>' * variables, text)
    text = re.sub(r"(<Scaling .*?/>\s*)+", re.search("<Scaling .*?/>", text)[0] * variables, text)
    text = re.sub(r"(<Class .*?/>\s*)+", '<Class Name="c"/>' * classes, text)
    text = re.sub('GammaList="[^"]*"', 'GammaList="None"', text).replace('Classes="2"', f'Classes="{classes}"')
    vector = f'<SupportVectors Count="1"><Values>{"0 " * variables}</Values><NaN Count="0"/><Classes>0</Classes>'
    numbers = 'Count="1" Intercept="0" Slope="1" Offset="0" Converged="1" Gap="0" Steps="0"'
    machine = f"<Machine {numbers}><Support>0</Support><Coefficients>1</Coefficients></Machine>"
    body = f"{vector}</SupportVectors>{machine * (classes * (classes - 1) // 2)}"
    return re.sub("<SupportVectors.*</Machine>", body, text, flags=re.DOTALL)


def claiming(count):
    return lambda text: re.sub(r'<SupportVectors Count="\d+"', f'<SupportVectors Count="{count}"', text)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (claiming(10**12), "not a whole number from 0 to 1000000000"),
        (claiming(10**9), "where 3000000000 are expected"),
        (lambda text: text.replace("<Options>", "<a>" * 10**6 + "</a>" * 10**6 + "<Options>"), "more than 64 deep"),
        (lambda text: re.sub('<Kernel Expression="', r"\g<0>" + "(" * 10**6, text), "the limit is 500"),
        (many_machines, "numbers in memory, but the limit is"),
    ],
    ids=["10^12 vectors", "10^9 vectors", "nesting", "brackets", "machines"],
)
def test_a_file_past_a_limit(change, message):
    Path("large.xml").write_text(change((STORED / "binary.weights.xml").read_text()))
    run = capped("core.WeightFile.read('large.xml')", AS=2**30, CPU=5)
    assert re.search(f"ModelFileError: large.xml: .*{re.escape(message)}", run.stderr), run.stderr[-500:]


def test_a_decision_that_overflows_only_with_its_intercept():
    text = (STORED / "binary.weights.xml").read_text()
    text = re.sub('Intercept="[^"]*" Slope="[^"]*"', 'Intercept="1.7e308" Slope="0"', text)
    text = re.sub('<Kernel Expression="[^"]*" Gamma="[^"]*"', '<Kernel Expression="RBF" Gamma="1e-9"', text)
    Path("huge.xml").write_text(re.sub(r"<Coefficients>\S+", "<Coefficients>1e308", text))
    with pytest.raises(InputError, match="overflows in event 0"):
        svm.load("huge.xml").predict_proba([[0, 0, 1]])


def test_a_transformation_that_overflows_before_a_cumulative_distribution():
    text = (STORED / "transformed.weights.xml").read_text()
    gauss, *others = re.findall("<Transform .*?</Transform>", text, re.DOTALL)
    steps = "".join([*others, gauss])
    Path("reordered.xml").write_text(re.sub("<Transform .*</Transform>", steps, text, flags=re.DOTALL))
    with pytest.raises(InputError, match="VarTransform overflows"):
        svm.load("reordered.xml").predict([[1e300, -1e300, 1e300]])


def test_a_file_that_is_too_long():
    with Path("long.xml").open("wb") as file:
        file.truncate(5 * 10**9)
    assert "the limit is 4000000000" in capped("core.WeightFile.read('long.xml')", AS=2**30, CPU=5).stderr


@pytest.mark.parametrize("killed", [False, True], ids=["full disk", "killed"])
def test_a_write_that_stops_midway_keeps_the_earlier_file(killed):
    svm.SVC().fit(*two_clouds()).save("new.xml")
    Path("old.xml").write_text("earlier")
    # Past the size limit, a write fails as on a full disk, or the signal ends the process.
    fatal = "import signal; signal.signal(signal.SIGXFSZ, signal.SIG_DFL)\n" * killed
    run = capped(f"{fatal}core.WeightFile.read('new.xml').write('old.xml')", FSIZE=5000, CORE=0)
    assert Path("old.xml").read_text() == "earlier"
    if killed:
        assert run.returncode == -signal.SIGXFSZ
    else:
        assert "Cannot write old.xml: File too large" in run.stderr
        assert sorted(path.name for path in Path().iterdir()) == ["new.xml", "old.xml"]


def test_work_goes_on_where_fewer_threads_can_start_than_were_asked_for():
    """Each thread's stack counts against a batch system's limit on memory."""
    code = f"""
import numpy as np
model, events = core.Ensemble.read({str(STORED / "binary.weights.xml")!r}), np.ones((100_000, 3))
no_ids = np.empty(0, np.uint64)
alone = model.evaluate(events, no_ids, True, 1, lambda _: None)
used = int(open("/proc/self/statm").read().split()[0]) * r.getpagesize()
r.setrlimit(r.RLIMIT_AS, (used + 2**28,) * 2)
assert (model.evaluate(events, no_ids, True, 1000, lambda _: None) == alone).all()
"""
    assert capped(code, CPU=20).returncode == 0
