"""What stands before a workspace: creating one, unlocking it, or recovering it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QStackedWidget

from dermdesk.errors import InputError
from dermdesk.workspace.keys import MIN_PASSPHRASE
from dermdesk.workspace.workspace import Workspace, clinician_names
from ui.tasks import TaskRunner
from ui.widgets import dialogs
from ui.widgets.controls import Choice, action, action_button, button, link
from ui.widgets.form import Form, FormDialog, NewPassphrase, passphrase_field
from ui.widgets.icons import Glyph
from ui.widgets.layout import STRETCH, Card, column, panel, row
from ui.widgets.notices import Banner, EmptyState
from ui.widgets.text import ElidedLabel, Label
from ui.workspace.recovery import show_recovery_key


class Gate(QStackedWidget):
    unlocked = Signal(Workspace)

    def __init__(self) -> None:
        super().__init__()
        self._folder: Path | None = None
        self._runner = TaskRunner(self)
        self.create_workspace = action(self, "&New workspace…", self._ask_to_create)
        self.open_workspace = action(self, "&Open a workspace…", self._choose)
        self.addWidget(
            EmptyState(
                "patients",
                "Keep your patients in a workspace",
                "A workspace is one encrypted folder with your patients, lesions, visits and "
                "photos. A backup is a workspace too: open it to restore it.",
                action_button(self.create_workspace, "add", primary=True),
                action_button(self.open_workspace, "folder"),
            )
        )

        self._name = ElidedLabel(role="muted")
        form = Form()
        self.clinician = form.add("Clinician", Choice("", {}))
        self.passphrase = form.add("Passphrase", passphrase_field())
        self.passphrase.returnPressed.connect(self._unlock)
        self.problem = Banner("danger")
        unlock = button("Unlock", self._unlock, primary=True)
        self._runner.busy_changed.connect(unlock.setDisabled)
        self.forgotten = link("Forgotten passphrase…", self._ask_to_recover)
        card = Card(
            "",
            row(Glyph("lock", 26, "accent"), Label("Workspace locked", "title"), STRETCH),
            self._name,
            form,
            self.problem,
            row(self.forgotten, STRETCH, unlock),
        )
        card.setFixedWidth(460)
        card.body.setContentsMargins(24, 22, 24, 22)
        card.body.setSpacing(12)
        others = row(
            STRETCH,
            link("Open another workspace…", self._choose),
            link("New workspace…", self._ask_to_create),
            STRETCH,
        )
        self.addWidget(panel(column(STRETCH, row(STRETCH, card, STRETCH), others, STRETCH)))

    def offer(self, folder: Path, clinician: str = "", keyring: bool = False) -> None:
        """After a lock, `keyring` stays False: a lock that opens itself would be none."""

        def show(names: list[str]) -> None:
            self._folder = folder
            self._name.setText(str(folder))
            self.clinician.set_options({name: name for name in names})
            self.clinician.choose(clinician)
            self.problem.set_text("")
            self.setCurrentIndex(1)
            if self.isVisible():
                self.passphrase.setFocus()
            if keyring:
                self._open(lambda: Workspace.open_remembered(folder))

        self._runner.start(lambda _: clinician_names(folder), show)

    def _choose(self) -> None:
        if folder := dialogs.choose_folder(self, "Open a workspace"):
            self.offer(folder, keyring=True)

    def _unlock(self) -> None:
        folder, name, passphrase = self._folder, self.clinician.key, self.passphrase.text()
        if folder and not self._runner.busy:
            self.passphrase.clear()
            self._open(lambda: Workspace.open(folder, name, passphrase))

    def _open(self, unlock: Callable[[], Workspace | None]) -> None:
        self.problem.set_text("")
        self._runner.start(
            lambda _: unlock(),
            lambda workspace: self.unlocked.emit(workspace) if workspace else None,
            lambda error: self.problem.set_text(str(error)),
        )

    def _ask_to_create(self) -> None:
        dialog = FormDialog(
            self,
            "New workspace",
            "Create",
            "Everything in it is encrypted. Choose a folder on this computer's own disk, and a "
            f"passphrase of at least {MIN_PASSPHRASE} characters: several words are best.",
        )
        place = QLineEdit(str(Path.home() / "DermDesk workspace"))

        def browse() -> None:
            if parent := dialogs.choose_folder(dialog, "Where to put the workspace"):
                place.setText(str(parent / Path(place.text()).name))

        dialog.form.add("Folder", place, row(place, button("Browse…", browse)))
        name = dialog.form.add("Your name", QLineEdit())
        passphrase = NewPassphrase(dialog.form)

        def read() -> Callable[[], tuple[Workspace, str]]:
            folder, clinician, secret = (
                Path(place.text()).expanduser(),
                name.text(),
                passphrase.read(),
            )
            if not folder.is_absolute():
                raise InputError("Give the folder's full path, or use Browse.")
            return lambda: Workspace.create(folder, clinician, secret)

        def created(result: tuple[Workspace, str]) -> None:
            workspace, key = result
            self.unlocked.emit(workspace)
            show_recovery_key(self.window(), key, workspace.folder)

        name.setFocus()
        dialog.ask(read, created)

    def _ask_to_recover(self) -> None:
        folder = self._folder
        assert folder
        advice = "Type the key that was shown when the workspace was made, and a new passphrase."
        dialog = FormDialog(self, "Unlock with the recovery key", "Unlock", advice)
        key = dialog.form.add("Recovery key", QLineEdit())
        name = dialog.form.add("Your name", QLineEdit(self.clinician.key))
        passphrase = NewPassphrase(dialog.form)

        def read() -> Callable[[], Workspace]:
            return partial(Workspace.recover, folder, key.text(), name.text(), passphrase.read())

        dialog.ask(read, self.unlocked.emit)
