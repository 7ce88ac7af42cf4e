"""How each column was read, every cell set aside, and the user's corrections."""

from dataclasses import replace
from operator import attrgetter

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QSplitter, QWidget

from dermdesk.registry.reading.account import ColumnAccount
from dermdesk.registry.reading.column_map import Choice, ColumnMap
from dermdesk.registry.reading.reader import Import
from ui.registry.column_editor import ColumnEditor
from ui.widgets.controls import action_button
from ui.widgets.layout import STRETCH, clear, column, panel, row, scrolling
from ui.widgets.text import Label, without_mnemonic
from ui.widgets.text_table import TextTable

_EDITOR_WIDTH = 380


class ImportScreen(QWidget):
    # The whole `ColumnMap` that the user now wants.
    corrected = Signal(object)

    def __init__(self, *actions: QAction) -> None:
        super().__init__()
        self._map = ColumnMap()
        self._several_sheets = False
        self.columns = TextTable(
            "Columns",
            {
                "Column": lambda a: f"{a.column.sheet}: " * self._several_sheets + a.column.name,
                "Read as": attrgetter("label"),
                "Unit": attrgetter("unit"),
                "Cells": attrgetter("outcome"),
                "Sample values": lambda a: " · ".join(a.samples),
            },
        )
        parts = {"Cell": "cell", "Column": "column", "Value": "text", "Why": "reason"}
        self.set_aside = TextTable(
            "Cells set aside", {title: attrgetter(part) for title, part in parts.items()}
        )
        self.columns.selectionModel().selectionChanged.connect(self._edit_current)
        self.editor = ColumnEditor()
        self.editor.corrected.connect(self._correct)
        self._aside_title = Label(role="heading")
        self._sheets = column()

        tables = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=10)
        tables.addWidget(self.columns)
        tables.addWidget(panel(column(self._aside_title, self.set_aside, grow=self.set_aside)))
        tables.setStretchFactor(0, 1)
        advice = Label(
            "Select a column to correct it. Your choices apply at once, and again to the next "
            "file with the same columns.",
            "muted",
            wrap=True,
        )
        editing = scrolling(column(self.editor, self._sheets, advice, STRETCH))
        editing.setFixedWidth(_EDITOR_WIDTH)
        side = column(editing, row(*map(action_button, actions)), grow=editing)
        self.setLayout(row(tables, side, spacing=10, grow=tables))

    def show_import(self, imported: Import | None, accounts: list[ColumnAccount]) -> None:
        selected = self.columns.current
        self._map = imported.column_map if imported else ColumnMap()
        self._several_sheets = bool(imported and len(imported.layouts) > 1)
        self.columns.show_records(accounts)
        places = [(a.column.sheet, a.column.name) for a in accounts]
        was = (selected.column.sheet, selected.column.name) if selected else None
        self.columns.selectRow(places.index(was) if was in places else 0)
        self._edit_current()

        cells = imported.set_aside if imported else []
        self._aside_title.setText(
            f"Set aside, and counted as unknown: {len(cells):,}"
            if cells
            else "No cell was set aside"
        )
        self.set_aside.setVisible(bool(cells))
        self.set_aside.show_records(cells)
        clear(self._sheets)
        if imported and len(imported.readable_sheets) > 1:
            self._offer_sheets(
                imported.readable_sheets, [layout.sheet for layout in imported.layouts]
            )

    def _offer_sheets(self, names: list[str], read: list[str]) -> None:
        self._sheets.addWidget(Label("Sheets to read", "heading"))
        for name in names:
            box = QCheckBox(without_mnemonic(name))
            box.setChecked(name in read)
            box.setEnabled(read != [name])
            toggled = tuple(sheet for sheet in names if (sheet in read) != (sheet == name))
            box.clicked.connect(
                lambda _, sheets=toggled: self._want(replace(self._map, sheets=sheets))
            )
            self._sheets.addWidget(box)

    def _edit_current(self) -> None:
        self.editor.show_column(self.columns.current)

    def _correct(self, name: str, choice: Choice) -> None:
        self._want(self._map.with_choice(name, choice))

    def _want(self, column_map: ColumnMap) -> None:
        # A second correction can come before the first has been applied.
        self._map = column_map
        self.corrected.emit(column_map)
