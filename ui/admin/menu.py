"""The Workspace menu's entries."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from ui.admin.audit import AuditDialog
from ui.admin.bin import BinDialog
from ui.admin.clinic import ClinicDialog
from ui.admin.clinicians import Access
from ui.admin.transfers import Transfers
from ui.tasks import TaskRunner
from ui.widgets.controls import action
from ui.workspace.session import Session


def workspace_actions(owner: QWidget, session: Session) -> list[QAction | None]:
    """None is a separator."""
    transfers, access, runner = Transfers(owner, session), Access(owner, session), TaskRunner(owner)

    def edit_clinic() -> None:
        runner.start(
            lambda _: session.workspace.clinic(),
            lambda clinic: ClinicDialog(owner, session, clinic),
        )

    lasting = [
        action(owner, "Back &up", transfers.back_up, "Ctrl+Shift+B"),
        action(owner, "Back up t&o…", transfers.back_up_to),
    ]
    with_passphrase = [
        action(owner, "A&dd a clinician…", access.add_clinician),
        action(owner, "&Remove a clinician…", access.remove_clinician),
        action(owner, "Change my &passphrase…", access.change_passphrase),
        action(owner, "Re&member on this computer…", access.keyring),
        action(owner, "New recovery &key…", access.renew_recovery_key),
    ]
    # Nobody knows the example's passphrase, so a backup of it could never be opened.
    for entry in (*lasting, *with_passphrase):
        entry.setEnabled(not session.workspace.synthetic)
    return [
        action(owner, "Import a &folder of photos…", transfers.import_folder),
        action(owner, "Import a &table of visits…", transfers.import_table),
        action(owner, "&Export everything…", transfers.export),
        None,
        *lasting,
        action(owner, "&Check for damage", transfers.verify),
        None,
        action(owner, "&Bin…", lambda: BinDialog(owner, session).open()),
        action(owner, "&Audit trail…", lambda: AuditDialog(owner, session).open()),
        action(owner, "Clinic &settings…", edit_clinic),
        None,
        *with_passphrase,
    ]
