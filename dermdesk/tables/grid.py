"""One sheet's cells, and how a spreadsheet names them."""

from dataclasses import dataclass, field

from dermdesk.tables.number_formats import NumberFormat


@dataclass(frozen=True, eq=False)
class Sheet:
    # Empty for a text file.
    name: str
    # `rows[0]` is the spreadsheet's row 1. The rows of a text file may differ in length.
    rows: list[list[str]]
    # A text file whose last line has no line break, as a file that was cut off has none.
    unterminated: bool = False


@dataclass(eq=False)
class Appearance:
    """What a workbook's sheet shows and its values lack. Rows and columns count from 0."""

    # The row, column and format of each number that is shown with more than its value.
    formatted: list[tuple[int, int, NumberFormat]] = field(default_factory=list)
    # The top row, column and bottom row of each merged cell.
    merged: list[tuple[int, int, int]] = field(default_factory=list)
    # The row, column and text of each formula whose result the file does not hold.
    uncalculated: list[tuple[int, int, str]] = field(default_factory=list)

    def apply(self, rows: list[list[str]]) -> None:
        for row, column, formula in self.uncalculated:
            if 0 <= row < len(rows) and column < len(rows[row]):
                rows[row][column] = formula
        for row, column, number_format in self.formatted:
            if 0 <= row < len(rows) and column < len(rows[row]):
                rows[row][column] = number_format.show(rows[row][column])
        # A cell merged downwards speaks for each of its rows.
        for top, column, bottom in self.merged:
            for below in rows[top + 1 : bottom + 1]:
                below[column : column + 1] = rows[top][column : column + 1]


def filled(row: list[str]) -> bool:
    return bool("".join(row).strip())


def column_letter(index: int) -> str:
    """A column's name in a spreadsheet: 0 is A and 26 is AA."""
    rest, last = divmod(index, 26)
    return (column_letter(rest - 1) if rest else "") + chr(ord("A") + last)


def column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
