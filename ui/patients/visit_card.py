"""Which visit is shown, with its plan and notes."""

import datetime as dt
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QDate, QSignalBlocker, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPlainTextEdit

from dermdesk.workspace.records import PLANS, Plan, Visit
from ui.widgets.autosave import Autosave
from ui.widgets.controls import Choice, icon_button
from ui.widgets.form import DateField
from ui.widgets.layout import Card, row
from ui.workspace.session import Session

# The usual interval of short-term dermoscopic monitoring.
_REVIEW_AFTER = dt.timedelta(weeks=13)


def change_visit(session: Session, visit_id: int, **changes: Any) -> None:
    """Only these fields change, on the visit as it is stored when their turn comes."""
    visits = session.workspace.visits
    session.save(lambda: visits.update(replace(visits.get(visit_id), **changes)))


class VisitCard(Card):
    chosen = Signal(int)

    def __init__(self, session: Session, new_visit: QAction) -> None:
        super().__init__("Visit")
        self._session = session
        self._visit: Visit | None = None
        self.dates = Choice("Visit", {})
        self.dates.activated.connect(lambda: self.chosen.emit(self.dates.key))
        self.header.addWidget(self.dates, 100)
        self.header.addWidget(icon_button(new_visit))
        self.plan = Choice("Plan", {None: "No plan yet", **PLANS})
        self.plan.setMinimumWidth(90)
        self.plan.activated.connect(self._save_plan)
        self.review_on = DateField("Review date")
        self.review_on.setFixedWidth(122)
        self.review_on.dateChanged.connect(self._save_plan)
        self.notes = QPlainTextEdit(placeholderText="Notes", tabChangesFocus=True)
        self.notes.setAccessibleName("Notes")
        self.notes.setFixedHeight(76)
        self.autosave = Autosave(self, self._save_notes)
        self.notes.textChanged.connect(self.autosave.touch)
        self.body.addLayout(row(self.plan, self.review_on, spacing=4, grow=self.plan))
        self.body.addWidget(self.notes, 1)
        self.body.setContentsMargins(10, 8, 10, 10)

    def show_visits(self, names: dict[int, str], visit: Visit | None) -> None:
        if (visit and visit.id) != (self._visit and self._visit.id):
            self.autosave.flush()
        self._visit = visit
        self.dates.set_options(dict(reversed(names.items())) or {None: "None yet"})
        self.dates.choose(visit and visit.id)
        for field in self.dates, self.plan, self.notes:
            field.setEnabled(visit is not None)
        plan, notes = (visit.plan, visit.notes) if visit else (None, "")
        self.plan.choose(plan and plan.action)
        self.review_on.setVisible(self.plan.key == "review")
        if visit:
            with QSignalBlocker(self.review_on):
                self.review_on.setMinimumDate(QDate(*visit.date.timetuple()[:3]))
                due = (plan and plan.review_on) or visit.date + _REVIEW_AFTER
                self.review_on.set_day(due)
        if not self.autosave.isActive() and notes != self.notes.toPlainText():
            with QSignalBlocker(self.notes):
                self.notes.setPlainText(notes)

    def _save_plan(self) -> None:
        assert self._visit
        action = self.plan.key
        self.review_on.setVisible(action == "review")
        plan = action and Plan(action, self.review_on.day if action == "review" else None)
        change_visit(self._session, self._visit.id, plan=plan)

    def _save_notes(self) -> None:
        assert self._visit
        change_visit(self._session, self._visit.id, notes=self.notes.toPlainText())
