"""Photos into the workspace, and copies out of it."""

import datetime as dt
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from dermdesk.progress import Progress
from ui.admin.job import JobDialog, Outcome
from ui.tasks import TaskRunner
from ui.widgets import dialogs
from ui.workspace.session import Session

_UNENCRYPTED = (
    "An export is not encrypted. Anyone who can open its folder can see every patient's name, "
    "photos and results. To keep a safe copy, make a backup instead."
)


class Transfers:
    def __init__(self, owner: QWidget, session: Session) -> None:
        self._owner, self._session, self._workspace = owner, session, session.workspace
        self._runner = TaskRunner(owner)

    def import_folder(self) -> None:
        self._import(dialogs.choose_folder(self._owner, "Import a folder of photos"))

    def import_table(self) -> None:
        title = "Import a table with the columns dermoscopic, patient_id, lesion, date…"
        self._import(dialogs.choose_file(self._owner, title, dialogs.TABLES))

    def _import(self, path: Path | None) -> None:
        def work(progress: Progress) -> Outcome:
            from dermdesk.workspace.imports import import_list

            assert path
            report = import_list(self._workspace, path, progress)
            return Outcome(report.summary, [*report.problems, *report.duplicates])

        if path:
            # A cancelled import keeps the rows that it finished.
            JobDialog(self._owner, "Import", work).finished.connect(self._session.changed)

    def back_up(self) -> None:
        """To the same folder as last time."""

        def go_on(folder: str) -> None:
            if folder and Path(folder).exists():
                self._back_up(Path(folder))
            else:
                self.back_up_to()

        self._runner.start(lambda _: self._workspace.clinic().backup_folder, go_on)

    def back_up_to(self) -> None:
        if folder := dialogs.choose_folder(self._owner, "Choose a backup folder, on another disk"):
            self._back_up(folder)

    def _back_up(self, folder: Path) -> None:
        workspace = self._workspace

        def work(progress: Progress) -> Outcome:
            from dermdesk.workspace.backup import back_up
            from dermdesk.workspace.workspace import is_workspace

            # A drive's top folder is seldom empty, and is a natural thing to choose.
            target = folder if is_workspace(folder) else folder / f"{workspace.folder.name} backup"
            result = back_up(workspace, target, progress)
            if (clinic := workspace.clinic()).backup_folder != str(target):
                workspace.save_clinic(replace(clinic, backup_folder=str(target)))
            return Outcome(f"{result.summary}\nTo restore, open {target}.", result.problems)

        JobDialog(self._owner, "Backup", work)

    def verify(self) -> None:
        def work(progress: Progress) -> Outcome:
            from dermdesk.workspace.verify import verify

            result = verify(self._workspace, progress)
            return Outcome(result.summary, result.problems)

        JobDialog(self._owner, "Check for damage", work)

    def export(self) -> None:
        if not dialogs.confirm(self._owner, _UNENCRYPTED, "Export anyway"):
            return
        folder = dialogs.choose_folder(self._owner, "Choose where to put the export")

        def work(progress: Progress) -> Outcome:
            from dermdesk.workspace.export import export

            assert folder
            target = folder / f"DermDesk export {dt.datetime.now():%Y-%m-%d %H%M%S}"
            result = export(self._workspace, target, progress)
            return Outcome(f"{result.summary}\nThe files are in {target}.", result.problems)

        if folder:
            JobDialog(self._owner, "Export", work)
