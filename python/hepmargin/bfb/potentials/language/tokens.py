"""Splits a formula into tokens, and reads them one after another."""

import re

from hepmargin.errors import InputError

# A letter or underscore, then letters, digits and underscores. Unicode counts superscripts among those, but we do not.
NAME = r"[^\W\d²³⁴](?:(?![²³⁴])\w)*"
PLUS_CONJUGATE = "h.c."

_CONJUGATE = r"(?i:[hc]\. ?c\b\.?)"  # h.c. or c.c.
_MANTISSA = r"(?:[0-9]{1,40}\.?[0-9]{0,40}|\.[0-9]{1,40})"
_EXPONENT = r"(?:[eEdD][-+]?[0-9]{1,2})"  # Fortran writes 1.0D0
_TOKEN = re.compile(rf"{_CONJUGATE}|{_MANTISSA}{_EXPONENT}?|{NAME}|\*\*|\S")

_SPELLINGS = {"**": "^", "−": "-", "–": "-", "·": "*", "×": "*", "'": "†", "’": "†", "dagger": "†"}
_QUOTED_TOKENS = 6  # before the place of an error


class Tokens:
    """A cursor over the tokens of one formula. Each token comes in its standard spelling, and the end is ""."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._matches = list(_TOKEN.finditer(source))
        self._tokens = [_standard_spelling(match[0]) for match in self._matches]
        self.position = 0

    def peek(self, ahead: int = 0) -> str:
        place = self.position + ahead
        return self._tokens[place] if place < len(self._tokens) else ""

    def advance(self) -> None:
        self.position += 1

    def accept(self, *choices: str) -> str:
        """Take the next token if it is one of the choices, and return it. Otherwise return ""."""
        token = self.peek()
        if token not in choices:
            return ""
        self.advance()
        return token

    def text_from(self, first: int) -> str:
        """The source from the token at position `first` to the last one taken, on one line."""
        begin = self._matches[max(first, 0)].start()
        end = self._matches[self.position - 1].end()
        return " ".join(self._source[begin:end].split())

    def unexpected(self, wanted: str) -> InputError:
        """The error to raise when the next token is not what is `wanted`."""
        context = f" after '{self.text_from(self.position - _QUOTED_TOKENS)}'" if self.position else ""
        found = repr(self.peek()) if self.peek() else "the end"
        return InputError(f"expected {wanted}{context}, but found {found}.")


def _standard_spelling(token: str) -> str:
    if token.lower().startswith(("h.", "c.")):
        return PLUS_CONJUGATE
    return _SPELLINGS.get(token, token)
