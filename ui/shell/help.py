"""The Help menu."""

from PySide6.QtWidgets import QMenu, QWidget

from dermdesk import __version__
from ui.widgets import dialogs
from ui.widgets.controls import action, menu

_KEYS = """Checklist (Ctrl+K)
    Up and Down choose a line.
    Y marks it present and N absent.
    Space confirms the model's answer.
    Backspace withdraws yours.

Photos
    The wheel, + and − zoom. Dragging and the arrow keys pan.
    A double click zooms in, or fits the photo again.

Every other shortcut stands beside its entry in the menus."""

_ABOUT = f"""DermDesk {__version__}

Dermoscopy and melanoma-registry analysis that never uses the network.

For research use only. It is not a medical device, and no result of it is a diagnosis or rules \
out melanoma. The Models page states how the model was trained and tested, and its terms."""


def help_menu(window: QWidget) -> QMenu:
    return menu(
        window,
        "&Help",
        action(window, "&Keyboard and mouse", lambda: dialogs.inform(window, _KEYS), "F1"),
        action(window, "&About DermDesk", lambda: dialogs.inform(window, _ABOUT)),
    )
