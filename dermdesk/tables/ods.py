"""An ods file's size, its merged cells, and its number formats."""

import re
from collections import defaultdict
from html import unescape
from itertools import product
from zipfile import ZipFile

from dermdesk.tables.grid import Appearance
from dermdesk.tables.limits import CHUNK, Extents, check_stated_sizes
from dermdesk.tables.number_formats import from_shown

CONTENT = "content.xml"

_SHEET = b"<table:table "
_ROW = re.compile(rb"<table:table-row[\s/>]")
_CELL = re.compile(rb"<table:(?:covered-)?table-cell([^>]*)>(?:\s*<text:p>([^<]{1,80})</text:p>)?")
_COMMENT = re.compile(rb"<office:annotation[ >].*?(?:</office:annotation>|$)", re.DOTALL)
_SPACES = re.compile(rb"<text:s(?: [^<>]*)?/>")
_DRESSED = re.compile(rb'rows-spanned="(?!1")|<text:p>0\d|"float"[^>]*>\s*<text:p>(?![-\d.,]*</)')
_ROWS, _COLUMNS, _SPAN = (
    re.compile(rb'%s="(\d{1,12})"' % name)
    for name in (b"rows-repeated", b"columns-repeated", b"rows-spanned")
)


def survey(archive: ZipFile, file: str) -> dict[int, Appearance]:
    """ods writes a run of equal rows or cells once, with a count, so each place is counted out."""
    check_stated_sizes(archive, {CONTENT})
    extents, appearances = Extents(file), defaultdict[int, Appearance](Appearance)
    sheet, rows, unfinished = -1, 0, b""
    with archive.open(CONTENT) as stream:
        while fresh := stream.read(max(CHUNK, len(unfinished))):
            *finished, unfinished = (unfinished + fresh).split(b"</table:table-row>")
            for xml in finished:
                if (start := xml.rfind(_SHEET)) >= 0:
                    sheet, rows, xml = sheet + xml.count(_SHEET), 0, xml[start:]
                *earlier, row = _ROW.split(xml)
                rows += len(earlier) + _repeats(_ROWS, xml)
                if (last_value := row.rfind(b"value-type=")) < 0:
                    continue
                used = row[: row.find(b"</table:table-cell>", last_value)]
                cells = used.count(b"<table:table-cell") + used.count(b"<table:covered-table-cell")
                extents.reach(sheet, rows, max(1, cells + _repeats(_COLUMNS, used)))
                if _DRESSED.search(used):
                    _note(appearances[sheet], used, range(rows - 1 - _repeats(_ROWS, row), rows))
            extents.reach("unfinished", 1, unfinished.count(b"value-type=") // 2)
    return appearances


def _note(appearance: Appearance, xml: bytes, rows: range) -> None:
    columns = range(0)
    for attributes, shown in _CELL.findall(_SPACES.sub(b" ", _COMMENT.sub(b"", xml))):
        columns = range(columns.stop, columns.stop + 1 + _repeats(_COLUMNS, attributes))
        if b'"float"' in attributes and (found := from_shown(unescape(shown.decode()))):
            appearance.formatted += [(*place, found) for place in product(rows, columns)]
        if below := _repeats(_SPAN, attributes):
            appearance.merged.append((rows.start, columns.start, rows.start + below))


def _repeats(pattern: re.Pattern[bytes], xml: bytes) -> int:
    return sum(int(count) - 1 for count in pattern.findall(xml))
