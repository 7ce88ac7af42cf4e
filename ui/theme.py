"""The window's one look, in light and dark."""

from dataclasses import asdict, dataclass
from functools import cache
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from dermdesk.locations import RESOURCES

MODES = {"system": "Follow the system", "light": "Light", "dark": "Dark"}

# The same grey in both themes: a tinted surround shifts the colours seen in a photo.
PHOTO_BACKGROUND = "#2b2b2b"


@dataclass(frozen=True)
class Colours:
    window: str
    card: str
    sunken: str
    border: str
    field_border: str
    text: str
    muted: str
    accent: str
    on_accent: str
    accent_soft: str
    danger: str
    danger_soft: str
    warning: str
    warning_soft: str
    synthetic: str
    synthetic_soft: str


LIGHT = Colours(
    window="#f3f5f7",
    card="#ffffff",
    sunken="#e9edf1",
    border="#dde2e8",
    field_border="#b9c2cc",
    text="#18222c",
    muted="#586674",
    accent="#0b6a8a",
    on_accent="#ffffff",
    accent_soft="#e0f0f6",
    danger="#b0261c",
    danger_soft="#fdeceb",
    warning="#7d5200",
    warning_soft="#fff4d9",
    synthetic="#5b3aa6",
    synthetic_soft="#eee8fb",
)
DARK = Colours(
    window="#161a1f",
    card="#1f252c",
    sunken="#2b333c",
    border="#323b45",
    field_border="#4c5865",
    text="#e6ebf0",
    muted="#9daab7",
    accent="#55b9db",
    on_accent="#08202a",
    accent_soft="#1c3742",
    danger="#ff9187",
    danger_soft="#42231f",
    warning="#f0c267",
    warning_soft="#3a3018",
    synthetic="#c2adf7",
    synthetic_soft="#2f2748",
)


class _Theme(QObject):
    changed = Signal()
    colours = LIGHT


_theme = cache(_Theme)


def colours() -> Colours:
    """Read these when painting, not once: the theme can change while the window is open."""
    return _theme().colours


def on_change(slot: object) -> None:
    """Call a widget's method after every change of theme, for as long as the widget lives."""
    _theme().changed.connect(slot)


def apply(mode: str = "system") -> None:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    chosen = DARK if mode == "dark" or (mode == "system" and system_is_dark) else LIGHT
    if chosen is colours() and app.styleSheet():
        return
    _theme().colours = chosen
    if not app.styleSheet():
        app.setStyle("Fusion")
        font = app.font()
        font.setPixelSize(13)
        app.setFont(font)
    app.setPalette(_palette(chosen))
    sheet = Template((RESOURCES / "style.qss").read_text(encoding="utf-8"))
    app.setStyleSheet(
        sheet.substitute(
            asdict(chosen),
            icons=(RESOURCES / "icons").as_posix(),
            tick="tick-dark" if chosen is DARK else "tick-light",
        )
    )
    _theme().changed.emit()


def _palette(chosen: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(chosen.card), QColor(chosen.window))
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), chosen.text),
        ((role.Base, role.ToolTipBase), chosen.card),
        ((role.AlternateBase,), chosen.window),
        ((role.PlaceholderText,), chosen.muted),
        ((role.Highlight, role.Link, role.Accent), chosen.accent),
        ((role.HighlightedText,), chosen.on_accent),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in role.WindowText, role.Text, role.ButtonText:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(chosen.field_border))
    return palette
