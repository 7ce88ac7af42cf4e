"""The dialogs that add or edit a patient and a lesion."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from dermdesk import body_map
from dermdesk.checklist.findings import SITES
from dermdesk.workspace.import_cells import DateColumn
from dermdesk.workspace.records import SEXES, BodyPoint, Lesion, Patient, PatientHistory
from ui.patients.body_map import Pin, PlacingMap
from ui.widgets.controls import Choice
from ui.widgets.form import FormDialog
from ui.workspace.session import Session


def edit_patient(
    owner: QWidget, session: Session, patient: Patient | None, then: Callable[[Patient], object]
) -> None:
    """None adds a new one."""
    patients = session.workspace.patients
    before = patient or Patient("", "", synthetic=session.workspace.synthetic)
    dialog = FormDialog(owner, "Patient's details" if patient else "New patient", "Save")
    name = dialog.form.add("Name", QLineEdit(before.name))
    code = dialog.form.add("Patient id", QLineEdit(before.code))
    code.setPlaceholderText("Leave empty for the next free number")
    born = dialog.form.add("Date of birth", QLineEdit(str(before.born or "")))
    born.setPlaceholderText("1961-04-23 or 23.04.1961")
    sex = dialog.form.add("Sex", Choice("", {None: "Not given", **SEXES}))
    sex.choose(before.sex)
    notes = dialog.form.add("Notes", QPlainTextEdit(tabChangesFocus=True))
    notes.setPlainText(before.notes)
    notes.setMaximumHeight(80)

    def read() -> Callable[[], Patient]:
        after = replace(
            before,
            name=name.text(),
            code=code.text(),
            born=DateColumn(()).read(born.text().strip()),
            sex=sex.key,
            notes=notes.toPlainText(),
        )
        return partial(patients.update if patient else patients.add, after)

    dialog.ask(read, session.after_change(then))


def edit_lesion(
    owner: QWidget,
    session: Session,
    record: PatientHistory,
    lesion: Lesion,
    then: Callable[[Lesion], object],
) -> None:
    """A lesion that is not yet stored is added."""
    lesions = session.workspace.lesions
    title = "Lesion's place and name" if lesion.id else "New lesion"
    advice = f"Click where it lies. Left and right are the patient's own.\n{record.patient.title}"
    dialog = FormDialog(owner, title, "Save", advice)
    figure = PlacingMap()
    dialog.body.insertWidget(2, figure, 1)
    location = dialog.form.add("Place", QLineEdit(lesion.location))
    site = dialog.form.add("Site", Choice("", {None: "Not given", **SITES}))
    site.choose(lesion.site)
    label = dialog.form.add("Name", QLineEdit(lesion.label, placeholderText="Optional"))

    numbers = {entry.lesion.id: number for number, entry in enumerate(record.lesions, 1)}
    others = [pin for pin in pins(record, lesion.id) if not pin.current]
    point = lesion.point

    def place(at: BodyPoint, describe: bool = True) -> None:
        nonlocal point
        point = at
        figure.show_pins([*others, Pin(at, numbers.get(lesion.id, len(numbers) + 1), True)])
        if describe and (region := body_map.region_at(at.side, at.x, at.y)):
            location.setText(region.name)
            # The figure is too coarse to show these, so only the clinician can know.
            if site.key not in ("nail", "mucosa"):
                site.choose(region.site)

    figure.show_pins(others)
    figure.body_clicked.connect(place)
    if point:
        place(point, describe=not any(pin.current for pin in pins(record, lesion.id)))

    def read() -> Callable[[], Lesion]:
        after = replace(
            lesion, label=label.text(), site=site.key, location=location.text(), point=point
        )
        return partial(lesions.update if lesion.id else lesions.add, after)

    dialog.ask(read, session.after_change(then))


def pins(record: PatientHistory, current_id: int | None) -> list[Pin]:
    return [
        Pin(entry.lesion.point, number, entry.lesion.id == current_id)
        for number, entry in enumerate(record.lesions, 1)
        if entry.lesion.point
    ]
