"""An error that nobody foresaw: tell the clinician, carry on, and log nothing about a patient."""

import datetime as dt
import platform
import sys
import traceback
from pathlib import Path
from types import TracebackType

from platformdirs import user_log_path
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from dermdesk import __version__
from dermdesk.errors import InputError
from ui.widgets import dialogs

_LARGEST_LOG = 1_000_000


def describe(error: BaseException) -> str:
    """The error's type and the lines of code that led to it.

    Its message is left out, for it can quote a name, a cell or a file's path.
    """
    lines = []
    seen: list[BaseException] = []
    cause: BaseException | None = error
    while cause is not None and cause not in seen:
        seen.append(cause)
        lines.append(f"{type(cause).__module__}.{type(cause).__qualname__}")
        lines += [
            f"  {frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}, line {number}"
            for frame, number in traceback.walk_tb(cause.__traceback__)
        ]
        cause = cause.__cause__ or cause.__context__
    return "\n".join(lines)


def write_log(error: BaseException, log: Path) -> None:
    log.parent.mkdir(parents=True, exist_ok=True)
    if log.exists() and log.stat().st_size > _LARGEST_LOG:
        log.replace(log.with_suffix(".old"))
    system = f"Python {platform.python_version()}, {platform.system()} {platform.release()}"
    with log.open("a", encoding="utf-8") as file:
        file.write(f"{dt.datetime.now():%Y-%m-%d %H:%M:%S} DermDesk {__version__}, {system}\n")
        file.write(f"{describe(error)}\n\n")


def report_unexpected_errors(window: QWidget, log: Path | None = None) -> None:
    file = log or user_log_path("DermDesk", appauthor=False) / "errors.log"

    def report(_: type[BaseException], error: BaseException, __: TracebackType | None) -> None:
        if isinstance(error, InputError):
            message = str(error)
        else:
            try:
                write_log(error, file)
                record = f"A log with no patient data is in {file}."
            except OSError:
                record = describe(error)
            message = (
                f"Something unexpected went wrong ({type(error).__name__}), and the last step may "
                f"not have finished. Everything saved before it is safe.\n\n{record}"
            )
        # A fault that comes back at every repaint must not bury the window in dialogs.
        if not any(box.isVisible() for box in window.findChildren(QMessageBox)):
            dialogs.show_error(QApplication.activeModalWidget() or window, message)

    sys.excepthook = report
