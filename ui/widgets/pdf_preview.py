"""The one way that a PDF leaves the window: preview it, then save or print it."""

import threading
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPixmap
from PySide6.QtWidgets import QDialog, QLabel, QWidget

from dermdesk.errors import InputError
from dermdesk.outputs import write_output
from dermdesk.progress import Progress
from ui.tasks import TaskRunner
from ui.widgets import dialogs
from ui.widgets.controls import button
from ui.widgets.layout import STRETCH, column, row, scrolling
from ui.widgets.notices import Banner, ProgressStrip
from ui.widgets.pictures import to_qimage
from ui.widgets.text import Label

if TYPE_CHECKING:
    from PySide6.QtPrintSupport import QPrinter

    from dermdesk.reports.document import Pdf

PAGE_WIDTH = 780
PRINT_DPI = 300

# PDFium must never be entered by two threads at once.
_pdfium = threading.Lock()


def preview_pdf(
    parent: QWidget,
    build: Callable[[Progress], Pdf],
    file_name: str,
    before_export: Callable[[], object] | None = None,
) -> PdfPreview:
    """`build` runs off the window's thread, and so does `before_export`, at each save or print."""
    preview = PdfPreview(parent, build, file_name, before_export)
    preview.open()
    return preview


class PdfPreview(QDialog):
    def __init__(
        self,
        parent: QWidget,
        build: Callable[[Progress], Pdf],
        file_name: str,
        before_export: Callable[[], object] | None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Report preview")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(PAGE_WIDTH + 70, min(900, self.screen().availableGeometry().height() - 70))
        self._file_name, self._before_export = file_name, before_export or (lambda: None)
        self._data = b""
        self._runner, self._printing = TaskRunner(self), TaskRunner(self)
        self.finished.connect(self._runner.cancel)

        self.font_warning = Banner("warning")
        self._status = Label(role="muted")
        self.save_button = button("Save PDF…", self._save, "save", primary=True)
        self.print_button = button("Print…", self._print, "print")
        self.save_button.setShortcut("Ctrl+S")
        self.print_button.setShortcut("Ctrl+P")
        self.save_button.setEnabled(False)
        self.print_button.setEnabled(False)
        self.pages = column(spacing=12)
        sheets = scrolling(column(self.pages, STRETCH))
        sheets.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        sheets.setAccessibleName("Report pages")
        preparing = ProgressStrip(self._runner, "Preparing the report…")
        preparing.cancel_button.hide()
        close = button("Close", self.reject)
        self.setLayout(
            column(
                self.font_warning,
                sheets,
                preparing,
                ProgressStrip(self._printing, "Printing…"),
                row(self._status, STRETCH, close, self.print_button, self.save_button),
                margin=12,
                grow=sheets,
            )
        )

        width = round(PAGE_WIDTH * self.devicePixelRatioF())

        def prepare(progress: Progress, publish: Callable[[Pdf | QImage], None]) -> None:
            pdf = build(progress)
            publish(pdf)
            for page in _render(pdf.data, width, progress):
                publish(page)

        self._runner.stream(prepare, self._show, lambda _: None, self._give_up)

    def _show(self, part: Pdf | QImage) -> None:
        if isinstance(part, QImage):
            part.setDevicePixelRatio(self.devicePixelRatioF())
            sheet = QLabel(pixmap=QPixmap.fromImage(part))
            sheet.setAccessibleName(f"Page {self.pages.count() + 1}")
            self.pages.addWidget(sheet, alignment=Qt.AlignmentFlag.AlignHCenter)
            return
        self._data = part.data
        self.save_button.setEnabled(True)
        self.print_button.setEnabled(True)
        self.font_warning.set_text(part.warning)

    def _give_up(self, error: InputError) -> None:
        owner = self.parentWidget()
        self.reject()
        dialogs.show_error(owner, str(error))

    def _save(self) -> None:
        path = dialogs.choose_save_path(self, "Save the report", self._file_name)
        if not path:
            return
        data, before_export = self._data, self._before_export

        def write() -> None:
            before_export()
            write_output(path, data)

        self._runner.save(write, lambda _: self._status.setText(f"Saved as {path.name}"))

    def _print(self) -> None:
        from PySide6.QtPrintSupport import QPrintDialog, QPrinter

        printer = QPrinter(QPrinter.PrinterMode.HighResolution)
        printer.setDocName("DermDesk report")
        printer.setFullPage(True)
        if not QPrintDialog(printer, self).exec():
            return
        data, before_export = self._data, self._before_export

        def send(progress: Progress) -> None:
            before_export()
            print_pages(data, printer, progress)

        self._printing.start(send, lambda _: self._status.setText("Sent to the printer"))


def print_pages(data: bytes, printer: QPrinter, progress: Progress) -> None:
    paper = printer.paperRect(printer.Unit.DevicePixel)
    width = round(paper.width() * PRINT_DPI / printer.resolution())
    wanted = printer.pageRanges()
    painter = QPainter()
    if not painter.begin(printer):
        raise InputError("The printer did not accept the report.")
    try:
        started = False
        for number, page in enumerate(_render(data, width, progress), 1):
            if not wanted.isEmpty() and not wanted.contains(number):
                continue
            if started:
                printer.newPage()
            started = True
            scale = min(paper.width() / page.width(), paper.height() / page.height())
            painter.drawImage(QRectF(0, 0, page.width() * scale, page.height() * scale), page)
    finally:
        painter.end()


def _render(data: bytes, width: int, progress: Progress) -> Iterator[QImage]:
    import pypdfium2

    with _pdfium, pypdfium2.PdfDocument(data) as document:
        for index, page in enumerate(document):
            progress.report(index / len(document), f"Page {index + 1} of {len(document)}")
            bitmap = page.render(scale=width / page.get_width())
            image = to_qimage(bitmap.to_pil())
            bitmap.close()
            page.close()
            yield image
