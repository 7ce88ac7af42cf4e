import sys

from PySide6.QtWidgets import QMessageBox, QWidget

from ui.shell.unexpected import report_unexpected_errors


def look_up(name):
    try:
        return {}[name]
    except KeyError as error:
        raise OSError(2, "No such file", f"/photos/{name}.jpg") from error


def test_an_unexpected_error_shows_one_dialog_and_logs_no_patient(qtbot, tmp_path, monkeypatch):
    window, log = QWidget(), tmp_path / "logs" / "errors.log"
    qtbot.addWidget(window)
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    report_unexpected_errors(window, log)
    for _ in range(3):
        try:
            look_up("Ana Pop")
        except OSError:
            sys.excepthook(*sys.exc_info())
    (box,) = window.findChildren(QMessageBox)
    assert str(log) in box.text()
    assert all(part in log.read_text() for part in ("FileNotFoundError", "KeyError", "look_up"))
    assert "Ana" not in log.read_text()
