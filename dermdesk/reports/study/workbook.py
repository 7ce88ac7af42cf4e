"""A study as a workbook: its words, every table unrounded, and each patient's scores."""

import io
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple

from xlsxwriter import Workbook

from dermdesk.reports.study.contents import Contents
from dermdesk.reports.study.section import PERCENT, TEXT, WHOLE, Cell, Passage, Table
from dermdesk.reports.wording import RESEARCH_USE, SYNTHETIC
from dermdesk.stats.estimate import Estimate
from dermdesk.stats.groups import Count, Quartiles

# A compound figure takes a column for each part. These follow the heading.
_PARTS = {
    Estimate: ("", ", 95% low", ", 95% high"),
    Quartiles: (", median", ", lower quartile", ", upper quartile"),
    Count: (", count", ", out of"),
}
_NUMBER_FORMATS = {PERCENT: "0.0%", WHOLE: "0", TEXT: "@"}
_SCORE_COLUMNS = {
    "id": ("Patient id", TEXT),
    "node_positive": ("Node-positive", WHOLE),
    "t_category": ("T category", TEXT),
    "hai": ("HAI", ""),
    "held_out_hai": ("HAI, cross-fitted", ""),
    "printed_hai": ("Printed HAI", ""),
    "imdi": ("IMDI", ""),
    "bhds": ("BHDS", ""),
    "phenotype": ("Phenotype", TEXT),
    "nmps": ("NMPS, held-out", ""),
    "conformal_set": ("Conformal set", TEXT),
    "mcrs": ("MCRS", ""),
    "cluster": ("Cluster", WHOLE),
    "remoteness": ("Mean Gower distance", ""),
    "outlier": ("Outlier", WHOLE),
}
_SCORES_NOTE = (
    "HAI, IMDI, BHDS, phenotype and MCRS come from the fit on everyone. NMPS (0 to 100) and the "
    "conformal set come from fits without the patient, and hold only within this registry. "
    "Empty is unknown."
)


def study_workbook(contents: Contents) -> bytes:
    output = io.BytesIO()
    # In memory, so that no patient's row reaches a temporary file.
    with Workbook(output, {"in_memory": True}) as book:
        writer = _Writer(book, [SYNTHETIC] * contents.synthetic)
        blocks = [block for section in contents.sections for block in section.blocks]
        writer.words(contents, [block for block in blocks if isinstance(block, Passage)])
        if (scores := contents.scores) is not None:
            keys = [key for key in _SCORE_COLUMNS if key in scores]
            columns = [(*_SCORE_COLUMNS[key], scores[key].tolist()) for key in keys]
            writer.sheet("Patients", _SCORES_NOTE, columns)
        for table in blocks:
            if isinstance(table, Table):
                writer.sheet(table.title, table.note, list(_flat_columns(table)))
    return output.getvalue()


def _flat_columns(table: Table) -> Iterator[tuple[str, str, Sequence[Cell]]]:
    for place, (heading, style) in enumerate(table.columns.items()):
        cells = [row[place] for row in table.rows]
        kind = next((type(cell) for cell in cells if type(cell) in _PARTS), None)
        if kind is None:
            yield heading, style, cells
            continue
        for part, suffix in enumerate(_PARTS[kind]):
            values = [
                astuple(c)[part] if isinstance(c, Estimate | Quartiles | Count) else None
                for c in cells
            ]
            yield heading + suffix, WHOLE if kind is Count else style, values


class _Writer:
    """Text goes in through `write_string` alone, which never makes a formula or a link."""

    def __init__(self, book: Workbook, marks: list[str]) -> None:
        self._book, self._marks = book, marks
        self._bold = book.add_format({"bold": True})
        self._wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        self._heading = book.add_format({"bold": True, "text_wrap": True, "bottom": 1})

    def words(self, contents: Contents, passages: Iterable[Passage]) -> None:
        sheet = self._book.add_worksheet("Summary and methods")
        sheet.set_column(0, 0, 130, self._wrapped)
        lines = [
            (text, True)
            for text in (f"{contents.title}: {contents.registry}", *self._marks, contents.headline)
        ]
        for passage in passages:
            lines += [("", False), (passage.title, True), *((p, False) for p in passage.paragraphs)]
        for row, (text, bold) in enumerate([*lines, ("", False), (RESEARCH_USE, False)]):
            sheet.write_string(row, 0, text, self._bold if bold else self._wrapped)

    def sheet(
        self, title: str, note: str, columns: Sequence[tuple[str, str, Sequence[Cell]]]
    ) -> None:
        """The headings are the first row, so that a script can read the sheet as it is."""
        sheet = self._book.add_worksheet(title)
        for column, (heading, style, cells) in enumerate(columns):
            look = self._book.add_format({"num_format": _NUMBER_FORMATS.get(style, "0.000")})
            longest = max((len(cell) for cell in cells[:200] if isinstance(cell, str)), default=0)
            sheet.set_column(column, column, min(45, max(14, longest + 2)), look)
            sheet.write_string(0, column, heading, self._heading)
            for row, cell in enumerate(cells, 1):
                if isinstance(cell, str):
                    sheet.write_string(row, column, cell)
                elif isinstance(cell, int | float) and math.isfinite(cell):
                    sheet.write_number(row, column, float(cell))
        sheet.set_column(len(columns) + 1, len(columns) + 1, 60)
        sheet.write_string(
            0, len(columns) + 1, " ".join([*(f"{m}." for m in self._marks), note]), self._wrapped
        )
        sheet.freeze_panes(1, 1)
