"""From a sheet's columns to the registry's fields, row by row."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd

from dermdesk.registry.fields import FIELDS, Kind
from dermdesk.registry.reading.cells import Unreadable, says_in_situ
from dermdesk.registry.reading.columns import Reading
from dermdesk.registry.reading.findings import SetAside
from dermdesk.registry.reading.layout import Layout
from dermdesk.registry.reading.nodal_status import FINDINGS, nodal_status
from dermdesk.registry.reading.vocabulary import fold, value_words

# A meaning whose categories are fields of their own: category -> field.
_SPREAD = {
    "anesthesia": {"general": "general_anesthesia", "other": "alternative_anesthesia"},
    "closure": {
        key: key for key in ("primary_closure", "local_flap", "locoregional_flap", "graft")
    },
}
# A flag that is no, when no other flag is yes.
_OPPOSITE = {"male": "female", "female": "male", "nodular": "other"}


class SheetFields:
    """`values` has each field that the sheet can give, by row."""

    def __init__(self, layout: Layout, readings: list[Reading]) -> None:
        self.layout, self.readings = layout, readings
        self.values: dict[str, np.ndarray] = {}
        self.set_aside: list[SetAside] = []
        self.notes: list[str] = []
        self._by_meaning: dict[str, list[Reading]] = defaultdict(list)
        for reading in readings:
            self._by_meaning[reading.meaning.plain].append(reading)
            self._list_unreadable(reading)
        for key in FIELDS:
            if key != "node_positive" and self._by_meaning[key]:
                self.values[key] = self._merged(self._by_meaning[key])
        for key in ("sex", "site", "subtype"):
            self._add_flags(key)
        self._spread_categories()
        self._settle_in_situ()
        self._add_nodal_status()

    def of(self, *meanings: str) -> list[Reading]:
        return [reading for key in meanings for reading in self._by_meaning[key]]

    def sources(self, key: str) -> list[Reading]:
        return [reading for reading in self.readings if reading.meaning.target == key]

    def reject(self, readings: Iterable[Reading], rows: np.ndarray, reason: str) -> None:
        """List these rows' cells, where they hold a value."""
        for reading in readings:
            for row in rows.tolist():
                if type(reading.outcomes[reading.cells.text(row)]) in (float, str):
                    self._list(reading, row, reason)

    def _list(self, reading: Reading, row: int, reason: str) -> None:
        column, number = reading.column, self.layout.row_numbers[row]
        text = reading.cells.text(row)
        self.set_aside.append(
            SetAside(column.sheet, number, column.index, column.name, text, reason)
        )

    def _list_unreadable(self, reading: Reading) -> None:
        unreadable = [type(reading.outcomes.get(t)) is Unreadable for t in reading.cells.texts]
        for row in np.flatnonzero(reading.cells.by_row(unreadable, bool)).tolist():
            self._list(reading, row, str(reading.outcomes[reading.cells.text(row)]))

    def _merged(self, readings: list[Reading]) -> np.ndarray:
        """Several columns for one field fill each other's gaps, and must otherwise agree."""
        if len(readings) == 1:
            return readings[0].values()
        table = np.stack([reading.values() for reading in readings])
        headers = {fold(reading.column.header) for reading in readings}
        if readings[0].meaning.entry.get("any") and len(headers) > 1:
            return np.where((table == 1).any(axis=0), 1.0, table.max(axis=0))
        known = pd.notna(table)
        merged = table[known.argmax(axis=0), np.arange(table.shape[1])]
        described = readings[0].meaning.field
        # The same result in two units differs by its rounding.
        converted = (
            described and described.kind is Kind.NUMBER and len({r.unit for r in readings}) > 1
        )
        same = np.isclose(table, merged, rtol=0.03) if converted else table == merged
        differing = np.flatnonzero((known & ~same).any(axis=0))
        self.reject(readings, differing, "another column gives a different value")
        merged[differing] = None
        return merged

    def _fill(self, key: str, values: np.ndarray) -> None:
        known = self.values.get(key)
        self.values[key] = values if known is None else np.where(pd.isna(known), values, known)

    def _add_flags(self, key: str) -> None:
        """Columns such as "Face", "Trunk" and "Limbs", with a yes in one of them."""
        flags = [reading for reading in self.sources(key) if reading.meaning.category]
        if not flags:
            return
        table = np.stack([reading.values() for reading in flags])
        names = np.array([reading.meaning.category for reading in flags], object)
        # A subtype flag may stand beside the flag for in situ, which then decides.
        if "in_situ" in names:
            table[np.ix_(names != "in_situ", table[names == "in_situ"][0] == 1)] = 0
        ticked = (table == 1).sum(axis=0)
        values = names[(table == 1).argmax(axis=0)]
        values[ticked != 1] = None
        for name, row in zip(names, table, strict=True):
            values[(ticked == 0) & (row == 0) & pd.isna(values)] = _OPPOSITE.get(name)
        self.reject(flags, np.flatnonzero(ticked > 1), "more than one of these columns says yes")
        self._fill(key, values)

    def _spread_categories(self) -> None:
        for meaning, fields in _SPREAD.items():
            if readings := self.of(meaning):
                kinds = self._merged(readings)
                for category, key in fields.items():
                    self._fill(key, np.where(pd.isna(kinds), np.nan, kinds == category))

    def _settle_in_situ(self) -> None:
        """A melanoma in situ has no thickness, and gets no nodal probability."""
        invasive = self.values.get("breslow_mm", np.zeros(len(self.layout.rows))) > 0
        for reading in self.of("subtype"):
            # Lentigo maligna is in situ, but clinics also write it for its invasive form.
            bare = [fold(t) in value_words("lentigo_in_situ") for t in reading.cells.texts]
            self.values["subtype"][reading.cells.by_row(bare, bool) & ~invasive] = "in_situ"
        stated = [reading.values() == "is" for reading in self.of("t_category")]
        for reading in self.of("breslow_mm"):
            stated.append(reading.cells.by_row(list(map(says_in_situ, reading.cells.texts)), bool))
        for rows in stated:
            if (in_situ := rows & ~invasive).any():
                self.values.setdefault("subtype", np.full(len(in_situ), None))[in_situ] = "in_situ"
        if "subtype" in self.values:
            rows = np.flatnonzero((self.values["subtype"] == "in_situ") & invasive)
            self.reject(
                self.sources("subtype"), rows, "in situ, but the row has a Breslow thickness"
            )
            self.values["subtype"][rows] = None

    def _add_nodal_status(self) -> None:
        findings = self.of(*FINDINGS)
        if not findings:
            return
        nodal = nodal_status(findings, self.of("nodes_examined"), self.of("ajcc_edition"))
        self.reject(findings, np.flatnonzero(nodal.contradicted), "the nodal columns disagree")
        self.reject(
            findings, np.flatnonzero(nodal.unexamined), "negative, but no node was examined"
        )
        if nodal.open_n2c:
            self.notes.append(
                f"Nodal status is unknown for {nodal.open_n2c:,} with N2c, which means an involved "
                "node only in AJCC's 8th edition."
            )
        self.values["node_positive"] = nodal.status
