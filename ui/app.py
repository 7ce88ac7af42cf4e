"""Starts the window, and ends it without losing a change."""

import ctypes
import gc
import os
import platform
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from dermdesk.locations import RESOURCES
from ui import tasks
from ui.preferences import Preferences
from ui.shell.unexpected import report_unexpected_errors
from ui.shell.window import MainWindow

_COLLECT_EVERY_MS = 2000
_M_MMAP_THRESHOLD = -3


def run(demo: bool, models: Path | None) -> int:
    if sys.platform == "linux" and not any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    ):
        print("There is no display for the window. Try: dermdesk --help", file=sys.stderr)
        return 2
    app = create_application()
    window = MainWindow(Preferences(), models)
    report_unexpected_errors(window)
    window.show()
    if demo:
        window.open_example()
    for interrupt in signal.SIGINT, signal.SIGTERM:
        signal.signal(interrupt, lambda *_: QTimer.singleShot(0, window.close))
    status = app.exec()
    tasks.finish_all()
    return status


def create_application() -> QApplication:
    # Qt's own file chooser would note the folders visited, whose names can be patients'.
    QSettings.setPath(QSettings.Format.NativeFormat, QSettings.Scope.UserScope, os.devnull)
    app = QApplication(sys.argv[:1])
    app.setApplicationName("DermDesk")
    app.setDesktopFileName("dermdesk")
    app.setWindowIcon(QIcon(str(RESOURCES / "icons" / "dermdesk.svg")))
    # Painting enters Python many times, and waits this long at each while a task computes.
    sys.setswitchinterval(0.0005)

    # Left to itself the collector runs on any thread, and a Qt object must die on its own.
    gc.disable()
    collector = QTimer(app, interval=_COLLECT_EVERY_MS)
    collector.timeout.connect(_collect_garbage)
    collector.start()
    _return_freed_memory()
    return app


def _return_freed_memory() -> None:
    """glibc would keep freed photos in each thread's own heap, and grow all day."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 1 << 20)


def _collect_garbage() -> None:
    counts, limits = gc.get_count(), gc.get_threshold()
    due = [age for age in range(3) if counts[age] > limits[age]]
    gc.collect(max(due, default=0))
