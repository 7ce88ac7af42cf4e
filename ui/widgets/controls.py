"""Buttons, menus and lists to choose from."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence, QWheelEvent
from PySide6.QtWidgets import QComboBox, QMenu, QPushButton, QToolButton, QWidget

from ui.widgets.icons import icon

Handler = Callable[[], object]


def button(text: str, on_click: Handler, icon_name: str = "", primary: bool = False) -> QPushButton:
    """At most one button on a screen is `primary`."""
    widget = QPushButton(text)
    widget.setProperty("primary", primary)
    widget.setAutoDefault(False)
    if icon_name:
        widget.setIcon(icon(icon_name, "on_accent" if primary else "muted"))
        # Wider than high, which leaves a gap before the text.
        widget.setIconSize(QSize(20, 16))
    widget.clicked.connect(lambda: on_click())
    return widget


def action(
    owner: QWidget, text: str, on_trigger: Handler, shortcut: str = "", icon_name: str = ""
) -> QAction:
    entry = QAction(text, owner)
    entry.setShortcut(QKeySequence(shortcut))
    if icon_name:
        entry.setIcon(icon(icon_name))
        entry.setIconVisibleInMenu(False)
    entry.triggered.connect(lambda: on_trigger())
    return entry


def action_button(entry: QAction, icon_name: str = "", primary: bool = False) -> QPushButton:
    """A button that does what a menu entry does, and is enabled when it is."""
    widget = button(entry.iconText(), entry.trigger, icon_name, primary)
    widget.setToolTip(entry.shortcut().toString(QKeySequence.SequenceFormat.NativeText))
    widget.setEnabled(entry.isEnabled())
    entry.enabledChanged.connect(widget.setEnabled)
    return widget


def icon_button(entry: QAction) -> QToolButton:
    widget = QToolButton()
    widget.setDefaultAction(entry)
    widget.setIconSize(QSize(18, 18))
    widget.setAccessibleName(entry.iconText())
    return widget


def link(text: str, on_click: Handler) -> QToolButton:
    """A quiet button, for a card's header."""
    widget = QToolButton()
    widget.setObjectName("link")
    widget.setText(text)
    widget.clicked.connect(lambda: on_click())
    return widget


def menu(owner: QWidget, title: str, *entries: QAction | QMenu | None) -> QMenu:
    widget = QMenu(title, owner)
    fill_menu(widget, entries)
    return widget


def fill_menu(widget: QMenu, entries: Iterable[QAction | QMenu | None]) -> None:
    """None draws a separator."""
    widget.clear()
    for entry in entries:
        if entry is None:
            widget.addSeparator()
        elif isinstance(entry, QMenu):
            widget.addMenu(entry)
        else:
            widget.addAction(entry)


def menu_button(name: str, entries: QMenu) -> QToolButton:
    widget = QToolButton()
    widget.setAccessibleName(name)
    widget.setToolTip(name)
    widget.setIcon(icon("more"))
    widget.setIconSize(QSize(20, 20))
    widget.setMenu(entries)
    widget.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return widget


class Choice(QComboBox):
    """A list of labels for keys. The wheel never changes it while a page scrolls past."""

    def __init__(self, name: str, options: Mapping[Any, str]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMaxVisibleItems(16)
        self._options: list[tuple[Any, str]] = []
        self._keys: list[Any] = []
        self.set_options(options)

    @property
    def key(self) -> Any:
        return self._keys[self.currentIndex()] if self._keys else None

    def set_options(self, options: Mapping[Any, str]) -> None:
        if list(options.items()) == self._options:
            # An open list must not close because the records behind it were read again.
            return
        self._options, self._keys = list(options.items()), list(options)
        self.clear()
        self.addItems(list(options.values()))

    def choose(self, key: Any) -> None:
        self.setCurrentIndex(self._keys.index(key) if key in self._keys else 0)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
