"""Writing files so that a reader sees the old content or the new, never a part."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hepmargin.errors import InputError, OutputError

type PathName = str | os.PathLike[str]

_unfinished: set[Path] = set()


@contextmanager
def atomic_write(path: PathName) -> Iterator[Path]:
    """Yield a scratch path to write to, which replaces `path` if the block ends without an error.

    The scratch path has the same ending, for libraries that choose a format by it. Missing folders are made. As with
    a plain write, a link is followed and a file keeps its permissions.
    """
    _require_plain(path)
    target = Path(os.path.realpath(path))
    scratch = target.parent / f".{secrets.token_hex(6)}.{Path(path).name[-50:]}"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        _unfinished.add(scratch)
        try:
            yield scratch
            with scratch.open("rb") as written:
                os.fsync(written.fileno())
            with suppress(OSError):  # there is no earlier file, or the file system has no permissions
                shutil.copymode(target, scratch)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
            _unfinished.discard(scratch)
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {error.strerror or error}.") from error


def remove_unfinished() -> None:
    """For a process that is about to end without leaving its `atomic_write` blocks."""
    for scratch in list(_unfinished):
        scratch.unlink(missing_ok=True)


def require_new(outputs: Iterable[PathName], inputs: Iterable[PathName]) -> None:
    """Refuse to write over an input, under any of its names, or over a folder or a device."""
    read = {file_identity(path) for path in inputs if os.path.exists(path)}
    for output in outputs:
        if os.path.exists(output) and file_identity(output) in read:
            raise InputError(f"Writing {Path(output)} would replace an input. Give the output another name.")
        _require_plain(output)


def file_identity(path: PathName) -> tuple[int, int]:
    """The same for every name and link of one file."""
    status = os.stat(path)
    return status.st_dev, status.st_ino


def _require_plain(output: PathName) -> None:
    if os.path.exists(output) and not os.path.isfile(output):
        raise InputError(f"Cannot write {output}: it exists, and is not a plain file. Give another name.")


def make_folder(path: PathName) -> None:
    """For long work, which should learn at its start that its results would have no place."""
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path).close()
    except OSError as error:
        raise OutputError(f"Cannot write in the folder {path}: {error.strerror}.") from error
