"""What a number format adds that changes a cell's meaning: leading zeros, a limit, a unit."""

import re
from typing import NamedTuple

_NUMBER = re.compile(r"\d+(?:\.\d+)?")
# Quoted text, an escaped character, spacing, a colour or a language, and any other character.
_TOKEN = re.compile(r'"([^"]*)"|\\(.)|[_*].|\[(?:[A-Za-z]+\d*|\$-\w+)\]|(General|.)', re.IGNORECASE)
_SHOWN = re.compile(r"\s*([<>≤≥]=?)?\s*(\d[\d.,]*+)(?![Ee][+-]\d)\s*((?:/\s*)?[^\W\d_].{0,30})?")
_MOST_DIGITS = 30


class NumberFormat(NamedTuple):
    limit: str
    digits: int
    unit: str

    def show(self, text: str) -> str:
        """The number is never rounded, as the spreadsheet would."""
        if not _NUMBER.fullmatch(text):
            return text
        padded = text.zfill(self.digits) if text.isdecimal() else text
        return f"{self.limit}{padded} {self.unit}".rstrip()


def from_code(code: str) -> NumberFormat | None:
    """From a code such as `000` or `0.00 "cm"`. None if it adds nothing."""
    shown = ""
    for quoted, escaped, plain in _TOKEN.findall(code):
        if plain == ";":
            break
        if plain in ("0", "#", "?") or plain.casefold() == "general":
            plain = "0" if plain == "0" else "1"
        elif plain.isascii() and plain.isalpha():
            # A date, a time or an exponent.
            return None
        shown += quoted + escaped + plain
    return from_shown(shown)


def from_shown(text: str) -> NumberFormat | None:
    """From a number as the spreadsheet shows it. None if its format adds nothing."""
    if not (parts := _SHOWN.fullmatch(text)):
        return None
    limit, number, unit = parts.groups("")
    padded = number.isdecimal() and number[0] == "0" and 1 < len(number) <= _MOST_DIGITS
    found = NumberFormat(limit, len(number) * padded, unit.strip())
    return found if any(found) else None
