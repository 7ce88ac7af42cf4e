"""Read one column. Each distinct cell is parsed once, however long the column is."""

import itertools
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from dermdesk.registry.fields import Kind
from dermdesk.registry.reading import nodes
from dermdesk.registry.reading.answers import settle
from dermdesk.registry.reading.cells import (
    Unreadable,
    is_date,
    record_id,
    tidy,
    whole_number,
)
from dermdesk.registry.reading.column_map import Choice
from dermdesk.registry.reading.findings import Ask, AskUnit
from dermdesk.registry.reading.headers import Match, fold_header
from dermdesk.registry.reading.keys import (
    hides_a_key,
    hints_at_other_codes,
    numbers_groups,
    split_key,
)
from dermdesk.registry.reading.layout import Column
from dermdesk.registry.reading.legends import Legends
from dermdesk.registry.reading.meanings import Meaning
from dermdesk.registry.reading.measurements import measure
from dermdesk.registry.reading.parsers import Value, decode, parse
from dermdesk.registry.reading.quantities import Quantity
from dermdesk.registry.reading.vocabulary import header_words, value_words

# In a column map, the mark of an answer that is still to be filled in.
UNANSWERED = "?"


class Cells:
    """A column's distinct tidied cells, and which of them each row has."""

    def __init__(self, cells: np.ndarray) -> None:
        self.positions, self.texts = _distinct(cells.tolist())
        if (tidied := list(map(tidy, self.texts))) != self.texts:
            merged, self.texts = _distinct(tidied)
            self.positions = merged[self.positions]
        self.counts = dict(zip(self.texts, np.bincount(self.positions).tolist(), strict=True))

    def by_row(self, per_text: list, dtype: type) -> np.ndarray:
        return np.array(per_text, dtype)[self.positions]

    def text(self, row: int) -> str:
        return self.texts[self.positions[row]]


def _distinct(cells: list[str]) -> tuple[np.ndarray, list[str]]:
    numbers: dict[str, int] = defaultdict(itertools.count().__next__)
    return np.fromiter(map(numbers.__getitem__, cells), np.intp, len(cells)), list(numbers)


@dataclass(eq=False)
class Reading:
    """One column as it was understood."""

    column: Column
    match: Match
    cells: Cells
    # Each distinct cell -> its stored value, None for unknown, or why it has none.
    outcomes: dict[str, float | str | Unreadable | None] = field(default_factory=dict)
    limits: dict[str, tuple[bool, float]] = field(default_factory=dict)
    unit: str = ""
    # The distinct cells that hold a number and name no unit, and the note on how they got one.
    unitless: list[str] = field(default_factory=list)
    unit_note: str = ""
    # The columns that complete its cells, and what they give: "units" or "limits".
    side_columns: dict[Column, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def meaning(self) -> Meaning:
        return self.match.meaning

    @property
    def question(self) -> Ask | None:
        return next((o for o in self.outcomes.values() if isinstance(o, Ask)), None)

    @property
    def waiting(self) -> list[str]:
        """The distinct cells that wait for a key."""
        asked = (t for t, o in self.outcomes.items() if isinstance(o, Ask))
        return sorted(text for text in asked if not isinstance(self.outcomes[text], AskUnit))

    def ask_for_unit(self, question: str) -> None:
        """Take back the unit that the column was read in."""
        if self.unitless:
            self.outcomes |= dict.fromkeys(self.unitless, AskUnit(question))
            self.unit, self.notes = "", [note for note in self.notes if note != self.unit_note]

    def count(self, *kinds: type) -> int:
        """The number of rows whose outcome is of exactly one of these types."""
        return sum(self.cells.counts[t] for t, o in self.outcomes.items() if type(o) in kinds)

    def values(self) -> np.ndarray:
        """By row: floats with NaN for unknown, or text with None."""
        known = [
            o if type(o) in (float, str) else None for o in map(self.outcomes.get, self.cells.texts)
        ]
        return self.cells.by_row(
            known, float if self.meaning.field and self.meaning.field.numeric else object
        )


def read_column(
    column: Column,
    match: Match,
    cells: Cells,
    choice: Choice | None,
    habits: set[str],
    legends: Legends,
) -> Reading:
    reading, meaning = Reading(column, match, cells), match.meaning
    if meaning.field is None:
        return reading
    if meaning.field.kind is Kind.ID:
        reading.outcomes = {text: record_id(text) for text in cells.texts}
        return reading
    chosen = {
        t: cell for t, cell in (choice.values if choice else {}).items() if cell != UNANSWERED
    }
    header = column.header
    if not split_key(header)[1] and (explained := legends.key(column, meaning))[0]:
        header += f"; {explained[0]}"
        reading.notes.append(f"takes its key from {explained[1]}")
    grouped = meaning.field.kind is Kind.NUMBER and numbers_groups(header)
    key = ({} if grouped else split_key(header)[1]) | chosen
    reverses = (_attempt(key[code], meaning) == 1 - int(code) for code in ("0", "1") if code in key)
    if any(reverses) or hints_at_other_codes(column.header) or _either_phase(header, meaning):
        habits = habits | {"odd_key"}
    plain = _plain_cells(cells, meaning, key, habits)
    if hides_a_key(header) and meaning.field.kind is not Kind.NUMBER:
        coded = (text for text in plain if text not in chosen and whole_number(text) is not None)
        plain |= dict.fromkeys(coded, Ask("has a key that could not be read"))
    parsed = {text: _attempt(cell, meaning) for text, cell in plain.items()}
    reading.outcomes = {t: v for t, v in parsed.items() if not isinstance(v, Quantity)}
    if quantities := {t: v for t, v in parsed.items() if isinstance(v, Quantity)}:
        unit = choice.unit if choice else ""
        stated = legends.units(column, meaning)
        measured = measure(quantities, cells.counts, meaning.field, header, unit, stated)
        reading.outcomes |= measured.values
        reading.limits, reading.unit = measured.limits, measured.unit
        reading.unitless = [text for text, q in quantities.items() if not q.unit]
        reading.unit_note = measured.note
        reading.notes += [measured.note] * bool(measured.note)
    reading.notes += _remarks(reading)
    return reading


def _either_phase(header: str, meaning: Meaning) -> bool:
    """Under "Growth phase", a 1 may be radial as well as vertical."""
    if meaning.key != "vgp" or not header_words("@phase").occur_in(folded := fold_header(header)):
        return False
    vertical, radial = (value_words("growth_phase", "words", p) for p in ("vertical", "radial"))
    return radial.occur_in(folded) or not (vertical.occur_in(folded) or "vgp" in folded)


def _plain_cells(
    cells: Cells, meaning: Meaning, key: dict[str, str], habits: set[str]
) -> dict[str, str | Unreadable]:
    """Each cell as the text to parse, after keys, code tables and the column's habits."""
    plain: dict[str, str | Unreadable] = {}
    unexplained: Counter[str] = Counter()
    for text, count in cells.counts.items():
        cell = key.get(text, key.get(str(whole_number(text))) if key else None)
        if cell is None and meaning.coding:
            try:
                decoded = decode(text, meaning)
            except Unreadable as reason:
                plain[text] = reason
                continue
            cell = None if decoded == text else decoded
        plain[text] = text if cell is None else cell
        if cell is None:
            unexplained[text] = count
    return plain | settle(unexplained, meaning, habits)


def _attempt(cell: str | Unreadable, meaning: Meaning) -> Value | Unreadable:
    if isinstance(cell, Unreadable):
        return cell
    try:
        return parse(cell, meaning)
    except Unreadable as reason:
        # The traceback would keep the parser's frames alive for every cell set aside.
        return reason.with_traceback(None)


def _remarks(reading: Reading) -> list[str]:
    meaning, outcomes = reading.meaning, reading.outcomes
    remarks = []
    if meaning.coding:
        remarks.append(f"was read as registry codes ({meaning.label})")
    if reading.limits:
        count = sum(map(reading.cells.counts.__getitem__, reading.limits))
        remarks.append(f"gives a limit in place of a value in {count:,} cell{'s' * (count > 1)}")
    if meaning.target == "node_positive":
        if any(map(nodes.is_bare_category, outcomes)):
            remarks.append("has N categories without c or p, which count as pathological")
        if any(is_date(text) and outcome == 1 for text, outcome in outcomes.items()):
            remarks.append(
                "has node counts that became dates; these are positive, as no date has a 0"
            )
    binary = meaning.field and meaning.field.kind is Kind.BINARY and not meaning.category
    if binary and "" in outcomes and set(outcomes.values()) == {1.0, None}:
        remarks.append("has only yes and empty cells; the empty ones count as unknown, not as no")
    return remarks
