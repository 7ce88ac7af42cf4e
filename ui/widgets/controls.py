"""Buttons and menu actions."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QPushButton, QToolButton, QWidget

from ui.widgets.icons import icon

Handler = Callable[[], object]


def button(text: str, on_click: Handler, icon_name: str = "", primary: bool = False) -> QPushButton:
    """At most one button on a screen is `primary`."""
    widget = QPushButton(text)
    widget.setProperty("primary", primary)
    widget.setAutoDefault(False)
    if icon_name:
        widget.setIcon(icon(icon_name, "on_accent" if primary else "muted"))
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
