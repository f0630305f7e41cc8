import pytest

from hepmargin.errors import InputError
from hepmargin.files import atomic_write


def test_a_failed_write_keeps_the_old_content_and_leaves_nothing_behind(tmp_path):
    target = tmp_path / "new" / "table.csv"
    with atomic_write(target) as scratch:
        assert scratch.suffix == ".csv"
        scratch.write_text("old")

    def fail():
        with atomic_write(target) as scratch:
            scratch.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()
    assert [path.read_text() for path in target.parent.iterdir()] == ["old"]


def test_a_path_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=r"Cannot write .*below"), atomic_write(tmp_path / "file" / "below"):
        pass
