"""Who can unlock the workspace: clinicians, passphrases, the keyring and the recovery key."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from ui.tasks import TaskRunner
from ui.widgets import dialogs
from ui.widgets.controls import Choice
from ui.widgets.form import FormDialog, NewPassphrase, passphrase_field
from ui.workspace.recovery import show_recovery_key
from ui.workspace.session import Session


class Access:
    def __init__(self, owner: QWidget, session: Session) -> None:
        self._owner, self._session = owner, session
        self._clinicians = session.workspace.clinicians
        self._runner = TaskRunner(owner)

    def add_clinician(self) -> None:
        advice = "They can see and change every record. Let them type their own passphrase."
        dialog = FormDialog(self._owner, "Add a clinician", "Add", advice)
        name = dialog.form.add("Their name", QLineEdit())
        passphrase = NewPassphrase(dialog.form, "Their passphrase")
        self._ask(
            dialog,
            lambda: partial(self._clinicians.add, name.text(), passphrase.read()),
            "The clinician can now unlock this workspace.",
        )

    def remove_clinician(self) -> None:
        self._runner.start(lambda _: self._clinicians.names(), self._choose_clinician)

    def _choose_clinician(self, names: list[str]) -> None:
        others = {name: name for name in names if name != self._session.workspace.clinician}
        if not others:
            dialogs.inform(self._owner, "You are this workspace's only clinician.")
            return
        advice = "Their entries stay. A backup still opens for them until you next back up to it."
        dialog = FormDialog(self._owner, "Remove a clinician", "Remove", advice)
        chosen = dialog.form.add("Clinician", Choice("Clinician", others))
        self._ask(
            dialog,
            lambda: partial(self._clinicians.remove, chosen.key),
            "The clinician can no longer unlock this workspace.",
        )

    def change_passphrase(self) -> None:
        advice = "A backup opens with the old passphrase until you next back up to it."
        dialog = FormDialog(self._owner, "Change my passphrase", "Change", advice)
        passphrase = NewPassphrase(dialog.form, "New passphrase")
        self._ask(
            dialog,
            lambda: partial(self._clinicians.change_passphrase, passphrase.read()),
            "Your passphrase has been changed.",
        )

    def renew_recovery_key(self) -> None:
        advice = "The old key will no longer open this workspace. Have a printer or a pen ready."
        dialog = FormDialog(self._owner, "New recovery key", "Make a new key", advice)
        own = dialog.form.add("Your passphrase", passphrase_field())
        dialog.ask(
            lambda: partial(self._clinicians.renew_recovery_key, own.text()),
            lambda key: show_recovery_key(self._owner, key, self._session.workspace.folder),
        )

    def keyring(self) -> None:
        self._runner.start(lambda _: self._clinicians.remembered(), self._offer_keyring)

    def _offer_keyring(self, remembered: bool) -> None:
        if remembered:
            question = "This computer opens the workspace without a passphrase. Stop that?"
            if dialogs.confirm(self._owner, question, "Ask for the passphrase", "Leave as it is"):
                self._session.save(self._clinicians.forget)
            return
        advice = (
            "At start, DermDesk will open this workspace in your name with a key from the system "
            "keyring. Anyone who uses your account on this computer can then read every record."
        )
        dialog = FormDialog(self._owner, "Remember on this computer", "Remember", advice)
        self._ask(dialog, lambda: self._clinicians.remember, "This computer now remembers you.")

    def _ask(self, dialog: FormDialog, read: Callable[[], Callable[[str], Any]], done: str) -> None:
        """`read` gives the change, which still lacks the passphrase of the one who makes it."""
        own = dialog.form.add("Your current passphrase", passphrase_field())
        dialog.ask(
            lambda: partial(read(), own.text()), lambda _: self._session.announced.emit(done)
        )
