"""The Patient menu: everything that adds, edits, moves, deletes or prints a record."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QDate
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLineEdit

from dermdesk.errors import InputError
from dermdesk.workspace.bin import Kind
from dermdesk.workspace.records import BodyPoint, Lesion, PhotoKind, Visit
from ui.followup.scale import set_scale
from ui.patients.details import edit_lesion, edit_patient
from ui.patients.filing import Destination, DestinationDialog
from ui.patients.reports import preview_report
from ui.patients.selection import Selection
from ui.patients.unfiled import file_stored_photos
from ui.widgets import dialogs
from ui.widgets.controls import Handler, action, menu
from ui.widgets.form import DateField, FormDialog

if TYPE_CHECKING:
    from ui.patients.record import RecordView


class RecordActions:
    def __init__(self, view: RecordView) -> None:
        self._view, self._session = view, view.session
        self._workspace = view.session.workspace
        self._needs: dict[QAction, str] = {}
        entry, report = self._entry, self._report

        self.details = entry("patient", "Patient's &details…", self._edit_patient)
        self.new_lesion = entry("patient", "New &lesion…", self._add_lesion, "Ctrl+Shift+L", "add")
        self.new_visit = entry("patient", "New &visit…", self._add_visit, "Ctrl+Shift+N", "add")
        self.report = entry("visit", "Lesion &report…", report, "Ctrl+P")
        self.summary = entry(
            "patient", "Patient &summary…", partial(report, whole_patient=True), "Ctrl+Shift+P"
        )
        self.set_scale = entry("dermoscopic", "Set the &scale from a ruler…", self._set_scale)
        anonymised = menu(
            view,
            "&Anonymised",
            entry("visit", "Lesion report…", partial(report, anonymised=True)),
            entry(
                "patient", "Patient summary…", partial(report, whole_patient=True, anonymised=True)
            ),
        )
        move = menu(
            view,
            "&Move to another patient or lesion",
            entry("dermoscopic", "Dermoscopic photo…", partial(self._move_photo, "dermoscopic")),
            entry("clinical", "Clinical photo…", partial(self._move_photo, "clinical")),
            entry("visit", "Whole visit…", self._move_visit),
            entry("lesion", "Whole lesion…", self._move_lesion),
        )
        delete = menu(
            view,
            "Dele&te",
            entry("dermoscopic", "Dermoscopic photo", partial(self._delete, "dermoscopic")),
            entry("visit", "Visit", partial(self._delete, "visit")),
            entry("lesion", "Lesion", partial(self._delete, "lesion")),
            entry("patient", "Patient", partial(self._delete, "patient")),
        )
        self.editing = [
            self.details,
            entry("lesion", "Lesion's &place and name…", self._edit_lesion),
            entry("visit", "Visit's dat&e…", self._edit_date),
            None,
            self.summary,
            anonymised,
            None,
            move,
            delete,
            entry("patient", "Erase the patient for good…", self._erase),
        ]

    def _entry(
        self, needs: str, text: str, handler: Handler, shortcut: str = "", icon_name: str = ""
    ) -> QAction:
        entry = action(self._view, text, handler, shortcut, icon_name)
        self._needs[entry] = needs
        return entry

    def enable(self, selection: Selection | None) -> None:
        for entry, needs in self._needs.items():
            entry.setEnabled(getattr(selection, needs, None) is not None)

    @property
    def _shown(self) -> Selection:
        assert self._view.selection
        return self._view.selection

    def _report(self, whole_patient: bool = False, anonymised: bool = False) -> None:
        self._view.commit()
        preview_report(self._view, self._session, self._shown, whole_patient, anonymised)

    def _edit_patient(self) -> None:
        edit_patient(self._view, self._session, self._shown.patient, lambda _: None)

    def _add_lesion(self) -> None:
        self._place(Lesion(self._shown.patient.id))

    def place_lesion(self, point: BodyPoint) -> None:
        """The lesion on screen if it has no place yet, as after a drop, and else a new one."""
        lesion = self._shown.lesion
        if lesion is None or lesion.point:
            lesion = Lesion(self._shown.patient.id)
        self._place(replace(lesion, point=point))

    def _edit_lesion(self) -> None:
        assert self._shown.lesion
        self._place(self._shown.lesion)

    def _place(self, lesion: Lesion) -> None:
        def show(saved: Lesion) -> None:
            if not lesion.id:
                self._view.open_patient(saved.patient_id, saved.id)

        edit_lesion(self._view, self._session, self._shown.record, lesion, show)

    def _add_visit(self) -> None:
        if path := dialogs.choose_photo(self._view, "Dermoscopic photo"):
            self._view.receive([path])

    def _edit_date(self) -> None:
        visit = self._shown.visit
        assert visit
        dialog = FormDialog(self._view, "Visit's date", "Save")
        date = dialog.form.add("Date", DateField("Date", visit.date))
        date.setMaximumDate(QDate.currentDate())
        visits = self._workspace.visits

        def read() -> Callable[[], object]:
            day = date.day
            return lambda: visits.update(replace(visits.get(visit.id), date=day))

        dialog.ask(read, self._session.after_change(lambda _: None))

    def _set_scale(self) -> None:
        assert self._shown.dermoscopic
        set_scale(self._view, self._session, self._shown.dermoscopic)

    def _move_photo(self, kind: PhotoKind) -> None:
        photo = getattr(self._shown, kind)
        file_stored_photos(self._view, self._session, [photo], self._view.open_patient)

    def _move_visit(self) -> None:
        visit, visits = self._shown.visit, self._workspace.visits
        assert visit

        def move(place: Destination) -> int:
            lesion_id = place.lesion(self._workspace)
            return visits.update(replace(visits.get(visit.id), lesion_id=lesion_id)).lesion_id

        self._move("Move this visit", 2, [visit], move)

    def _move_lesion(self) -> None:
        history, lesions = self._shown.history, self._workspace.lesions
        assert history

        def move(place: Destination) -> int:
            lesion = lesions.history(history.lesion.id).lesion
            return lesions.update(replace(lesion, patient_id=place.patient.id)).id

        self._move("Move this lesion", 1, history.visits, move)

    def _move(
        self, title: str, depth: int, visits: Sequence[Visit], move: Callable[[Destination], int]
    ) -> None:
        def file(place: Destination) -> None:
            self._session.save(
                lambda: move(place), partial(self._view.open_patient, place.patient.id)
            )

        self._view.commit()
        photos = [p for visit in visits for p in (visit.dermoscopic, visit.clinical) if p]
        DestinationDialog(self._view, self._session, title, depth).file(photos, file)

    def _delete(self, part: str) -> None:
        record_id = getattr(self._shown, part).id
        self._view.commit()
        if part == "patient":
            self._view.close_patient()
        self._session.delete(cast(Kind, "photo" if part == "dermoscopic" else part), record_id)

    def _erase(self) -> None:
        patient = self._shown.patient
        advice = (
            f"{patient.title} will be erased with every lesion, photo and result. This cannot be "
            "undone. Backups made earlier still hold the patient."
        )
        dialog = FormDialog(self._view, "Erase the patient for good", "Erase", advice)
        typed = dialog.form.add("Type the patient's id", QLineEdit())

        def read() -> Callable[[], None]:
            if typed.text().strip() != patient.code:
                raise InputError(f"To erase this patient, type the id: {patient.code}")
            return partial(self._workspace.bin.erase_patient, patient.id)

        def erased(_: None) -> None:
            self._view.close_patient()
            self._session.patient_erased.emit()

        self._view.commit()
        dialog.ask(read, self._session.after_change(erased))
