"""An xlsx file's size, and the numbers that it shows with leading zeros."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import IO
from xml.etree import ElementTree
from zipfile import ZipFile

from dermdesk.tables.grid import Appearance, column_number, padding
from dermdesk.tables.limits import CHUNK, Extents, check_stated_sizes

_STYLES, _WORKBOOK, _LINKS = "xl/styles.xml", "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
_SIZE = re.compile(rb' r="([A-Z]*)(\d{1,12})"')
_FAR_COLUMN = re.compile(rb' r="([A-Z]{2,3})\d+"[^>]*(?<!/)>')


def survey(archive: ZipFile, file: str) -> dict[int, Appearance]:
    extents = Extents(file)
    sheets = [member for member in archive.infolist() if "worksheets/" in member.filename]
    check_stated_sizes(archive, {member.filename for member in sheets})
    for member in sheets:
        with archive.open(member) as stream:
            for rows, columns in _used_range(stream):
                extents.reach(member.filename, rows, columns)
    if not {_STYLES, _WORKBOOK, _LINKS} <= set(archive.namelist()):
        return {}
    if not (digits := _digits_by_style(ElementTree.fromstring(archive.read(_STYLES)))):
        return {}
    cell = rb'<(?:\w+:)?c(?=[^<>]* s="(%s)")[^<>]* r="([A-Z]+)(\d+)"' % b"|".join(digits)
    return {
        index: Appearance(
            [
                (int(row) - 1, column_number(letters) - 1, digits[style])
                for style, letters, row in re.findall(cell, archive.read(part))
            ]
        )
        for index, part in enumerate(_sheet_parts(archive))
        if part in archive.namelist()
    }


def _used_range(stream: IO[bytes]) -> Iterator[tuple[int, int]]:
    """The used range so far."""
    rows = columns = 1
    overlap = b""
    while fresh := stream.read(CHUNK):
        chunk, overlap = overlap + fresh, fresh[-200:]
        last_value = max(chunk.rfind(b"v>"), chunk.rfind(b"is>"), 0)
        names = set(_FAR_COLUMN.findall(chunk))
        if last := _SIZE.match(chunk, max(chunk.rfind(b' r="', 0, last_value), 0)):
            rows = max(rows, int(last[2]))
            names.add(last[1])
        columns = max([columns, *map(column_number, names)])
        yield rows, columns


def _digits_by_style(styles: ElementTree.Element) -> dict[bytes, int]:
    digits = {
        entry.get("numFmtId"): count
        for entry in styles.iterfind("{*}numFmts/{*}numFmt")
        if (count := padding(entry.get("formatCode", "")))
    }
    return {
        b"%d" % index: digits[style.get("numFmtId")]
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if style.get("numFmtId") in digits
    }


def _sheet_parts(archive: ZipFile) -> list[str]:
    """Each sheet's file in the archive, in the workbook's order."""
    parts = {
        link.get("Id"): str(PurePosixPath("/xl", link.get("Target", "")))[1:]
        for link in ElementTree.fromstring(archive.read(_LINKS))
    }
    return [
        next((parts.get(value, "") for key, value in sheet.items() if key.endswith("}id")), "")
        for sheet in ElementTree.fromstring(archive.read(_WORKBOOK)).iterfind("{*}sheets/{*}sheet")
    ]
