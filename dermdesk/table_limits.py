"""Refuse a spreadsheet that is far too large before it is loaded."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO
from zipfile import ZipFile

from dermdesk.errors import InputError

MAX_FILE_MB = 150
MAX_EXPANDED_MB = 400
MAX_ROWS = 500_000
MAX_COLUMNS = 2_000
MAX_CELLS = 12_000_000

# A sheet's number within its part of the archive, and its rows and columns so far.
_Extent = tuple[int, int, int]

_CHUNK = 1 << 20
_XLSX_SIZE = re.compile(rb' r="([A-Z]*)(\d{1,12})"')
_XLSX_FAR_COLUMN = re.compile(rb' r="([A-Z]{2,3})\d+"[^>]*(?<!/)>')
_ODS_ROWS = re.compile(rb'rows-repeated="(\d{1,12})"')
_ODS_COLUMNS = re.compile(rb'columns-repeated="(\d{1,12})"')


def check_file_size(path: Path) -> None:
    if path.stat().st_size > MAX_FILE_MB * 1_000_000:
        raise InputError(f"{path.name} is over the limit of {MAX_FILE_MB} MB for a spreadsheet.")


def check_extent(rows: int, columns: int, file: str) -> None:
    _check(rows, MAX_ROWS, "rows", file)
    _check(columns, MAX_COLUMNS, "columns", file)
    _check(rows * columns, MAX_CELLS, "cells", file)


def _check(count: int, limit: int, what: str, file: str) -> None:
    if count > limit:
        raise InputError(
            f"{file} is over the limit of {limit:,} {what}. "
            "Delete what is not needed, and any stray cell far from the table."
        )


def check_text(data: bytes, file: str) -> None:
    # Spreadsheets save formatted but empty rows below the table, up to their last row.
    used = data.rstrip(b",;\t\r\n \0")
    rows = max(used.count(b"\n"), used.count(b"\r")) + 1
    check_extent(rows, 1, file)
    if len(data) > MAX_CELLS:
        check_extent(rows, max(map(data.count, b",;\t|")) // rows + 1, file)


def check_archive(data: bytes, file: str) -> None:
    """Check an xlsx or ods file. Its reader allots memory for the whole used range at once."""
    with ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        if sum(member.file_size for member in members) > MAX_EXPANDED_MB * 1_000_000:
            raise InputError(
                f"{file} expands to more than the limit of {MAX_EXPANDED_MB} MB. "
                "Save the table alone as CSV."
            )
        cells: dict[tuple[str, int], int] = {}
        for member in members:
            with archive.open(member) as stream:
                if member.filename == "content.xml":
                    extents = _ods_extents(stream)
                else:
                    extents = _xlsx_extents(stream, "worksheets/" in member.filename)
                for sheet, rows, columns in extents:
                    check_extent(rows, columns, file)
                    cells[member.filename, sheet] = rows * columns
                    _check(sum(cells.values()), MAX_CELLS, "cells", file)


def _xlsx_extents(stream: IO[bytes], is_sheet: bool) -> Iterator[_Extent]:
    """The used range so far. Other parts are only read through, which checks their stated size."""
    rows = columns = 1
    overlap = b""
    while fresh := stream.read(_CHUNK):
        if not is_sheet:
            continue
        chunk, overlap = overlap + fresh, fresh[-200:]
        last_value = max(chunk.rfind(b"v>"), chunk.rfind(b"is>"), 0)
        names = set(_XLSX_FAR_COLUMN.findall(chunk))
        if last := _XLSX_SIZE.match(chunk, max(chunk.rfind(b' r="', 0, last_value), 0)):
            rows = max(rows, int(last[2]))
            names.add(last[1])
        columns = max([columns, *map(column_number, names)])
        yield 0, rows, columns


def column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _ods_extents(stream: IO[bytes]) -> Iterator[_Extent]:
    """The used range so far, counting the repeats with which ods abbreviates rows and cells."""
    sheet, rows, columns, unfinished = 0, 0, 1, b""
    while fresh := stream.read(max(_CHUNK, len(unfinished))):
        *finished, unfinished = (unfinished + fresh).split(b"</table:table-row>")
        for row in finished:
            if (start := row.rfind(b"<table:table ")) >= 0:
                sheet, rows, columns, row = sheet + 1, 0, 1, row[start:]
            rows += row.count(b"<table:table-row") + _repeats(_ODS_ROWS, row)
            if (last_value := row.rfind(b"value-type=")) >= 0:
                used = row[row.rfind(b"<table:table-row") : row.find(b">", last_value)]
                cells = used.count(b"<table:table-cell") + _repeats(_ODS_COLUMNS, used)
                columns = max(columns, cells)
                yield sheet, rows, columns
        yield -1, 1, unfinished.count(b"value-type=") // 2


def _repeats(pattern: re.Pattern[bytes], xml: bytes) -> int:
    return sum(int(count) - 1 for count in pattern.findall(xml))
