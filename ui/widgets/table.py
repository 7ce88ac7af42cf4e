"""A read-only table of records, quick at any length."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from ui import theme

Index = QModelIndex | QPersistentModelIndex
Columns = Mapping[str, Callable[[Any], str]]
_NO_PARENT = QModelIndex()
# Looked up once: the view asks for every role of every cell.
_TEXT, _COLOUR = Qt.ItemDataRole.DisplayRole.value, Qt.ItemDataRole.ForegroundRole.value


class _Records(QAbstractTableModel):
    def __init__(self, view: QTableView, columns: Columns, alert: str) -> None:
        super().__init__(view)
        self.records: Sequence[Any] = ()
        self._titles, self._cells, self._alert = list(columns), list(columns.values()), alert

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return len(self.records)

    def columnCount(self, parent: Index = _NO_PARENT) -> int:
        return len(self._titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _TEXT) -> Any:
        horizontal = orientation == Qt.Orientation.Horizontal
        return self._titles[section] if role == _TEXT and horizontal else None

    def data(self, index: Index, role: int = _TEXT) -> Any:
        if role == _TEXT:
            return self._cells[index.column()](self.records[index.row()])
        if role == _COLOUR and self._titles[index.column()] == self._alert:
            return QColor(theme.colours().danger)
        return None


class RecordTable(QTableView):
    """`columns` gives each column's title and text. The first takes the spare width."""

    # A click, or Enter.
    chosen = Signal(object)
    # The last rows have scrolled into view.
    exhausted = Signal()

    def __init__(self, name: str, columns: Columns, widths: Sequence[int], alert: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._model = _Records(self, columns, alert)
        self.setModel(self._model)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(32)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for number, width in enumerate(widths, 1):
            header.resizeSection(number, width)
        self.clicked.connect(self.choose_current)
        self.verticalScrollBar().valueChanged.connect(self._scrolled)

    @property
    def records(self) -> Sequence[Any]:
        return self._model.records

    @property
    def current(self) -> Any:
        rows = self.selectionModel().selectedRows()
        return self.records[rows[0].row()] if rows else None

    def show_records(self, records: Sequence[Any]) -> None:
        if records != self.records:
            self._model.beginResetModel()
            self._model.records = records
            self._model.endResetModel()

    def choose_current(self) -> None:
        if self.current is not None:
            self.chosen.emit(self.current)

    def _scrolled(self, position: int) -> None:
        if position == self.verticalScrollBar().maximum():
            self.exhausted.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.choose_current()
        else:
            super().keyPressEvent(event)
