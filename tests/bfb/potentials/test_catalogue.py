import pytest

from hepmargin import bfb
from hepmargin.errors import InputError
from samples import CHECKOUT


def test_unknown_names_and_unreadable_files(tmp_path):
    with pytest.raises(InputError, match="one of 2hdm"):
        bfb.potential("2hmd")
    with pytest.raises(InputError, match="Cannot read"):
        bfb.potential(tmp_path / "absent.txt")
    (tmp_path / "wide.txt").write_text("real: x", encoding="utf-16")
    with pytest.raises(InputError, match="Save it as UTF-8"):
        bfb.potential(tmp_path / "wide.txt")


def test_the_manual_shows_each_formula_as_it_is():
    manual = (CHECKOUT / "docs/potentials.md").read_text()
    for path in (CHECKOUT / "python/hepmargin/bfb/potentials/formulas").iterdir():
        assert f"### `{path.stem}`\n\n```text\n{bfb.catalogue.formula(path.stem)}```" in manual


@pytest.mark.parametrize("name", bfb.catalogue.names())
def test_the_catalogue_passes_the_review_that_it_skips(name):
    assert bfb.Potential.from_text(bfb.catalogue.formula(name)) == bfb.potential(name)
