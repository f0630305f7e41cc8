"""The manual's examples run, and what it copies from the code is current."""

import importlib
import re
import subprocess
import sys

import pytest

import hepmargin._core as core
from samples import CHECKOUT

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
# The shell examples of the other pages install software or run benchmarks.
SHELL_PAGES = {"command-line.md", "new-potential.md", "svm-analysis.md"}


def examples(page):
    """One script: the page's Python, its shell lines, and the files that it shows under a comment with their name."""
    steps = []
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE):
        if language == "python":
            steps.append(block)
        elif language == "sh" and page.name in SHELL_PAGES:
            steps.append(f"__import__('subprocess').run(['bash', '-ec', {block!r}], check=True)")
        elif named := re.match(r"(?:#|//) (\w+\.\w+)\n", block):
            steps.append(f"__import__('pathlib').Path({named[1]!r}).write_text({block!r})")
    return "\n".join(steps)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    (tmp_path / "examples.py").write_text(examples(page))
    run = subprocess.run([sys.executable, "examples.py"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:|#)([\w./-]+\.\w+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []


def test_option_table_is_the_codes():
    rows = [f"| `{row.name}` | `{row.default}` | {row.accepted} | {row.help} |\n" for row in core.option_table()]
    assert "".join(rows) in (CHECKOUT / "docs" / "api.md").read_text()


@pytest.mark.parametrize("module", ["svm", "validation", "stats", "report", "bfb", "io"])
def test_the_api_page_has_every_public_name(module):
    page = (CHECKOUT / "docs" / "api.md").read_text()
    assert [name for name in importlib.import_module(f"hepmargin.{module}").__all__ if f"`{name}`" not in page] == []
