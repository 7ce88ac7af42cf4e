"""xlsx, xls and ods files.

calamine reads their values, and allots memory for each sheet's whole used range at once. Each
format's own module therefore checks the size first, and finds what calamine drops.
"""

import io
import struct
from datetime import datetime, time
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile
from zlib import error as BadCompression

from dermdesk.errors import InputError
from dermdesk.tables import limits, ods, xls, xlsx
from dermdesk.tables.grid import Appearance, Sheet

SIGNATURES = _ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

_DAMAGE = (
    *(BadZipFile, BadCompression, EOFError, ParseError, RuntimeError),
    *(OSError, ValueError, LookupError, OverflowError, MemoryError, struct.error),
)


def workbook_sheets(data: bytes, file: str) -> list[Sheet]:
    import python_calamine as calamine

    sheets, shown = [], (calamine.SheetTypeEnum.WorkSheet, calamine.SheetVisibleEnum.Visible)
    try:
        appearances, lists_merges = _survey(data, file)
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
            for index, entry in enumerate(workbook.sheets_metadata):
                if (entry.typ, entry.visible) != shown:
                    continue
                sheet = workbook.get_sheet_by_name(entry.name, load_merged_cells=lists_merges)
                last_row, last_column = sheet.end or (0, 0)
                limits.check_extent(last_row + 1, last_column + 1, file)
                texts = _CellTexts()
                rows = [
                    [cell if type(cell) is str else texts.of(cell) for cell in row]
                    for row in sheet.to_python(skip_empty_area=False)
                ]
                appearance = appearances.get(index, Appearance())
                for (top, left), (bottom, _) in (lists_merges and sheet.merged_cell_ranges) or ():
                    appearance.merged.append((top, left, bottom))
                appearance.apply(rows)
                sheets.append(Sheet(entry.name, rows))
    except calamine.PasswordError as error:
        raise InputError(f"{file} has a password. Save a copy without one.") from error
    except (calamine.CalamineError, *_DAMAGE) as error:
        raise InputError(f"{file} is damaged, cut off, or not a spreadsheet.") from error
    return sheets


def _survey(data: bytes, file: str) -> tuple[dict[int, Appearance], bool]:
    """The sheets' appearances by their place, and whether calamine lists their merged cells."""
    if data.startswith(_OLE):
        return xls.survey(data, file), True
    with ZipFile(io.BytesIO(data)) as archive:
        limits.check_expansion(archive, file)
        if ods.CONTENT in archive.namelist():
            return ods.survey(archive, file), False
        return xlsx.survey(archive, file), True


class _CellTexts(dict[float, str]):
    """Cells as text. Registries repeat their numbers, so each is formatted once."""

    def __missing__(self, number: float) -> str:
        text = self[number] = f"{number:.15g}" if abs(number) < 1e15 else f"{number:.0f}"
        return text

    def of(self, cell: object) -> str:
        if type(cell) is float:
            return self[cell]
        if isinstance(cell, datetime) and cell.time() == time():
            return cell.date().isoformat()
        return str(cell)
