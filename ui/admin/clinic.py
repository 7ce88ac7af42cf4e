"""The clinic's letterhead, idle lock and camera folder."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QSpinBox, QWidget

from dermdesk.errors import InputError
from dermdesk.workspace.records import Clinic
from ui.widgets import dialogs
from ui.widgets.controls import button
from ui.widgets.form import FormDialog
from ui.widgets.layout import row
from ui.workspace.session import Session

_ADVICE = (
    "The name and address head every report. New photos in the camera folder appear among the "
    "unfiled photos; its own files stay there, unencrypted."
)


class ClinicDialog(FormDialog):
    def __init__(self, owner: QWidget, session: Session, clinic: Clinic) -> None:
        super().__init__(owner, "Clinic settings", "Save", _ADVICE)
        self.setMinimumWidth(560)
        self._workspace, self._clinic = session.workspace, clinic
        self.name = self.form.add("Clinic's name", QLineEdit(clinic.name))
        self.address = self.form.add("Address", QPlainTextEdit(tabChangesFocus=True))
        self.address.setPlainText(clinic.address)
        self.address.setFixedHeight(84)
        self.idle = QSpinBox(maximum=480, suffix=" minutes")
        self.idle.setSpecialValueText("Never")
        self.idle.setValue(clinic.idle_minutes)
        self.form.add("Lock when idle for", self.idle)
        self.camera = QLineEdit(
            clinic.camera_folder, placeholderText="None", clearButtonEnabled=True
        )
        self.form.add(
            "Camera folder", self.camera, row(self.camera, button("Choose…", self._choose))
        )
        self.ask(self._saving, lambda _: session.clinic_changed.emit())

    def _choose(self) -> None:
        if folder := dialogs.choose_folder(self, "Choose the folder that the camera saves into"):
            self.camera.setText(str(folder))

    def _saving(self) -> Callable[[], None]:
        folder = self.camera.text().strip()
        # One that was set before may be on a camera that is unplugged just now.
        if folder not in ("", self._clinic.camera_folder) and not Path(folder).is_dir():
            raise InputError(f"There is no folder {folder}.")
        clinic = replace(
            self._clinic,
            name=self.name.text().strip(),
            address=self.address.toPlainText().strip(),
            idle_minutes=self.idle.value(),
            camera_folder=folder,
        )
        return lambda: self._workspace.save_clinic(clinic)
