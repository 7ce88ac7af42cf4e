"""An xlsx file's size, its number formats, and its bare formulas."""

import re
from collections.abc import Iterator
from html import unescape
from pathlib import PurePosixPath
from typing import IO
from xml.etree import ElementTree
from zipfile import ZipFile

from dermdesk.tables.grid import Appearance, column_number
from dermdesk.tables.limits import CHUNK, Extents, check_stated_sizes
from dermdesk.tables.number_formats import NumberFormat, from_code

_STYLES, _WORKBOOK, _LINKS = "xl/styles.xml", "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
_SIZE = re.compile(rb' r="([A-Z]*)(\d{1,12})"')
_FAR_COLUMN = re.compile(rb' r="([A-Z]{2,3})\d+"[^>]*(?<!/)>')
_NO_RESULT = re.compile(rb'<c r="([A-Z]+)(\d+)"[^<>]*><f>([^<]*)</f>(?:<v ?/>|<v>0?</v>)?</c>')


def survey(archive: ZipFile, file: str) -> dict[int, Appearance]:
    extents, with_formulas = Extents(file), set()
    sheets = [member for member in archive.infolist() if "worksheets/" in member.filename]
    check_stated_sizes(archive, {member.filename for member in sheets})
    for member in sheets:
        with archive.open(member) as stream:
            for chunk in _chunks(stream):
                extents.reach(member.filename, *_used_range(chunk))
                if b"</f>" in chunk:
                    with_formulas.add(member.filename)
    if not {_STYLES, _WORKBOOK, _LINKS} <= set(archive.namelist()):
        return {}
    formats = _formats_by_style(ElementTree.fromstring(archive.read(_STYLES)))
    # A program that calculates nothing asks the spreadsheet to, and stores 0 or no result.
    stale = b"fullCalcOnLoad" in archive.read(_WORKBOOK)
    appearances: dict[int, Appearance] = {}
    for index, part in enumerate(_sheet_parts(archive)):
        uncalculated = stale and part in with_formulas
        if (formats or uncalculated) and part in archive.namelist():
            xml = archive.read(part)
            appearances[index] = Appearance(
                formatted=_formatted(xml, formats) if formats else [],
                uncalculated=_uncalculated(xml) if uncalculated else [],
            )
    return appearances


def _formatted(
    xml: bytes, formats: dict[bytes, NumberFormat]
) -> list[tuple[int, int, NumberFormat]]:
    cell = rb'<(?:\w+:)?c(?=[^<>]* s="(%s)")[^<>]* r="([A-Z]+)(\d+)"' % b"|".join(formats)
    return [
        (int(row) - 1, column_number(letters) - 1, formats[style])
        for style, letters, row in re.findall(cell, xml)
    ]


def _uncalculated(xml: bytes) -> list[tuple[int, int, str]]:
    return [
        (int(row) - 1, column_number(letters) - 1, "=" + unescape(formula.decode()))
        for letters, row, formula in _NO_RESULT.findall(xml)
    ]


def _chunks(stream: IO[bytes]) -> Iterator[bytes]:
    overlap = b""
    while fresh := stream.read(CHUNK):
        yield overlap + fresh
        overlap = fresh[-200:]


def _used_range(chunk: bytes) -> tuple[int, int]:
    """The last row and column that hold a value in this part of a sheet."""
    rows, last_value = 1, max(chunk.rfind(b"v>"), chunk.rfind(b"is>"), 0)
    names = set(_FAR_COLUMN.findall(chunk))
    if last := _SIZE.match(chunk, max(chunk.rfind(b' r="', 0, last_value), 0)):
        rows = int(last[2])
        names.add(last[1])
    return rows, max([1, *map(column_number, names)])


def _formats_by_style(styles: ElementTree.Element) -> dict[bytes, NumberFormat]:
    formats = {
        entry.get("numFmtId"): from_code(entry.get("formatCode", ""))
        for entry in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    return {
        b"%d" % index: found
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if (found := formats.get(style.get("numFmtId")))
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
