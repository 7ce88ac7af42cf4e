"""Messages, questions and file choosers. Call them as `dialogs.name`, so that tests can answer."""

import re
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

TABLES = "Spreadsheets (*.xlsx *.xlsm *.xls *.ods *.csv *.tsv *.txt)"
_ANY = ";;All files (*)"


def _box(parent: QWidget | None, icon: QMessageBox.Icon, message: str) -> QMessageBox:
    box = QMessageBox(parent)
    box.setWindowTitle("DermDesk")
    box.setIcon(icon)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(message)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def show_error(parent: QWidget | None, message: str) -> None:
    _tell(_box(parent, QMessageBox.Icon.Warning, message))


def inform(parent: QWidget | None, message: str) -> None:
    _tell(_box(parent, QMessageBox.Icon.Information, message))


def _tell(box: QMessageBox) -> None:
    if box.parent():
        box.open()
    else:
        box.exec()


def confirm(parent: QWidget, question: str, go_ahead: str, decline: str = "Cancel") -> bool:
    """`go_ahead` names the action on its button. Enter and Escape both decline."""
    box = _box(parent, QMessageBox.Icon.Warning, question)
    yes = box.addButton(go_ahead, QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(box.addButton(decline, QMessageBox.ButtonRole.RejectRole))
    agreed = []
    yes.clicked.connect(lambda: agreed.append(True))
    box.exec()
    return bool(agreed)


def choose_file(parent: QWidget, title: str, kinds: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, "", kinds + _ANY)
    return Path(name) if name else None


def choose_photo(parent: QWidget, title: str) -> Path | None:
    from dermdesk.imaging.photo import PHOTO_SUFFIXES

    return choose_file(parent, title, f"Photos (*{' *'.join(PHOTO_SUFFIXES)})")


def choose_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title)
    return Path(name) if name else None


def choose_save_path(parent: QWidget, title: str, file_name: str) -> Path | None:
    """`file_name` is the suggestion, and its suffix sets the kind of file."""
    suffix = file_name.rpartition(".")[2]
    dialog = QFileDialog(parent, title, "", f"{suffix.upper()} files (*.{suffix})")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    # Set here, the suffix is added before the dialog asks about overwriting.
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", file_name))
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return chosen
