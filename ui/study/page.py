"""Run the study of the open registry, read it, export it, or validate a saved one."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from dermdesk.outputs import write_output
from dermdesk.registry.plan import Plan
from dermdesk.registry.registry import Registry
from dermdesk.registry.study.years import diagnosed_between, years_of
from ui.study import work
from ui.tasks import TaskRunner
from ui.widgets import dialogs
from ui.widgets.controls import Choice, action, action_button
from ui.widgets.layout import column, panel, row
from ui.widgets.notices import Banner, EmptyState, ProgressStrip
from ui.widgets.pdf_preview import preview_pdf
from ui.widgets.text import ElidedLabel, Label

if TYPE_CHECKING:
    from dermdesk.reports.study.contents import Contents
    from ui.study.contents_view import ContentsView

_STOPPED = "The study stopped before its end. These results are incomplete: run it again to export."


class StudyPage(QWidget):
    patient_clicked = Signal(str)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.plan = Plan()
        self.runner = TaskRunner(self)
        self._registry: Registry | None = None
        # The study and the validation, each by its title.
        self._views: dict[str, ContentsView] = {}
        self._finished: dict[str, work.Finished] = {}

        self.start = action(self, "Run the st&udy", self.run, "Ctrl+Shift+R")
        self.export_pdf = action(self, "Study report…", self._preview)
        self.export_workbook = action(self, "Study &workbook…", self._save_workbook)
        self.save_fitted = action(self, "Save &fitted study…", self._save_fitted)
        self.validate = action(self, "&Validate a saved study…", self._validate)
        self.export_pdf.setIconText("Report")
        self.export_workbook.setIconText("Workbook")
        self.menu_actions = [
            self.start,
            self.export_pdf,
            self.export_workbook,
            self.save_fitted,
            self.validate,
        ]

        self.first_year = Choice("First year of diagnosis", {})
        self.last_year = Choice("Last year of diagnosis", {})
        self._years = panel(row(Label("Years", "muted"), self.first_year, self.last_year))
        self.shown = Choice("Results shown", {})
        self.shown.activated.connect(lambda: self._turn_to(self.shown.key))
        self._status, self.stopped = ElidedLabel(role="muted"), Banner("warning")
        for choice in self.first_year, self.last_year, self.shown:
            choice.setSizeAdjustPolicy(choice.SizeAdjustPolicy.AdjustToContents)
        tools = row(
            action_button(self.start, "study", primary=True),
            *(action_button(self.validate), self._years, self.shown, self._status),
            action_button(self.export_pdf, "report"),
            *map(action_button, (self.export_workbook, self.save_fitted)),
            grow=self._status,
        )
        self._stack = QStackedWidget()
        self._stack.addWidget(
            EmptyState(
                "study",
                "What goes with nodal metastasis in this registry?",
                "Run the study for the cohort table, the indices, 15 cross-validated models, "
                "clusters and a summary in plain words. Results appear as they finish. To test a "
                "study that you saved earlier on these patients, validate it.",
            )
        )
        working = ProgressStrip(self.runner, "Starting…")
        self.setLayout(column(tools, working, self.stopped, self._stack, grow=self._stack))
        self.runner.busy_changed.connect(self._refresh)
        self.set_registry(None)

    @property
    def view(self) -> ContentsView | None:
        return self._views.get(self.shown.key)

    def set_registry(self, registry: Registry | None) -> None:
        """Results stay only while the patients are the very same."""
        before, self._registry = self._registry, registry
        if before is not None and registry is not None and before.frame is registry.frame:
            return
        self.runner.cancel()
        self._finished.clear()
        while self._views:
            _, view = self._views.popitem()
            self._stack.removeWidget(view)
            view.deleteLater()
        self.shown.set_options({})
        self._status.setText("")
        years = [] if registry is None else years_of(registry.frame)
        self.first_year.set_options({None: "from the first"} | {y: f"from {y}" for y in years[1:]})
        self.last_year.set_options({None: "to the last"} | {y: f"to {y}" for y in years[:-1]})
        self._years.setVisible(len(years) > 1)
        self._refresh()

    def run(self) -> None:
        patients, plan = self._chosen_patients(), self.plan
        self.runner.stream(
            lambda progress, publish: work.study(patients(), plan, progress, publish),
            self._show,
            self._finish,
        )

    def _validate(self) -> None:
        patients, plan = self._chosen_patients(), self.plan
        if path := dialogs.choose_file(self, "Validate a saved study", "Saved studies (*.json)"):
            self.runner.start(lambda _: work.validation(path, patients(), plan), self._finish)

    def _chosen_patients(self) -> Callable[[], Registry]:
        assert self._registry is not None
        return partial(diagnosed_between, self._registry, self.first_year.key, self.last_year.key)

    def _show(self, contents: Contents) -> None:
        from ui.study.contents_view import ContentsView

        self._finished.pop(contents.title, None)
        if view := self._views.get(contents.title):
            view.show_contents(contents)
        else:
            view = self._views[contents.title] = ContentsView(contents)
            view.patient_clicked.connect(self.patient_clicked)
            self._stack.addWidget(view)
            self.shown.set_options({title: title for title in self._views})
        self._turn_to(contents.title)

    def _finish(self, finished: work.Finished) -> None:
        self._show(finished.contents)
        self._finished[finished.contents.title] = finished
        self._refresh()

    def _turn_to(self, title: str) -> None:
        self.shown.choose(title)
        self._stack.setCurrentWidget(self._views[title])
        self._status.setText(self._views[title].contents.registry)
        self._refresh()

    def _refresh(self) -> None:
        finished, busy = self._finished.get(self.shown.key), self.runner.busy
        for entry in self.start, self.validate:
            entry.setEnabled(self._registry is not None and not busy)
        for entry in self.export_pdf, self.export_workbook:
            entry.setEnabled(finished is not None)
        self.save_fitted.setEnabled(bool(finished and finished.fitted))
        self.shown.setVisible(len(self._views) > 1)
        self.stopped.set_text(_STOPPED if self.view and not finished and not busy else "")

    def _preview(self) -> None:
        contents = self._finished[self.shown.key].contents
        preview_pdf(self, lambda _: work.pdf(contents), f"{contents.title}.pdf")

    def _save_workbook(self) -> None:
        contents = self._finished[self.shown.key].contents
        self._save(f"{contents.title}.xlsx", partial(work.save_workbook, contents))

    def _save_fitted(self) -> None:
        if fitted := self._finished[self.shown.key].fitted:
            self._save("Fitted study.json", partial(write_output, data=fitted.to_bytes()))

    def _save(self, name: str, write: Callable[..., None]) -> None:
        if path := dialogs.choose_save_path(self, "Save", name):
            self.runner.save(
                lambda: write(path), lambda _: self._status.setText(f"Saved as {path.name}")
            )
