"""The Models page."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QUrl
from PySide6.QtGui import QColor, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QTabWidget, QTextBrowser, QWidget

from dermdesk.inference.analyzer import Analyzer
from dermdesk.inference.assessment import TRIAL_NOTICE
from dermdesk.inference.card import model_card
from dermdesk.locations import MODELS
from dermdesk.workspace.installed_models import InstalledModels
from ui.active_model import ActiveModel
from ui.models.charts import criteria_charts
from ui.models.track_record import TrackRecordView
from ui.tasks import TaskRunner
from ui.widgets import dialogs
from ui.widgets.controls import action, action_button
from ui.widgets.layout import PAGE_MARGIN, clear, column, panel, row
from ui.widgets.notices import Banner, ProgressStrip
from ui.widgets.text import ElidedLabel
from ui.workspace.session import Session

# A translucent grey suits both themes.
_RULE = QColor(128, 138, 150, 90)


class _Card(QTextBrowser):
    """Part of the text comes from a bundle, so it may show no picture and open no link."""

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Model card")
        self.document().setDocumentMargin(20)

    def loadResource(self, kind: int, name: QUrl | str) -> bytes:
        return b""

    def show_markdown(self, text: str) -> None:
        features = QTextDocument.MarkdownFeature
        self.document().setMarkdown(text, features.MarkdownDialectGitHub | features.MarkdownNoHTML)
        self._space_out()
        self._rule_tables()
        self.moveCursor(QTextCursor.MoveOperation.Start)

    def _space_out(self) -> None:
        """Qt sets Markdown with no air at all, and a style sheet does not reach it."""
        block = self.document().begin().next()
        while block.isValid():
            cursor, layout = QTextCursor(block), block.blockFormat()
            if cursor.currentTable() is None:
                layout.setTopMargin(22 if layout.headingLevel() else 4)
                layout.setBottomMargin(6)
                cursor.setBlockFormat(layout)
            block = block.next()

    def _rule_tables(self) -> None:
        for table in self.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                layout = table.format()
                layout.setBorderStyle(layout.BorderStyle.BorderStyle_Solid)
                layout.setBorderBrush(_RULE)
                layout.setCellPadding(5)
                layout.setTopMargin(6)
                layout.setBottomMargin(6)
                table.setFormat(layout)


class ModelsPage(QWidget):
    def __init__(self, model: ActiveModel) -> None:
        super().__init__()
        self._model = model
        self._runner = TaskRunner(self)
        self.install = action(self, "&Install a model…", self._install)
        self.roll_back = action(self, "&Roll back", self._roll_back)
        self.track_record, self.card, self._charts = TrackRecordView(), _Card(), column()
        self.menu_actions = [self.install, self.roll_back, self.track_record.export]

        self.name, self._origin = ElidedLabel(role="title"), ElidedLabel(role="muted")
        self._problem = Banner("danger")
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("About the model")
        for title, tab in (
            ("Model card", panel(column(self.card))),
            ("Criteria and weights", panel(self._charts)),
            ("Against your own pathology", self.track_record),
        ):
            tab.setContentsMargins(0, 10, 0, 0)
            self.tabs.addTab(tab, title)
        self.tabs.currentChanged.connect(self._draw_charts)
        checking = ProgressStrip(self._runner, "Checking the model…")
        checking.cancel_button.hide()
        buttons = action_button(self.roll_back), action_button(self.install, "folder")
        header = row(self.name, self._origin, *buttons, spacing=10, grow=self._origin)
        self.setLayout(
            column(header, self._problem, checking, self.tabs, margin=PAGE_MARGIN, grow=self.tabs)
        )
        self._runner.busy_changed.connect(self._enable_actions)
        model.changed.connect(self._show)
        self._show()

    def set_session(self, session: Session | None) -> None:
        self.track_record.set_session(session)

    def _show(self) -> None:
        analyzer = self._model.loaded
        clear(self._charts)
        self._enable_actions()
        if analyzer is None:
            self.name.setText("No model" if self._model.problem else "Loading the model…")
            self._problem.set_text(self._model.problem)
            return
        self.name.setText(f"Model: {analyzer.model.name} {analyzer.model.version}")
        origin = "Shipped with DermDesk" if self._shipped else "Installed on this computer"
        self._origin.setText("Named with --models" if self._model.folder else origin)
        self._problem.set_text(TRIAL_NOTICE if analyzer.model.trial else "")
        self.card.show_markdown(model_card(analyzer.bundle.manifest))
        self._draw_charts()

    def _draw_charts(self) -> None:
        in_view = self.tabs.currentWidget().layout() is self._charts
        if in_view and self._model.loaded and not self._charts.count():
            self._charts.addWidget(criteria_charts(self._model.loaded.bundle.manifest))

    @property
    def _shipped(self) -> bool:
        return self._model.loaded is not None and self._model.loaded.bundle.folder == MODELS

    def _enable_actions(self) -> None:
        free = self._model.folder is None and not self._runner.busy
        self.install.setEnabled(free)
        self.roll_back.setEnabled(free and not self._shipped)

    def _install(self) -> None:
        if folder := dialogs.choose_folder(self, "Choose the folder of a retrained model"):
            self._switch(partial(InstalledModels().install, folder))

    def _roll_back(self) -> None:
        question = "Return to the model used before this one? Stored results stay as they are."
        if dialogs.confirm(self, question, "Roll back"):
            self._switch(InstalledModels().roll_back)

    def _switch(self, change: Callable[[], Analyzer]) -> None:
        self._runner.start(lambda _: change(), self._model.use)
