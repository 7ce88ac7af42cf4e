"""How each model has done against this clinic's own pathology."""

import datetime as dt
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from dermdesk.progress import Progress
from dermdesk.workspace.track_record import CAVEAT, TrackRecord, track_records
from dermdesk.workspace.training_export import TABLE, export_for_training
from ui.tasks import TaskRunner
from ui.widgets import dialogs
from ui.widgets.controls import action, action_button
from ui.widgets.layout import STRETCH, Card, clear, column, row, scrolling
from ui.widgets.meter import Meter
from ui.widgets.notices import EmptyState, ProgressStrip, SyntheticMark
from ui.widgets.text import Label
from ui.workspace.session import Session

# A model's record, and the patient and lesion of each malignancy that it missed.
_Record = tuple[TrackRecord, list[str]]


class TrackRecordView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._session: Session | None = None
        self._runner, self._exporting = TaskRunner(self), TaskRunner(self)
        self.export = action(self, "&Export confirmed cases for training…", self._export)
        self._synthetic = SyntheticMark()
        self._records = column()
        records = scrolling(self._records)
        self.setLayout(
            column(
                self._synthetic,
                records,
                ProgressStrip(self._exporting, "Exporting…"),
                row(STRETCH, action_button(self.export, "save")),
                grow=records,
            )
        )
        self.set_session(None)

    def set_session(self, session: Session | None) -> None:
        self._session = session
        self._runner.cancel()
        self._exporting.cancel()
        self._synthetic.setVisible(bool(session and session.workspace.synthetic))
        self.export.setEnabled(bool(session and not session.workspace.synthetic))
        self._show([])
        if self.isVisible():
            self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if self._session is None:
            return
        workspace = self._session.workspace

        def read(_: Progress) -> list[_Record]:
            patient = workspace.patients.get
            return [
                (record, [f"{patient(m.patient_id).title}: {m.label}" for m in record.missed])
                for record in track_records(workspace)
            ]

        self._runner.start(read, self._show)

    def _show(self, records: list[_Record]) -> None:
        clear(self._records)
        if not records:
            advice = "Enter histology results on a lesion's Pathology tab, and they count here."
            if self._session is None:
                advice = "Unlock your workspace on the Patients page."
            self._records.addWidget(EmptyState("study", "No results of your own yet", advice))
            return
        for record in records:
            self._records.addWidget(_card(*record))
        self._records.addWidget(Label(CAVEAT, "muted", wrap=True))
        self._records.addStretch()

    def _export(self) -> None:
        assert self._session
        workspace = self._session.workspace
        if parent := dialogs.choose_folder(self, "Where to put the folder of training cases"):
            folder = parent / f"dermdesk-cases-{dt.date.today()}"

            def tell(count: int) -> None:
                dialogs.inform(
                    self,
                    f"{count:,} cases are in {folder / TABLE}, with no name, id, date or EXIF. "
                    "They are not encrypted, and a photo itself can still identify someone.",
                )

            self._exporting.start(partial(export_for_training, workspace, folder), tell)


def _card(record: TrackRecord, missed: list[str]) -> Card:
    grid = QGridLayout()
    grid.setHorizontalSpacing(16)
    for number, tally in enumerate(record.tallies):
        meter, figure = Meter(), "No case yet"
        meter.setFixedWidth(200)
        if share := tally.share:
            meter.set_value(share.value)
            interval = f"95% interval {share.low:.0%} to {share.high:.0%}"
            figure = f"{tally.right:,} of {tally.total:,}: {share.value:.0%} ({interval})"
        for place, cell in enumerate((Label(tally.label), meter, Label(figure))):
            grid.addWidget(cell, number, place)
    grid.setColumnStretch(2, 1)

    lines = [
        f"Lesions with histology: {record.lesions:,}. Photos refused: {record.refused:,}. "
        "These are the model's own answers, without the clinician's."
    ]
    if auc := record.melanoma_auc:
        lines.append(f"Melanoma AUC {auc.value:.2f} ({auc.low:.2f} to {auc.high:.2f}).")
    if missed:
        lines += ["Malignant, yet below the threshold:", *missed]
    title = f"{record.model.name} {record.model.version}" + " (trial)" * record.model.trial
    return Card(title, grid, Label("\n".join(lines), wrap=True))
