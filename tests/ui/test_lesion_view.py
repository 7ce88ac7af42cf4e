from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel

from dermdesk.checklist.criteria import CRITERION_KEYS
from dermdesk.checklist.findings import Findings
from dermdesk.inference.assessment import BELOW_THRESHOLD, TRIAL_NOTICE
from dermdesk.inference.prediction import Analysis, Evidence
from tests.predictions import MODEL, prediction, unsuitable
from tests.ui.pictures import loaded_photo
from ui.lesion.view import LesionView

QUIET = prediction(melanoma=0.01, criteria=0.1)


@pytest.fixture
def view(qtbot):
    widget = LesionView()
    qtbot.addWidget(widget)
    widget.resize(1280, 640)
    widget.show()
    widget.show_photos(loaded_photo(), loaded_photo())
    widget.show_analysis(Analysis(QUIET), Findings())
    return widget


def shown(view):
    QApplication.processEvents()
    return "\n".join(label.text() for label in view.findChildren(QLabel) if label.isVisible())


def test_one_click_overrules_and_the_models_answer_stays(view):
    assert BELOW_THRESHOLD in shown(view)
    for key in "pigment_network", "streaks":
        view.checklist.rows[key].buttons[True].click()
    streaks = view.checklist.rows["streaks"]
    assert (view.classic.figure.text(), view.headline.title.text()) == ("3 / 10", "Suspicious")
    assert (streaks.model_answer.text(), streaks.buttons[True].text()) == ("10% → no", "✓ Present")
    assert "disagree" in shown(view)
    streaks.buttons[True].click()
    assert view.findings.criteria == {"pigment_network": True}
    assert "disagree" not in shown(view)


def test_the_checklist_works_from_the_keyboard_alone(qtbot, view):
    view.checklist.rows[CRITERION_KEYS[0]].setFocus()
    key = Qt.Key
    for press in key.Key_Y, key.Key_N, key.Key_Space, key.Key_Y, key.Key_Up, key.Key_Backspace:
        qtbot.keyClick(view.focusWidget(), press)
    assert view.findings.criteria == dict(zip(CRITERION_KEYS, [True, False, False], strict=False))


def test_the_case_mix_and_an_unfit_site_are_stated(view):
    view.show_findings(Findings(site="sole"))
    assert MODEL.case_mix in shown(view)
    assert "not made for this site" in shown(view)


def test_a_trial_model_is_marked(view):
    view.show_analysis(Analysis(replace(QUIET, model=replace(MODEL, trial=True))), Findings())
    assert TRIAL_NOTICE in shown(view)


def test_a_swapped_pair_is_offered_a_swap(qtbot, view):
    view.show_analysis(Analysis(replace(unsuitable(), swapped=True)), Findings())
    assert "look swapped" in shown(view)
    assert "%" not in shown(view)
    with qtbot.waitSignal(view.swap_requested):
        view.swap.trigger()


def test_new_photos_never_stand_beside_the_old_result(view):
    view.show_photos(loaded_photo(), None)
    assert "%" not in shown(view)
    assert BELOW_THRESHOLD not in shown(view)


def test_a_heat_map_is_laid_over_the_photo_only_on_demand(qtbot, view):
    heat = np.ones((4, 4), np.float32)
    view.show_analysis(Analysis(QUIET, Evidence({"streaks": heat}, None, None)), Findings())
    photo = view.dermoscopic.view
    bare = photo.grab().toImage()
    view.dermoscopic.next_heat_map.trigger()
    qtbot.waitUntil(lambda: bool(photo.layers))
    assert photo.grab().toImage() != bare
    assert not view.dermoscopic.outline.isEnabled()
