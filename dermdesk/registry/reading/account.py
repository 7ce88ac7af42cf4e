"""Each column of an import in words, with the choices that the user has about it."""

from dataclasses import dataclass, field
from itertools import islice

from dermdesk.registry.fields import CLARK_LEVELS, Kind
from dermdesk.registry.reading.cells import Unreadable, tidy
from dermdesk.registry.reading.column_map import Choice
from dermdesk.registry.reading.columns import Reading
from dermdesk.registry.reading.findings import AskUnit
from dermdesk.registry.reading.layout import Column, Layout
from dermdesk.registry.reading.meanings import Meaning
from dermdesk.registry.reading.reader import Import

NOT_READ = "Not read"

_SAMPLES = 5
_MOST_KEYED = 12
# A key is saved with the map, so it is not offered for free text, which may describe a patient.
_LONGEST_KEYED = 24


@dataclass(frozen=True)
class ColumnAccount:
    column: Column
    samples: list[str]
    # As the column is read now.
    choice: Choice
    label: str
    outcome: str = ""
    question: str = ""
    unit: str = ""
    units: list[str] = field(default_factory=list)
    # The cells that the user can give a meaning, and the meanings: cell to read -> label.
    open_cells: list[str] = field(default_factory=list)
    answers: dict[str, str] = field(default_factory=dict)


def column_accounts(imported: Import) -> list[ColumnAccount]:
    """Open questions first, then the columns that were read, then the others."""
    readings = {reading.column: reading for reading in imported.readings}
    sides = {
        column: f"{gives.capitalize()} of “{reading.column.name}”"
        for reading in imported.readings
        for column, gives in reading.side_columns.items()
    }
    accounts = []
    for layout in imported.layouts:
        for column in layout.columns:
            samples, chosen = _samples(layout, column), imported.column_map.choice(column.name)
            if reading := readings.get(column):
                accounts.append(_account(reading, samples, chosen or Choice(reading.meaning.key)))
            elif samples or column.header:
                label = sides.get(column, NOT_READ)
                accounts.append(ColumnAccount(column, samples, Choice(None), label))
    return sorted(accounts, key=lambda a: (not a.question, not a.outcome, a.label == NOT_READ))


def possible_answers(meaning: Meaning) -> dict[str, str]:
    """What a coded cell can stand for: the cell to read in its place -> its label."""
    described = meaning.field
    if not described or described.kind in (Kind.ID, Kind.NUMBER):
        return {}
    if described.kind is Kind.ORDINAL:
        return {level: level for level in CLARK_LEVELS}
    if described.kind is Kind.CATEGORY:
        return dict(described.categories)
    if meaning.target == "node_positive" and meaning.plain != "nodes_examined":
        return {"positive": "Node-positive", "negative": "Node-negative"}
    return {"yes": "Yes", "no": "No"}


def _samples(layout: Layout, column: Column) -> list[str]:
    cells = (" ".join(tidy(row[column.index]).split())[:40] for row in layout.rows[:200])
    return list(islice(filter(None, dict.fromkeys(cells)), _SAMPLES))


def _account(reading: Reading, samples: list[str], choice: Choice) -> ColumnAccount:
    meaning, question = reading.meaning, reading.question
    if meaning.field is None:
        return ColumnAccount(reading.column, samples, choice, meaning.label)
    outcome = f"{reading.count(float, str):,} read"
    if aside := reading.count(Unreadable):
        outcome += f", {aside:,} set aside"
    if question:
        outcome = "Needs a unit" if isinstance(question, AskUnit) else "Needs a key"
    answers = possible_answers(meaning)
    unreadable = [text for text, o in reading.outcomes.items() if type(o) is Unreadable]
    empty = [""] if "" in reading.outcomes and meaning.field.kind is Kind.BINARY else []
    open_cells = dict.fromkeys([*sorted({*choice.values, *reading.waiting}), *unreadable, *empty])
    return ColumnAccount(
        reading.column,
        samples,
        choice,
        meaning.label,
        outcome,
        f"This column {question}." if question else "",
        reading.unit,
        list(meaning.field.units),
        [text for text in open_cells if answers and len(text) <= _LONGEST_KEYED][:_MOST_KEYED],
        answers,
    )
