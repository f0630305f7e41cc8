"""ROOT's binary form of objects: big-endian numbers, in nested parts that each start with their length."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

# ROOT writes a text's length as one byte, or as this mark and four more bytes.
LONG_TEXT_MARK = 255

_IS_LENGTH = 0x40000000
_NEW_CLASS = 0xFFFFFFFF
_REFERENCE_OFFSET = 2
_IS_LIVE_ON_HEAP = 0x03000000  # bits of a TObject


def packed_text(text: str) -> bytes:
    letters = text.encode(errors="surrogateescape")
    if len(letters) < LONG_TEXT_MARK:
        return struct.pack(">B", len(letters)) + letters
    return struct.pack(">BI", LONG_TEXT_MARK, len(letters)) + letters


class Record:
    """The bytes that follow a key. References between its objects count from the start of the key."""

    def __init__(self, key_bytes: int) -> None:
        self.data = bytearray()
        self._key_bytes = key_bytes

    def numbers(self, layout: str, *values: Any) -> None:
        """`layout` is as for `struct.pack`."""
        self.data += struct.pack(f">{layout}", *values)

    def text(self, text: str) -> None:
        self.data += packed_text(text)

    def null_pointer(self) -> None:
        self.numbers("I", 0)

    @contextmanager
    def members(self, class_version: int) -> Iterator[None]:
        """The members of one class."""
        with self._with_length():
            self.numbers("H", class_version)
            yield

    @contextmanager
    def pointer_to(self, class_name: str) -> Iterator[int]:
        """An object behind a pointer. Yields the number by which later pointers refer to it."""
        reference = self._key_bytes + len(self.data) + _REFERENCE_OFFSET
        with self._with_length():
            self.numbers("I", _NEW_CLASS)
            self.data += class_name.encode() + b"\0"
            yield reference

    def tobject(self) -> None:
        self.numbers("HII", 1, 0, _IS_LIVE_ON_HEAP)

    def tnamed(self, name: str, title: str) -> None:
        with self.members(1):
            self.tobject()
            self.text(name)
            self.text(title)

    @contextmanager
    def tobjarray(self, size: int) -> Iterator[None]:
        """The block writes `size` pointers."""
        with self.members(3):
            self.tobject()
            self.text("")
            self.numbers("ii", size, 0)
            yield

    @contextmanager
    def _with_length(self) -> Iterator[None]:
        start = len(self.data)
        self.numbers("I", 0)
        yield
        struct.pack_into(">I", self.data, start, _IS_LENGTH | (len(self.data) - start - 4))
