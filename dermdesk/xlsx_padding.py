"""Find the cells that an xlsx file shows with leading zeros, which its reader drops."""

import io
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from xml.etree import ElementTree
from zipfile import ZipFile

from dermdesk.table_limits import column_number

_STYLES, _WORKBOOK, _LINKS = "xl/styles.xml", "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
_ZEROS = re.compile(r"0{2,30}")


def padded_cells(data: bytes, sheet: str) -> Iterator[tuple[int, int, int]]:
    """The row and column, from 0, of each cell with a format like `000`, and its digits."""
    with ZipFile(io.BytesIO(data)) as archive:
        if not {_STYLES, _WORKBOOK, _LINKS} <= set(archive.namelist()):
            return
        if not (digits := _digits_by_style(ElementTree.fromstring(archive.read(_STYLES)))):
            return
        xml = _sheet_xml(archive, sheet)
    cell = rb'<(?:\w+:)?c(?=[^<>]* s="(%s)")[^<>]* r="([A-Z]+)(\d+)"' % b"|".join(digits)
    for found in re.finditer(cell, xml):
        yield int(found[3]) - 1, column_number(found[2]) - 1, digits[found[1]]


def _digits_by_style(styles: ElementTree.Element) -> dict[bytes, int]:
    digits = {
        entry.get("numFmtId"): len(code)
        for entry in styles.iterfind("{*}numFmts/{*}numFmt")
        if _ZEROS.fullmatch(code := entry.get("formatCode", ""))
    }
    return {
        b"%d" % index: digits[style.get("numFmtId")]
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if style.get("numFmtId") in digits
    }


def _sheet_xml(archive: ZipFile, name: str) -> bytes:
    sheets = ElementTree.fromstring(archive.read(_WORKBOOK)).iterfind("{*}sheets/{*}sheet")
    ids = {
        value
        for sheet in sheets
        for key, value in sheet.items()
        if sheet.get("name") == name and key.endswith("}id")
    }
    parts = {
        str(PurePosixPath("/xl", link.get("Target", "")))[1:]
        for link in ElementTree.fromstring(archive.read(_LINKS))
        if link.get("Id") in ids
    }
    return b"".join(map(archive.read, parts.intersection(archive.namelist())))
