"""Decide which of a sheet's columns are read, and as what."""

from collections import defaultdict

from dermdesk.registry.fields import Kind
from dermdesk.registry.reading.answers import habits_of
from dermdesk.registry.reading.cells import Unreadable, is_unknown, whole_number
from dermdesk.registry.reading.column_map import ColumnMap
from dermdesk.registry.reading.columns import Cells, Reading, read_column
from dermdesk.registry.reading.findings import Ask, AskUnit
from dermdesk.registry.reading.headers import Match, Rank, coded_form, fold_header
from dermdesk.registry.reading.identities import identifier_in
from dermdesk.registry.reading.layout import Column, Layout
from dermdesk.registry.reading.legends import Legends
from dermdesk.registry.reading.meanings import IDENTIFIERS, MEANINGS
from dermdesk.registry.reading.parsers import COUNTS
from dermdesk.registry.reading.side_columns import SideColumns
from dermdesk.registry.reading.t_check import check_against_t
from dermdesk.registry.reading.vocabulary import fold, header_words, value_words


def read_columns(
    layout: Layout, column_map: ColumnMap, legends: Legends
) -> tuple[list[Reading], list[str]]:
    """The columns to use, and a note on each that was recognised but is passed over."""
    matches = _matches(layout, column_map)
    sides = SideColumns(layout, matches)
    cells = {column: Cells(sides.cells(column)) for column in matches}
    habits: set[str] = set()
    for column, match in matches.items():
        meaning = match.meaning
        binary = meaning.field and meaning.field.kind is Kind.BINARY and not meaning.coding
        if binary and meaning.key not in (*COUNTS, "n_category"):
            habits |= habits_of(set(cells[column].texts))
    rivals, has_result = defaultdict(list), _has_sentinel_result(matches)
    for column, match in matches.items():
        if settled := _second_look(column, match, cells[column], has_result):
            choice = column_map.choice(column.name)
            reading = read_column(column, settled, cells[column], choice, habits, legends)
            reading.side_columns = sides.of(column)
            for side, gives in reading.side_columns.items():
                reading.notes.append(f"takes its {gives} from “{side.name}”")
            rivals[settled.meaning.plain].append(reading)
    used, notes = [], []
    for readings in rivals.values():
        kept = _best(readings)
        used += kept
        for reading in readings:
            if reading not in kept and reading.count(float, str, Unreadable):
                why = f"“{kept[0].column.name}” fits better" if kept else "its values do not fit"
                notes.append(f"“{reading.column.name}” was not read: {why}.")
    check_against_t(used, column_map, layout.row_numbers)
    return sorted(used, key=lambda reading: reading.column.index), notes


def _matches(layout: Layout, column_map: ColumnMap) -> dict[Column, Match]:
    coded = [c for c in layout.columns if c.match and c.match.meaning.coding and c.match.rank]
    matches = {}
    for column in layout.columns:
        choice, match = column_map.choice(column.name), column.match
        if choice and not (match and match.meaning.key == "synthetic"):
            match = Match(MEANINGS[choice.meaning], Rank.CHOSEN) if choice.meaning else None
        elif match and len(coded) > 1:
            match = Match(coded_form(match.meaning), match.rank)
        if match:
            matches[column] = match
    return matches


def _second_look(column: Column, match: Match, cells: Cells, has_result: bool) -> Match | None:
    """Headers whose meaning depends on what stands under them, or beside them."""
    sample = [text for text in cells.texts[:200] if text]
    if match.rank is Rank.CHOSEN:
        return match
    if match.meaning.key == "id" and (
        kind := identifier_in(fold(column.header), match.rank, sample)
    ):
        return Match(kind, Rank.NAME)
    if match.meaning.key == "node_column" and has_result and _says_done(column, sample):
        return Match(MEANINGS["nodes_examined"], match.rank)
    bare_n = match.meaning.key == "n_category" and fold(column.header) == "n"
    return None if bare_n and all(whole_number(text) is not None for text in sample) else match


def _has_sentinel_result(matches: dict[Column, Match]) -> bool:
    headers = (
        fold_header(c.header) for c, m in matches.items() if m.meaning.key == "sentinel_result"
    )
    sentinel, partial = header_words("@sentinel"), header_words("@some_nodes")
    return any(sentinel.occur_in(header) and not partial.occur_in(header) for header in headers)


def _says_done(column: Column, texts: list[str]) -> bool:
    """Beside a column for its result, a yes under "Sentinel biopsy" says that it was done."""
    answers = {fold(text) for text in texts if not is_unknown(text)} - {"0", "1"}
    plain = all(any(word in value_words(kind) for kind in ("yes", "no")) for word in answers)
    header = fold_header(column.header)
    named = header_words("@biopsy").occur_in(header)
    return plain and named and not header_words("@only_biopsy").removed_from(header)


def _best(readings: list[Reading]) -> list[Reading]:
    meaning = readings[0].meaning
    if meaning.key in IDENTIFIERS or meaning.field is None:
        return readings
    fitting = [
        r
        for r in readings
        if r.count(float, str, Ask, AskUnit) > r.count(Unreadable) or _only_vague(r)
    ]
    # A column that its header names outright stays, so that its cells are listed with their faults.
    fitting = fitting or [r for r in readings if r.match.rank >= Rank.NAME or _is_sole_clue(r)]
    filled = [r for r in fitting if r.count(float, str, Ask, AskUnit)] or fitting
    if not filled:
        return []
    top = max(reading.match.rank for reading in filled)
    if top is not Rank.CHOSEN and (meaning.entry.get("any") or meaning.target == "node_positive"):
        return filled
    best = [reading for reading in filled if reading.match.rank is top]
    if meaning.key == "id":
        return [max(best, key=lambda r: fold(r.column.header) == "id" or top is Rank.NAME)]
    return best


def _only_vague(reading: Reading) -> bool:
    return not reading.count(float, str, Ask, AskUnit, Unreadable)


def _is_sole_clue(reading: Reading) -> bool:
    return reading.match.rank is Rank.CLUE and reading.count(float, str) > 0
