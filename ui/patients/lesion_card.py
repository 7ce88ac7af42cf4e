"""A patient's lesions, on the body map and in a list."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from dermdesk.inference.diagnoses import DIAGNOSES
from dermdesk.workspace.records import Lesion, LesionHistory, PatientHistory
from ui.patients.body_map import BodyMap
from ui.patients.details import pins
from ui.widgets.controls import icon_button
from ui.widgets.layout import Card
from ui.widgets.text import tooltip


class LesionCard(Card):
    chosen = Signal(int)

    def __init__(self, new_lesion: QAction) -> None:
        super().__init__("Lesions")
        self.header.addWidget(icon_button(new_lesion))
        self.body.setContentsMargins(10, 8, 10, 10)
        self.body.setSpacing(4)
        self._ids: list[int] = []
        self.figure = BodyMap()
        self.figure.setFixedHeight(212)
        self.figure.setToolTip("Click a pin to open its lesion, or the skin to place one")
        self.figure.pin_clicked.connect(lambda number: self._choose(number - 1))
        self.list = QListWidget()
        self.list.setAccessibleName("Lesions")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setMinimumHeight(60)
        self.list.currentRowChanged.connect(self._choose)
        self.body.addWidget(self.figure)
        self.body.addWidget(self.list, 1)

    def show_record(self, record: PatientHistory, lesion_id: int | None) -> None:
        self._ids = [entry.lesion.id for entry in record.lesions]
        self.figure.show_pins(pins(record, lesion_id))
        with QSignalBlocker(self.list):
            self.list.clear()
            for number, entry in enumerate(record.lesions, 1):
                text = f"{number}. {_name(entry.lesion, number)}\n{_standing(entry)}"
                item = QListWidgetItem(text, self.list)
                item.setToolTip(tooltip(text))
                if entry.lesion.id == lesion_id:
                    self.list.setCurrentItem(item)

    def _choose(self, row: int) -> None:
        if row >= 0:
            self.chosen.emit(self._ids[row])


def _name(lesion: Lesion, number: int) -> str:
    if lesion.location and lesion.label == f"Lesion {number}":
        return lesion.location
    return lesion.title


def _standing(entry: LesionHistory) -> str:
    pathology, visit = entry.lesion.pathology, entry.visits[-1] if entry.visits else None
    if pathology and (visit is None or visit.date <= pathology.date):
        return f"Diagnosis: {DIAGNOSES[pathology.diagnosis]}"
    if visit is None:
        return "No visit yet"
    assessment = visit.assessment
    parts = [assessment.headline] if assessment and assessment.suspicious else []
    parts.append(visit.plan.describe() if visit.plan else "No plan yet")
    return " · ".join(parts)
