"""What an import could not take as it stood."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dermdesk.registry.reading.cells import Unreadable
from dermdesk.tables.grid import column_letter

_MOST_NAMED = 8


@dataclass(frozen=True, slots=True)
class SetAside:
    """A cell that counts as unknown."""

    sheet: str
    row: int
    column_index: int
    column: str
    text: str
    reason: str

    @property
    def cell(self) -> str:
        """Its address as the spreadsheet shows it: "C12", or "2024!C12" on a named sheet."""
        return f"{self.sheet}!" * bool(self.sheet) + f"{column_letter(self.column_index)}{self.row}"


class Ask(Unreadable):
    """The cell has two readings, and waits for the user's answer. The message is the question."""


class AskUnit(Ask):
    """The answer is a unit, not a key to the cell."""


def first_few(names: Sequence[object]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(map(str, names[:_MOST_NAMED])) + f" and {more:,} more" * (more > 0)


def row_list(numbers: Iterable[int]) -> str:
    ordered = sorted(numbers)
    return f"row{'s' * (len(ordered) > 1)} {first_few(ordered)}"
