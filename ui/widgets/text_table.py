"""A table of records whose columns are as wide as their text."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtWidgets import QHeaderView

from ui.widgets.table import Columns, RecordTable

_WIDEST_COLUMN = 250


class TextTable(RecordTable):
    def __init__(self, name: str, columns: Columns) -> None:
        super().__init__(name, columns, ())
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        header = self.horizontalHeader()
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Interactive)
        header.setStretchLastSection(True)
        header.setResizeContentsPrecision(20)

    def show_records(self, records: Sequence[Any]) -> None:
        super().show_records(())
        super().show_records(records)
        header = self.horizontalHeader()
        for index in range(header.count()):
            if not self.isColumnHidden(index):
                width = max(self.sizeHintForColumn(index) + 16, header.sectionSizeHint(index))
                # The last column stretches over what is left.
                last = index == header.count() - 1
                self.setColumnWidth(
                    index, header.sectionSizeHint(index) if last else min(width, _WIDEST_COLUMN)
                )

    def fit_height(self) -> None:
        """For a short table on a page that scrolls."""
        rows = self.verticalHeader().length() + self.horizontalHeader().sizeHint().height()
        self.setFixedHeight(rows + self.horizontalScrollBar().sizeHint().height())
