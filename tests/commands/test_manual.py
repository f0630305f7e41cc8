"""The shell examples of the manual run, on the files that its first Python example writes."""

import re
import shlex

from samples import CHECKOUT


def test_shell_examples_run(hepmargin):
    page = (CHECKOUT / "docs" / "command-line.md").read_text()
    exec(re.search(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE)[1], {})
    lines = "".join(re.findall(r"^```sh\n(.*?)^```", page, re.DOTALL | re.MULTILINE)).splitlines()
    assert len(lines) > 5
    for program, *words in map(shlex.split, lines):
        run = hepmargin("", *words)
        assert (program, run.code) == ("hepmargin", 0), run.err
