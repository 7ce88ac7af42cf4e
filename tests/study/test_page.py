from dataclasses import replace

import pytest
from PySide6.QtCore import QPointF, Qt

from dermdesk.reports.chart import Points
from dermdesk.reports.chart_kinds import matrix_chart, node_link_chart
from dermdesk.reports.chart_pdf import chart_rows
from dermdesk.reports.document import render
from dermdesk.reports.study.contents import study_contents
from tests import pdfs
from tests.registries import QUICK, altered
from ui import tasks
from ui.study.page import StudyPage
from ui.widgets import dialogs
from ui.widgets.chart_view import ChartView


@pytest.fixture
def page(qtbot, registry):
    page = StudyPage()
    qtbot.addWidget(page)
    page.plan = QUICK
    page.resize(1290, 650)
    page.show()
    page.set_registry(registry)
    yield page
    tasks.finish_all()


def wait(qtbot, page):
    qtbot.waitUntil(lambda: not page.runner.busy and tasks.is_idle(), timeout=120_000)


def test_run_read_export_and_validate(qtbot, page, registry, tmp_path, monkeypatch):
    monkeypatch.setattr(dialogs, "choose_save_path", lambda _, __, name: tmp_path / name)
    monkeypatch.setattr(dialogs, "choose_file", lambda *_: tmp_path / "Fitted study.json")
    assert not page.export_pdf.isEnabled()
    page.last_year.choose(2023)
    page.start.trigger()
    wait(qtbot, page)
    study = page.view
    assert "goes with nodal metastasis" in study.headline.text()
    assert study.titles.count() == 9
    for place in range(9):
        study.titles.setCurrentRow(place)
        qtbot.waitUntil(lambda: study.page.complete, timeout=30_000)
    page.export_workbook.trigger()
    page.save_fitted.trigger()
    wait(qtbot, page)
    assert (tmp_path / "Registry study.xlsx").exists()

    page.last_year.choose(None)
    page.first_year.choose(2024)
    page.validate.trigger()
    wait(qtbot, page)
    assert "saved HAI" in page.view.headline.text()
    assert (page.export_pdf.isEnabled(), page.save_fitted.isEnabled()) == (True, False)

    page.set_registry(replace(registry, sentinel_cohort=False))
    assert page.view
    page.set_registry(altered(registry, age=50))
    assert page.view is None
    assert not page.export_pdf.isEnabled()


def test_a_cancelled_study_is_marked_and_cannot_be_exported(qtbot, page):
    page.runner.progressed.connect(lambda _, step: "Permuting" in step and page.runner.cancel())
    page.run()
    wait(qtbot, page)
    assert page.stopped.isVisible()
    assert "No conclusion yet" in page.view.headline.text()
    assert (page.start.isEnabled(), page.export_pdf.isEnabled()) == (True, False)


def test_a_click_on_a_point_names_its_patient(qtbot, study):
    indices = next(each for each in study_contents(study).sections if each.title == "Indices")
    view = ChartView(indices.blocks[0])
    qtbot.addWidget(view)
    view.resize(900, 700)
    with qtbot.waitExposed(view):
        view.show()
    view.grab()
    assert sum(len(m.ids) for m in view.chart.marks if isinstance(m, Points)) == 160
    highest = study.scores.loc[study.scores["hai"].idxmax()]
    spot = view.plot.getViewBox().mapViewToScene(QPointF(highest["hai"], highest["imdi"]))
    with qtbot.waitSignal(view.patient_clicked) as clicked:
        qtbot.mouseClick(
            view.plot.viewport(), Qt.MouseButton.LeftButton, pos=view.plot.mapFromScene(spot)
        )
    assert clicked.args == [highest["id"]]


def test_window_and_pdf_draw_the_same_matrix_and_graph(qtbot):
    charts = [
        matrix_chart("Matrix", ["<b>a", "b"], ["c", "d"], [[0.25, 1], [float("nan"), 0]]),
        node_link_chart(
            "Graph", ["a", "b", "c"], [("a", "b", 0.5), ("b", "a", 0.2)], directed=True
        ),
    ]
    text = pdfs.text(render("Charts", chart_rows(charts)).data)
    assert "<b>a" in text
    assert "0.25" in text
    for chart in charts:
        view = ChartView(chart)
        qtbot.addWidget(view)
        view.grab()
        assert len(view.plot.getPlotItem().items) == len(chart.marks)
