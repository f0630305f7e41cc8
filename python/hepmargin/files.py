"""Writing files so that a reader sees the old content or the new, never a part."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hepmargin.errors import InputError


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path to write to, which replaces `path` if the block ends without an error.

    The scratch path has the same ending, for libraries that choose a format by it. Missing folders are made.
    """
    target = Path(path)
    scratch = target.parent / f".{secrets.token_hex(6)}.{target.name[-100:]}"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            with scratch.open("rb") as written:
                os.fsync(written.fileno())
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror or error}.") from error
