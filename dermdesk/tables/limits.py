"""Refuse a spreadsheet that is far too large before it is loaded."""

from collections.abc import Container, Hashable
from math import prod
from pathlib import Path
from zipfile import ZipFile

from dermdesk.errors import InputError

MAX_FILE_MB = 150
MAX_EXPANDED_MB = 400
MAX_ROWS = 500_000
MAX_COLUMNS = 2_000
MAX_CELLS = 12_000_000

# Archives are read in pieces of this many bytes, so that a refusal comes early.
CHUNK = 1 << 20


def check_file_size(path: Path) -> None:
    if path.stat().st_size > MAX_FILE_MB * 1_000_000:
        raise InputError(f"{path.name} is over the limit of {MAX_FILE_MB} MB for a spreadsheet.")


def check_expansion(archive: ZipFile, file: str) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_EXPANDED_MB * 1_000_000:
        raise InputError(
            f"{file} expands to more than the limit of {MAX_EXPANDED_MB} MB. "
            "Save the table alone as CSV."
        )


def check_stated_sizes(archive: ZipFile, surveyed: Container[str]) -> None:
    """Read the other parts through, which fails on one that is larger than it says."""
    for member in archive.infolist():
        if member.filename not in surveyed:
            with archive.open(member) as stream:
                while stream.read(CHUNK):
                    pass


def check_extent(rows: int, columns: int, file: str) -> None:
    _check(rows, MAX_ROWS, "rows", file)
    _check(columns, MAX_COLUMNS, "columns", file)
    _check(rows * columns, MAX_CELLS, "cells", file)


class Extents:
    """The used ranges of a workbook's sheets, each checked as it grows, and all together."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._ranges: dict[Hashable, tuple[int, int]] = {}

    def reach(self, sheet: Hashable, rows: int, columns: int) -> None:
        height, width = self._ranges.get(sheet, (0, 0))
        self._ranges[sheet] = used = max(height, rows), max(width, columns)
        check_extent(*used, self._file)
        _check(sum(map(prod, self._ranges.values())), MAX_CELLS, "cells", self._file)


def _check(count: int, limit: int, what: str, file: str) -> None:
    if count > limit:
        raise InputError(
            f"{file} is over the limit of {limit:,} {what}. Delete what is not needed, and any "
            "stray cell far from the table."
        )
