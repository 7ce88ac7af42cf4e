"""The real window, from a click until all that it started is on screen."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle
from pathlib import Path

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from benchmarks.large_clinic import PASSPHRASE, PHOTOS_EACH, large_clinic
from benchmarks.lesion_files import SIZES, write_pair
from benchmarks.timing import ROOT, Case
from dermdesk.example.registry import synthetic_registry
from dermdesk.registry.reading.clean import clean_csv
from dermdesk.workspace.workspace import Workspace
from ui import tasks
from ui.app import create_application
from ui.preferences import Preferences
from ui.shell.window import MainWindow

_UNTIL_FIRST_SCREEN = """
import os, main
from PySide6.QtWidgets import QApplication
QApplication.exec = lambda *_: (QApplication.processEvents(), os._exit(0))
main.main([])
"""


class Clicks:
    """Runs the event loop, and notes the longest time that the window did not answer."""

    def __init__(self) -> None:
        self.longest_stall = 0.0

    def do(self, click: Callable[..., object], *arguments: object) -> None:
        self._timed(partial(click, *arguments))
        quiet = 0
        while quiet < 3:
            quiet = quiet + 1 if tasks.is_idle() else 0
            self._timed(QApplication.processEvents)
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            time.sleep(0 if quiet else 0.002)

    def _timed(self, call: Callable[[], object]) -> None:
        start = time.perf_counter()
        call()
        self.longest_stall = max(self.longest_stall, time.perf_counter() - start)


def cases(folder: Path) -> Iterator[Case]:
    launch = partial(subprocess.run, [sys.executable, "-c", _UNTIL_FIRST_SCREEN], cwd=ROOT)
    yield Case("Window: first screen", "cold start", partial(launch, check=True), target=1.5)

    application = create_application()
    window, clicks = MainWindow(Preferences(folder / "window.ini")), Clicks()
    clicks.do(window.show)
    for name in "12 MP", "100 MP":
        drop = partial(clicks.do, window.receive, write_pair(folder, SIZES[name]))
        yield Case("Window: drop to result", f"two JPEGs of {name}", drop)
    for patients in 1_000, 10_000:
        (path := folder / f"{patients}.csv").write_bytes(clean_csv(synthetic_registry(patients)))
        drop = partial(clicks.do, window.receive, [path])
        yield Case("Window: open a registry", f"{patients:,} patients", drop)
    for patients in 1_000, 10_000:
        large_clinic(folder / f"clinic-{patients}", patients, window.model.analyzer())
        yield from _clinic(window, clicks, folder / f"clinic-{patients}", patients)
    window.close()
    tasks.finish_all()
    application.quit()


def _clinic(window: MainWindow, clicks: Clicks, folder: Path, patients: int) -> Iterator[Case]:
    def case(
        feature: str, run: Callable[[], object] | float, target: float, repeats: int = 5
    ) -> Case:
        size = f"{patients:,} patients, {patients * PHOTOS_EACH:,} photos"
        return Case(f"Window: {feature}", size, run, target=target, repeats=repeats)

    def unlock() -> None:
        assert page
        clicks.do(page.open_workspace, Workspace.open(folder, None, PASSPHRASE))

    clicks.do(window.show_page, "patients")
    page, clicks.longest_stall = window.patients.content, 0
    yield case("passphrase to patient list", unlock, 1.5, repeats=1)
    assert page and page.desk
    record, field = page.desk.record, page.desk.directory.search.field
    texts, ids = cycle(["a", "an", "popdu", "9", "ka mo"]), iter(range(2, patients, 37))
    yield case("search", lambda: clicks.do(field.setText, next(texts)), 0.1)
    yield case("open a patient", lambda: clicks.do(record.open_patient, next(ids)), 0.2)

    def next_similar() -> None:
        assert record.selection and record.selection.history and record.tabs.similar.content
        clicks.do(
            record.tabs.similar.content.show_visit, record.selection.history.visits[next(visits)]
        )

    visits = cycle(range(PHOTOS_EACH))
    clicks.do(record.tabs.setCurrentWidget, record.tabs.similar)
    yield case("similar lesions", next_similar, 0.1)
    yield case("longest stall in these", clicks.longest_stall, 0.1)
    clicks.do(page.lock)
