from pypdf import PdfReader
from PySide6.QtPrintSupport import QPrinter
from PySide6.QtWidgets import QMessageBox, QWidget
from reportlab.platypus import PageBreak

from dermdesk.progress import Progress
from dermdesk.reports.document import render
from dermdesk.reports.text import Text
from tests import pdfs
from ui import tasks
from ui.widgets import dialogs
from ui.widgets.pdf_preview import preview_pdf, print_pages


def preview_of(qtbot, words):
    owner = QWidget()
    qtbot.addWidget(owner)
    preview = preview_pdf(owner, lambda _: render("Report", [Text(words)]), "report.pdf")
    qtbot.waitUntil(lambda: preview.pages.count() == 1 and tasks.is_idle(), timeout=60_000)
    return owner, preview


def test_a_character_that_no_font_has_is_told_before_export(qtbot):
    _owner, preview = preview_of(qtbot, "Name \U0010fffd")
    assert preview.font_warning.isVisible()


def test_a_failed_save_is_told_and_can_be_tried_again(qtbot, tmp_path, monkeypatch):
    _owner, preview = preview_of(qtbot, "Name")
    assert not preview.font_warning.isVisible()
    places = [tmp_path / "report.pdf", tmp_path / "missing" / "report.pdf"]
    monkeypatch.setattr(dialogs, "choose_save_path", lambda *_: places.pop())
    preview.save_button.click()
    qtbot.waitUntil(lambda: bool(preview.findChildren(QMessageBox)))
    preview.save_button.click()
    tasks.finish_all()
    assert "Name" in pdfs.text((tmp_path / "report.pdf").read_bytes())


def test_every_page_reaches_the_printer(qapp, tmp_path):
    printer = QPrinter()
    printer.setOutputFileName(str(tmp_path / "printed.pdf"))
    print_pages(render("Report", [Text("1"), PageBreak(), Text("2")]).data, printer, Progress())
    assert [len(page.images) for page in PdfReader(tmp_path / "printed.pdf").pages] == [1, 1]
