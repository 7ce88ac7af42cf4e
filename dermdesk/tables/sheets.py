"""Read a spreadsheet file, whatever its kind."""

from pathlib import Path

from dermdesk.errors import InputError
from dermdesk.tables import limits
from dermdesk.tables.grid import Sheet, filled
from dermdesk.tables.text import text_sheet
from dermdesk.tables.workbook import SIGNATURES, workbook_sheets

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".csv", ".tsv", ".txt")


def read_sheets(path: Path) -> list[Sheet]:
    """Every visible sheet that holds something. Numbers have a decimal point and dates are ISO."""
    try:
        limits.check_file_size(path)
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path.name} could not be opened: {error.strerror}.") from error
    if data.startswith(SIGNATURES):
        sheets = workbook_sheets(data, path.name)
    else:
        sheets = [text_sheet(data, path.name)]
    sheets = [sheet for sheet in sheets if any(map(filled, sheet.rows))]
    if not sheets:
        raise InputError(f"{path.name} is empty.")
    return sheets
