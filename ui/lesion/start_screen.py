"""The first screen: where to drop a photo, and the other ways to begin."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from ui.widgets.controls import action_button
from ui.widgets.icons import Glyph
from ui.widgets.layout import STRETCH, Card, column, row
from ui.widgets.notices import EmptyState
from ui.widgets.text import Label

RESEARCH_USE = "For research use only. DermDesk is not a medical device and gives no diagnosis."


class StartScreen(QWidget):
    def __init__(
        self, open_photo: QAction, patients: QAction, registry: QAction, example: QAction
    ) -> None:
        super().__init__()
        invitation = EmptyState(
            "lesion",
            "Drop a dermoscopic photo here",
            "You get the 7-point checklist and a diagnosis estimate.\n"
            "Nothing is stored, and nothing leaves this computer.",
            action_button(open_photo, "folder", primary=True),
        )
        invitation.title.setProperty("role", "title")
        drop_zone = QFrame()
        drop_zone.setObjectName("dropzone")
        drop_zone.setLayout(column(invitation))
        self.example_button = action_button(example)
        ways = row(
            _way(
                "patients",
                "Keep patients' records",
                "Body map, visits, follow-up and pathology, in an encrypted workspace.",
                action_button(patients),
            ),
            _way(
                "registry",
                "Work with a registry",
                "Open your melanoma spreadsheet to score a patient or run a study.",
                action_button(registry),
            ),
            _way(
                "synthetic",
                "Look around first",
                "Drawn lesions, made-up patients and a synthetic registry.",
                self.example_button,
            ),
            spacing=12,
        )
        notice = row(STRETCH, Label(RESEARCH_USE, "muted"), STRETCH)
        self.setLayout(column(drop_zone, ways, notice, spacing=14, margin=22, grow=drop_zone))


def _way(icon_name: str, title: str, text: str, start: QWidget) -> Card:
    heading = row(Glyph(icon_name, 24, "accent"), Label(title, "heading"), STRETCH)
    card = Card("", heading, Label(text, "muted", wrap=True), STRETCH, row(start, STRETCH))
    card.body.setContentsMargins(16, 14, 16, 16)
    card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return card
