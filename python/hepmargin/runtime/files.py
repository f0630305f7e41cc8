"""Writing files so that a reader sees the old content or the new, never a part."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from hepmargin.errors import InputError, OutputError

type PathName = str | os.PathLike[str]

_MAX_SEARCHED_BYTES = 2**26


class _Draft(NamedTuple):
    scratch: Path
    target: Path


_unfinished: set[Path] = set()
_waiting: ContextVar[list[_Draft] | None] = ContextVar("waiting", default=None)  # for the end of `written_together`


@contextmanager
def atomic_write(path: PathName) -> Iterator[Path]:
    """Yield a scratch path to write to, which replaces `path` if the block ends without an error.

    The scratch path has the same ending, for libraries that choose a format by it. Missing folders are made. As with
    a plain write, a link is followed and a file keeps its permissions.
    """
    _require_plain(path)
    target = Path(os.path.realpath(path))
    scratch = target.parent / f".{secrets.token_hex(6)}.{Path(path).name[-50:]}"
    with _naming_failures(path), _drafts() as drafts:
        target.parent.mkdir(parents=True, exist_ok=True)
        _unfinished.add(scratch)
        try:
            yield scratch
            with scratch.open("rb") as written:
                os.fsync(written.fileno())
        except BaseException:
            _discard(scratch)
            raise
        with suppress(OSError):  # there is no earlier file, or the file system has no permissions
            shutil.copymode(target, scratch)
        drafts.append(_Draft(scratch, target))


@contextmanager
def written_together() -> Iterator[None]:
    """No `atomic_write` of this thread replaces its file until the block ends. After an error, none does."""
    with _drafts() as drafts:
        outside = _waiting.set(drafts)
        try:
            yield
        finally:
            _waiting.reset(outside)


@contextmanager
def _drafts() -> Iterator[list[_Draft]]:
    """A list for finished files. They are renamed when this block ends, or else a `written_together` around it."""
    waiting = _waiting.get()
    if waiting is not None:
        yield waiting
        return
    drafts: list[_Draft] = []
    try:
        yield drafts
        for scratch, target in drafts:
            with _naming_failures(target):
                scratch.replace(target)
    finally:
        for scratch, _ in drafts:
            _discard(scratch)


def _discard(scratch: Path) -> None:
    scratch.unlink(missing_ok=True)
    _unfinished.discard(scratch)


@contextmanager
def _naming_failures(path: PathName) -> Iterator[None]:
    try:
        yield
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


def require_ours(path: Path, mark: str, *, marked_file: Path | None = None) -> None:
    """Refuse to replace a file whose name the user did not choose, unless hepmargin wrote it.

    Ours hold the text `mark`. A file that cannot hold one is told by the `marked_file` that goes with it.
    """
    if not path.is_file() or path.stat().st_size == 0:
        return
    with suppress(OSError), (marked_file or path).open("rb") as file:
        if mark.encode() in file.read(_MAX_SEARCHED_BYTES):
            return
    raise InputError(
        f"{path} would be replaced, but hepmargin did not write it. Move it, or give the output another name."
    )


@contextmanager
def unchanged(path: Path) -> Iterator[None]:
    """For a block that makes a file's next version from its present one, which would lose what another job adds."""

    def version() -> tuple[int, int, int] | None:
        if not path.exists():
            return None
        status = path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns

    before = version()
    yield
    if version() != before:
        raise OutputError(f"Another program wrote {path} meanwhile. Run again, or give each job a file of its own.")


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
