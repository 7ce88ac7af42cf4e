from dataclasses import replace

import pytest
from PySide6.QtWidgets import QCheckBox, QLabel

from dermdesk.example.registry import synthetic_registry
from dermdesk.registry.reading.clean import clean_csv
from dermdesk.registry.reading.column_map import read_map
from dermdesk.registry.reading.reader import read_registry
from ui import tasks
from ui.registry.page import RegistryPage
from ui.registry.patient_form import PatientForm
from ui.widgets import dialogs
from ui.widgets.controls import Choice


@pytest.fixture
def errors(monkeypatch):
    shown = []
    monkeypatch.setattr(dialogs, "show_error", lambda parent, message: shown.append(message))
    return shown


@pytest.fixture
def page(qtbot, tmp_path, errors):
    widget = RegistryPage(maps=tmp_path / "maps")
    qtbot.addWidget(widget)
    yield widget
    widget.clear()
    tasks.finish_all()


@pytest.fixture
def own_registry(tmp_path):
    """Made-up patients without the synthetic mark, as a clinic's own file would be."""
    path = tmp_path / "clinic.csv"
    path.write_bytes(clean_csv(replace(synthetic_registry(90), synthetic=False)))
    return path


def open_file(qtbot, page, path):
    with qtbot.waitSignal(page.registry_changed, timeout=30_000):
        page.open_file(path)


def scored(qtbot, page, condition=lambda score: True):
    qtbot.waitUntil(lambda: bool(page.scored and condition(page.scored)), timeout=60_000)
    return page.scored


def type_in(qtbot, field, text):
    field.selectAll()
    qtbot.keyClicks(field, text)
    field.editingFinished.emit()


def pick(choice, key):
    choice.choose(key)
    choice.activated.emit(choice.currentIndex())


def test_a_typed_patient_gets_a_probability_only_from_a_sentinel_cohort(qtbot, page, own_registry):
    open_file(qtbot, page, own_registry)
    form = page.patient.form
    type_in(qtbot, form.inputs["breslow_mm"], "2,4")
    pick(form.inputs["ulceration"], 1)
    score = scored(qtbot, page, lambda score: score.t_category.name == "T3b")
    assert score.nodal_probability is None
    assert len(score.similar) == 5
    page.overview.findChild(QCheckBox).click()
    assert 0 < scored(qtbot, page).nodal_probability.value < 1

    type_in(qtbot, form.inputs["breslow_mm"], "240")
    assert page.scored is None
    assert not page.patient.report.isEnabled()


def test_a_point_in_the_study_opens_that_patient(qtbot, page, own_registry):
    open_file(qtbot, page, own_registry)
    page.study.patient_clicked.emit("SYN-007")
    score = scored(qtbot, page)
    assert page.tabs.currentWidget() is page.patient
    assert (score.id, score.in_registry) == ("SYN-007", True)
    assert score.values["breslow_mm"] == page.registry.values_of("SYN-007")["breslow_mm"]
    assert "SYN-007" not in [other.id for other in score.similar]


def test_the_example_never_scores_a_typed_patient(qtbot, page, own_registry):
    open_file(qtbot, page, own_registry)
    type_in(qtbot, page.patient.form.inputs["breslow_mm"], "7.7")
    scored(qtbot, page)
    page.show_registry(replace(synthetic_registry(60), sentinel_cohort=False))
    score = scored(qtbot, page, lambda score: score.synthetic)
    assert score.values["breslow_mm"] != 7.7
    assert not page.patient.form.isEnabled()
    assert page.synthetic_mark.isVisibleTo(page)
    open_file(qtbot, page, own_registry)
    assert page.patient.form.values() == {}


def test_bad_input_leaves_the_screen_as_it_was(qtbot, page, own_registry, errors, tmp_path):
    open_file(qtbot, page, own_registry)
    before = page.registry
    (bad := tmp_path / "fruit.csv").write_text("fruit,price\napple,3\n")
    page.open_file(bad)
    qtbot.waitUntil(lambda: bool(errors), timeout=30_000)
    assert len(errors) == 1
    assert page.registry is before


def test_corrections_apply_and_are_kept(qtbot, page, tmp_path, monkeypatch):
    (path := tmp_path / "r.csv").write_text(
        "Name;Sex;PCR;<i>Size</i>;Clark\nAna Pop;1;4;1,2;IX\nIon Pop;2;5;3;II\n"
    )
    open_file(qtbot, page, path)
    screen = page.import_screen
    assert page.tabs.currentWidget() is screen
    assert [cell.cell for cell in screen.set_aside.records] == ["E2"]

    def correct(column, name, key):
        screen.columns.selectRow([a.column.name for a in screen.columns.records].index(column))
        choice = [c for c in screen.editor.findChildren(Choice) if c.accessibleName() == name][-1]
        with qtbot.waitSignal(page.registry_changed, timeout=30_000):
            pick(choice, key)

    correct("Sex", "“1” means", "female")
    correct("Sex", "“2” means", "male")
    correct("PCR", "Unit", "mg/L")
    correct("<i>Size</i>", "Read as", "breslow_mm")
    wanted = page.registry.frame
    assert wanted[["sex", "crp_mg_dl", "breslow_mm"]].to_numpy().tolist() == [
        ["female", 0.4, 1.2],
        ["male", 0.5, 3],
    ]

    monkeypatch.setattr(dialogs, "choose_save_path", lambda *_: tmp_path / "map.json")
    page.save_map.trigger()
    qtbot.waitUntil(tasks.is_idle, timeout=30_000)
    assert read_registry(path, read_map(tmp_path / "map.json")).frame.equals(wanted)
    page.clear()
    open_file(qtbot, page, path)
    assert page.registry.frame.equals(wanted)
    (remembered,) = (tmp_path / "maps").iterdir()
    assert "Pop" not in remembered.read_text("utf-8")


def test_clearing_leaves_nothing_of_the_patients(qtbot, page, own_registry):
    open_file(qtbot, page, own_registry)
    page.open_patient("SYN-007")
    scored(qtbot, page)
    page.clear()
    qtbot.waitUntil(lambda: not any("SYN-" in w.text() for w in page.findChildren(QLabel)))
    assert (page.registry, page.scored, page.patient.form.values()) == (None, None, {})
    assert not page.patients.table.records
    assert not page.import_screen.columns.records


def test_the_form_converts_units_and_never_assumes_an_ambiguous_one(qtbot):
    form = PatientForm()
    qtbot.addWidget(form)
    crp = form.inputs["crp_mg_dl"]
    type_in(qtbot, crp, "12")
    assert (form.valid, form.values()) == (False, {})
    pick(crp.unit, "mg/L")
    type_in(qtbot, form.inputs["glucose_mg_dl"], "5,551 mmol/L")
    assert form.values() == pytest.approx({"crp_mg_dl": 1.2, "glucose_mg_dl": 100})

    stored = {"calcium_mg_dl": 9.418838, "clark_level": 4.0, "lvi": 0.0, "subtype": "nodular"}
    with qtbot.assertNotEmitted(form.changed):
        form.set_values(stored)
    assert form.values() == stored
    assert crp.unit.key == "mg/L"


def test_a_file_whose_only_values_wait_for_a_unit_opens_on_its_question(qtbot, page, tmp_path):
    (path := tmp_path / "r.csv").write_text("id,CRP\na,4\n")
    open_file(qtbot, page, path)
    assert page.import_screen.columns.current.outcome == "Needs a unit"
    type_in(qtbot, page.patient.form.inputs["breslow_mm"], "2")
    assert scored(qtbot, page).hai is None
