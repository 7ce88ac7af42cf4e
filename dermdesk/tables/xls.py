"""An xls file's size and its number formats."""

import io
from collections.abc import Iterator
from struct import unpack_from

from dermdesk.tables.grid import Appearance
from dermdesk.tables.limits import Extents
from dermdesk.tables.number_formats import from_code

# The kinds of record, from Excel 97 on. An older sheet is too small to pass a limit.
_END, _PASSWORD, _SHEET, _STYLE, _FORMAT, _SIZE = 0x0A, 0x2F, 0x85, 0xE0, 0x41E, 0x200
_ONE_NUMBER, _RUN_OF_NUMBERS = (0x06, 0x203, 0x27E), 0xBD


def survey(data: bytes, file: str) -> dict[int, Appearance]:
    from olefile import OleFileIO

    with OleFileIO(io.BytesIO(data)) as container:
        if not container.exists("Workbook"):
            return {}
        stream = container.openstream("Workbook").read()
    starts, styles, formats = [], [], {}
    for kind, body in _records(stream, 0):
        if kind == _PASSWORD:
            return {}
        if kind == _SHEET:
            starts.append(unpack_from("<I", body)[0])
        elif kind == _STYLE:
            styles.append(unpack_from("<2xH", body)[0])
        elif kind == _FORMAT:
            # Its text has one byte to a character, or two.
            key, wide = unpack_from("<H2xB", body)
            formats[key] = from_code(
                body[5:].decode("utf_16_le" if wide & 1 else "latin_1", "replace")
            )
    extents = Extents(file)
    for start in starts:
        size = next((body for kind, body in _records(stream, start) if kind == _SIZE), b"")
        if len(size) >= 12:
            extents.reach(start, *unpack_from("<4xI2xH", size))
    shown = {n: found for n, key in enumerate(styles) if (found := formats.get(key))}
    return {
        index: Appearance(
            [(row, column, shown[n]) for row, column, n in _numbers(stream, start) if n in shown]
        )
        for index, start in enumerate(starts if shown else ())
    }


def _records(stream: bytes, at: int) -> Iterator[tuple[int, bytes]]:
    """The kind and body of each record of the workbook's head, or of one sheet."""
    while at + 4 <= len(stream):
        kind, length = unpack_from("<HH", stream, at)
        if kind == _END:
            return
        yield kind, stream[at + 4 : at + 4 + length]
        at += 4 + length


def _numbers(stream: bytes, start: int) -> Iterator[tuple[int, int, int]]:
    """The row, column and style of each number on a sheet."""
    for kind, body in _records(stream, start):
        if kind in _ONE_NUMBER:
            yield unpack_from("<3H", body)
        elif kind == _RUN_OF_NUMBERS:
            row, first = unpack_from("<2H", body)
            for column, at in enumerate(range(4, len(body) - 2, 6), first):
                yield row, column, unpack_from("<H", body, at)[0]
