"""`python -m benchmarks.clinic_day CASES FOLDER PHOTO...`: new patients through the window."""

import sys
from pathlib import Path

from PySide6.QtWidgets import QDialog

from benchmarks.large_clinic import PASSPHRASE
from benchmarks.window import Clicks
from dermdesk.example.registry import synthetic_registry
from dermdesk.workspace.records import Patient
from dermdesk.workspace.workspace import Workspace
from ui import tasks
from ui.app import create_application
from ui.preferences import Preferences
from ui.shell.window import MainWindow
from ui.widgets import dialogs


def clinic_day(cases: int, folder: Path, photos: list[Path]) -> None:
    """With a registry open, each lesion is filed, analysed, zoomed into and previewed as a PDF."""
    application = create_application()
    window, clicks = MainWindow(Preferences(folder / "window.ini")), Clicks()
    # Every patient has the same photos, which the window would ask about.
    dialogs.confirm = lambda *_: True
    clicks.do(window.show)
    clicks.do(window.registry.set_registry, synthetic_registry())
    for key in "registry", "patients":
        clicks.do(window.show_page, key)
    workspace, _ = Workspace.create(folder / "workspace", "Dr Example", PASSPHRASE)
    page = window.patients.content
    assert page
    clicks.do(page.open_workspace, workspace)
    assert page.desk
    record = page.desk.record
    for number in range(cases):
        clicks.do(record.open_patient, workspace.patients.add(Patient("", f"Example {number}")).id)
        clicks.do(window.receive, photos)
        assert record.tabs.visit and record.tabs.visit.analysis
        clicks.do(record.tabs.visit.dermoscopic.view.zoom_by, 6)
        clicks.do(record.commands.report.trigger)
        for dialog in window.findChildren(QDialog):
            clicks.do(dialog.reject)
    window.close()
    tasks.finish_all()
    application.quit()


if __name__ == "__main__":
    clinic_day(int(sys.argv[1]), Path(sys.argv[2]), [*map(Path, sys.argv[3:])])
