"""CSV and TSV files."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from dermdesk.errors import InputError
from dermdesk.tables import limits
from dermdesk.tables.grid import Sheet, filled
from dermdesk.tables.safe_csv import unguard

# One Windows code page for each alphabet: on a few accented words, two would be a coin toss.
# Mac Roman would even win over UTF-8 in a file with few accents.
_ENCODINGS = [
    "utf_8",
    "utf_16",
    "utf_32",
    "utf_16_le",
    "utf_16_be",
    "cp1252",
    "latin_1",
    "cp1251",
    "cp1253",
]
# Where two fit equally well, the earlier wins: commas also stand inside numbers and names.
_DELIMITERS = "\t;|,"
_LETTER = re.compile(r"[^\W\d_]")


def text_sheet(data: bytes, file: str) -> Sheet:
    from charset_normalizer import from_bytes

    _check_size(data, file)
    found = from_bytes(data, cp_isolation=_ENCODINGS, threshold=10).best()
    encoding = found.encoding if found and found.encoding != "utf_8" else "utf_8_sig"
    del found
    text = io.TextIOWrapper(io.BytesIO(data), encoding, errors="replace", newline="")
    head = text.read(200_000)
    if "\0" in head or head.lstrip().startswith(("<", "%PDF", "{")):
        raise InputError(
            f"{file} is not a spreadsheet: it holds binary data or markup. "
            "Save it as xlsx, xls, ods, CSV or TSV."
        )
    text.seek(0)
    reader = csv.reader(text, delimiter=_delimiter(head), skipinitialspace=True, strict=True)
    rows: list[list[str]] = []
    # Keeping one copy of each distinct cell saves most of the memory, and so most of the time.
    seen: dict[str, str] = {}
    try:
        for row in reader:
            if len(row) > limits.MAX_COLUMNS:
                limits.check_extent(1, max(len(row) * filled(row), 1), file)
            rows.append(list(map(seen.setdefault, row, row, strict=True)))
    except csv.Error as error:
        raise InputError(
            f"Row {len(rows) + 1} of {file} cannot be read ({error}). A quotation mark is "
            "unmatched, or the file is cut off."
        ) from error
    if guarded := {
        cell: plain for cell in seen if "'" in cell and (plain := unguard(cell)) != cell
    }:
        rows = [list(map(guarded.get, row, row, strict=True)) for row in rows]
    return Sheet("", rows, unterminated=not data.endswith((b"\n", b"\r", b"\n\0", b"\r\0")))


def _delimiter(head: str) -> str:
    lines = head.splitlines(keepends=True)
    fits = {sign: _fit(lines, sign) for sign in _DELIMITERS if sign in head}
    if any(fits.values()):
        return max(fits, key=fits.__getitem__)
    # In a single column, a comma belongs to its cell, unless the file holds nothing else.
    return "\t" if head.strip(",;\r\n ") else max(",;", key=head.count)


def _fit(lines: list[str], delimiter: str) -> int:
    """How many of the first rows this delimiter cuts into as many cells as some header."""
    try:
        rows = list(islice(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 300))
    except csv.Error:
        return 0
    widths = Counter(map(len, rows))
    rows.sort(key=lambda row: -widths[len(row)])
    headers = (row for row in rows if sum(bool(_LETTER.search(cell)) for cell in row) > 1)
    return next((widths[len(row)] for row in headers), 0)


def _check_size(data: bytes, file: str) -> None:
    # Spreadsheets save formatted but empty rows below the table, up to their last row.
    used = data.rstrip(b",;\t\r\n \0")
    rows = max(used.count(b"\n"), used.count(b"\r")) + 1
    limits.check_extent(rows, 1, file)
    if len(data) > limits.MAX_CELLS:
        limits.check_extent(rows, max(map(data.count, b",;\t|")) // rows + 1, file)
