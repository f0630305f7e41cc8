import os

import pytest

from hepmargin import io, svm
from hepmargin.errors import InputError, OutputError
from hepmargin.runtime.files import atomic_write, written_together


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


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("table.csv", lambda path: io.write(path, x=[1])),
        ("svm.xml", lambda path: svm.SVC().fit([[0], [1]], [0, 1]).save(path)),
    ],
    ids=["Python", "C++"],
)
def test_a_write_makes_folders_follows_a_link_and_keeps_permissions(name, write, tmp_path):
    real, link, pipe = tmp_path / "new" / "folder" / name, tmp_path / name, tmp_path / f"pipe-{name}"
    write(real)
    expected = real.read_bytes()
    real.write_text("earlier")
    real.chmod(0o660)
    link.symlink_to(real)
    write(link)
    assert (link.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (True, expected, 0o660)

    os.mkfifo(pipe)
    with pytest.raises(InputError, match="not a plain file"):
        write(pipe)
    with pytest.raises(OutputError, match="Cannot write"):
        write(real / name)


def test_files_that_belong_together_are_all_old_or_all_new(tmp_path):
    def write(text, second):
        with written_together():
            for path in tmp_path / "first", second:
                with atomic_write(path) as scratch:
                    scratch.write_text(text)

    write("old", tmp_path / "second")
    with pytest.raises(OutputError):
        write("new", tmp_path / "second" / "below")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old", "old"]
