"""Someone at the window: they use its menus, fields and buttons, and read what it shows."""

from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QLabel,
    QLineEdit,
    QMessageBox,
    QPlainTextEdit,
    QWidget,
)

from tests import pdfs
from ui import tasks
from ui.widgets import dialogs


def plain(text):
    return text.replace("&", "").rstrip("…")


class Clinician:
    def __init__(self, qtbot, monkeypatch, window, folder):
        self.qtbot, self.window, self.folder = qtbot, window, folder
        self._monkeypatch = monkeypatch
        self.questions, self.answer = [], True
        monkeypatch.setattr(dialogs, "confirm", self._confirm)

    def _confirm(self, parent, question, *buttons):
        self.questions.append(question)
        return self.answer

    def wait(self):
        """Until no task runs and every result has been shown."""

        def settled():
            for _ in range(3):
                if not tasks.is_idle():
                    return False
                QApplication.processEvents()
                QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            return tasks.is_idle()

        self.qtbot.waitUntil(settled, timeout=120_000)

    @property
    def dialog(self):
        shown = [each for each in self.window.findChildren(QDialog) if each.isVisible()]
        return shown[-1] if shown else None

    def visible(self, kind):
        return [w for w in (self.dialog or self.window).findChildren(kind) if w.isVisible()]

    def sees(self):
        return "\n".join(label.text() for label in self.visible(QLabel))

    def entry(self, *path):
        entries = self.window.menuBar().actions()
        for title in path:
            (found,) = [e for e in entries if plain(e.text()) == title and e.isVisible()]
            entries = found.menu().actions() if title != path[-1] and found.menu() else []
        return found

    def menu(self, *path):
        entry = self.entry(*path)
        assert entry.isEnabled()
        entry.trigger()
        self.wait()

    def press(self, text):
        (button, *_) = [b for b in self.visible(QAbstractButton) if plain(b.text()) == text]
        assert button.isEnabled()
        button.click()
        self.wait()

    def field(self, name):
        kinds = QLineEdit, QComboBox, QPlainTextEdit
        fields = [w for w in self.visible(QWidget) if isinstance(w, kinds)]
        (found, *_) = [w for w in fields if w.accessibleName().startswith(name)]
        return found

    def fill(self, values):
        for name, value in values.items():
            field = self.field(name)
            if isinstance(field, QComboBox):
                index = field.findText(value, Qt.MatchFlag.MatchStartsWith)
                assert index >= 0
                field.setCurrentIndex(index)
                field.activated.emit(index)
            elif isinstance(field, QLineEdit):
                field.setText(value)
                field.textEdited.emit(value)
                field.editingFinished.emit()
            else:
                field.setPlainText(value)
            self.wait()

    def picks(self, path):
        for chooser in "choose_file", "choose_folder", "choose_save_path":
            self._monkeypatch.setattr(dialogs, chooser, lambda *_: path)

    def drop(self, *paths, on=None):
        mime = QMimeData()
        mime.setUrls([QUrl.fromLocalFile(path) for path in paths])
        how = Qt.DropAction.CopyAction, mime, Qt.MouseButton.LeftButton, Qt.KeyboardModifier(0)
        target, where = on or self.window.centralWidget(), QPointF(5, 5)
        QApplication.sendEvent(target, QDragEnterEvent(where, *how))
        QApplication.sendEvent(target, QDropEvent(where, *how))
        self.wait()

    def dismiss_message(self):
        (box,) = [each for each in self.window.findChildren(QMessageBox) if each.isVisible()]
        message = box.text()
        box.accept()
        self.wait()
        return message

    def save_report(self):
        """The text of the PDF that the preview saves."""
        assert self.dialog.pages.count() >= 1
        self.picks(path := self.folder / "report.pdf")
        self.press("Save PDF")
        self.press("Close")
        return pdfs.text(path.read_bytes())

    def add_patient(self, name, code):
        self.menu("Patient", "New patient")
        self.fill({"Name": name, "Patient id": code})
        self.press("Save")

    def choose_patient(self, text):
        self.fill({"Search patients": text})
        self.qtbot.keyClick(self.field("Search patients"), Qt.Key.Key_Return)
        self.wait()

    @property
    def lesion(self):
        return self.window.quick.content.view

    @property
    def desk(self):
        return self.window.patients.content.desk

    @property
    def visit(self):
        return self.desk.record.tabs.visit
