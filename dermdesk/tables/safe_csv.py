"""CSV that is safe to open in a spreadsheet, and that reads back as it was written."""

import codecs
import csv
import io
import math
import re
from collections.abc import Iterable
from itertools import chain

# Where the list separator is a semicolon or a tab, a spreadsheet starts a new cell after one.
_CELL_START = r"(?:^|(?<=[;\t\r\n]))"
_FORMULA_AHEAD = r"""(?=['"\s]*[=+\-@＝＋－＠])"""
_UNGUARDED = re.compile(_CELL_START + _FORMULA_AHEAD)
_GUARD = re.compile(_CELL_START + "'" + _FORMULA_AHEAD)
_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")


def guard(text: str) -> str:
    """Put an apostrophe before whatever a spreadsheet would run as a formula."""
    return text if _NUMBER.fullmatch(text) else _UNGUARDED.sub("'", text)


def unguard(text: str) -> str:
    """The inverse of `guard`."""
    return _GUARD.sub("", text)


def csv_lines(rows: Iterable[Iterable[object]]) -> bytes:
    """UTF-8 lines. None and NaN are empty, and only text is guarded."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(map(_cell, row) for row in rows)
    return buffer.getvalue().encode("utf-8", "backslashreplace")


def csv_file(header: Iterable[str], rows: Iterable[Iterable[object]]) -> bytes:
    """A whole file. Excel needs the byte-order mark to read anything beyond ASCII."""
    data = csv_lines(chain([header], rows))
    return data if data.isascii() else codecs.BOM_UTF8 + data


def _cell(value: object) -> object:
    if isinstance(value, str):
        return guard(value)
    return None if isinstance(value, float) and math.isnan(value) else value
