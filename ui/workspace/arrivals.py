"""Photos that arrive with no patient open: dropped on the list, or new in the camera's folder."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from dermdesk.errors import InputError
from dermdesk.progress import Progress
from dermdesk.workspace.camera_folder import CameraFolder
from dermdesk.workspace.disk import StorageError
from dermdesk.workspace.imports import ImportReport, add_unfiled, import_list
from ui.patients.filing import refuse_real_photos
from ui.patients.photo_intake import receive_source
from ui.photos.incoming import Source
from ui.tasks import TaskRunner
from ui.widgets.controls import action, icon_button
from ui.widgets.layout import column
from ui.widgets.notices import Banner, ProgressStrip
from ui.workspace.session import Session

_LOOK_EVERY_MS = 2000
_MOST_LISTED = 3


class Arrivals(QWidget):
    """It takes room only for an import's progress, and for what an import left out."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._camera: CameraFolder | None = None
        self._importing, self._looking = TaskRunner(self), TaskRunner(self)
        dismiss = action(self, "Dismiss", lambda: self.left_out.set_text(""), icon_name="close")
        self.left_out = Banner("warning", "", icon_button(dismiss))
        self.setLayout(column(self.left_out, ProgressStrip(self._importing, "Importing…")))
        # A cancelled import keeps what it had stored.
        self._importing.busy_changed.connect(session.changed)
        timer = QTimer(self, interval=_LOOK_EVERY_MS)
        timer.timeout.connect(self.look_in_camera_folder)
        timer.start()

    def watch(self, folder: str) -> None:
        self._camera = CameraFolder(self._session.workspace, Path(folder)) if folder else None

    def look_in_camera_folder(self) -> None:
        if (camera := self._camera) and not self._looking.busy:
            self._looking.start(lambda _: camera.collect(), self._tell, self._tell_failure)

    def take(self, sources: Sequence[Source]) -> None:
        if self._importing.busy:
            self.left_out.set_text("An import is running. Drop these again when it has finished.")
            return
        workspace = self._session.workspace

        def store(progress: Progress) -> ImportReport:
            first = sources[0]
            alone = len(sources) == 1 and not workspace.synthetic
            if alone and isinstance(first, Path) and first.is_dir():
                return import_list(workspace, first, progress)
            report = ImportReport()
            for number, source in enumerate(sources):
                progress.report(number / len(sources), f"Photo {number + 1} of {len(sources)}")
                try:
                    photo = receive_source(source)
                    refuse_real_photos(workspace, [photo])
                    add_unfiled(workspace, photo, "dermoscopic", report, "")
                except StorageError:
                    raise
                except InputError as error:
                    report.problems.append(str(error))
            return report

        self._importing.start(store, self._tell)

    def _tell(self, report: ImportReport) -> None:
        if report.unfiled:
            self._session.announced.emit(report.summary)
            self._session.changed.emit()
        if left_out := report.problems + report.duplicates:
            self.left_out.set_text("\n".join([report.summary, *left_out[:_MOST_LISTED]]))

    def _tell_failure(self, error: InputError) -> None:
        """Not a dialog: the next look comes in two seconds."""
        self.left_out.set_text(f"The camera's folder: {error}")
