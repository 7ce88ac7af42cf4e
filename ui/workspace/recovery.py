"""Shows a recovery key, the one time that it can be shown."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from dermdesk.progress import Progress
from ui.widgets import dialogs
from ui.widgets.controls import button
from ui.widgets.layout import STRETCH, Card, column, row
from ui.widgets.pdf_preview import preview_pdf
from ui.widgets.text import Label

if TYPE_CHECKING:
    from dermdesk.reports.document import Pdf

_ADVICE = (
    "If every passphrase is forgotten, this key is the only way into the workspace. Anyone who "
    "has it can read every record. Keep it on paper, locked away, and not beside this computer."
)


class RecoveryKeyDialog(QDialog):
    def __init__(self, owner: QWidget, key: str, folder: Path) -> None:
        super().__init__(owner)
        self.setWindowTitle("Recovery key")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(560)
        self._folder = folder
        self.key = Label(key, "headline", wrap=True)
        self.key.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.key.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.kept = QCheckBox("I have printed this key or written it down")
        self.go_on = button("Continue", self.accept, primary=True)
        self.go_on.setEnabled(False)
        self.kept.toggled.connect(self.go_on.setEnabled)
        self.setLayout(
            column(
                Label("Keep your recovery key", "headline"),
                Label(f"{_ADVICE} It will not be shown again.", wrap=True),
                Card("", self.key),
                self.kept,
                row(button("Print…", self.print_key, "print"), STRETCH, self.go_on),
                spacing=12,
                margin=18,
            )
        )

    def reject(self) -> None:
        question = "The recovery key cannot be shown again. Go on without keeping it?"
        if self.kept.isChecked() or dialogs.confirm(self, question, "Go on"):
            super().reject()

    def print_key(self) -> None:
        key, folder = self.key.text(), self._folder

        def build(_: Progress) -> Pdf:
            from dermdesk.reports.document import render
            from dermdesk.reports.text import HEADING, TITLE, Text

            lines = Text(f"Workspace: {folder}"), Text(key, HEADING), Text(_ADVICE)
            return render("Recovery key", [Text("DermDesk recovery key", TITLE), *lines])

        preview_pdf(self, build, "recovery-key.pdf")


def show_recovery_key(owner: QWidget, key: str, folder: Path) -> None:
    RecoveryKeyDialog(owner, key, folder).open()
