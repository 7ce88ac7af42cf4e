from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dermdesk.checklist.criteria import CRITERIA, CRITERION_KEYS
from dermdesk.checklist.findings import ALARMS, Findings
from dermdesk.inference.assessment import BELOW_THRESHOLD, NOT_ASSESSED, assess, percent
from tests.predictions import prediction, unsuitable

answers = st.dictionaries(st.sampled_from(CRITERION_KEYS), st.booleans())


def test_a_quiet_lesion_is_below_the_threshold():
    result = assess(prediction(melanoma=0.01, criteria=0.1))
    assert (result.headline, result.classic_score, result.warnings) == (BELOW_THRESHOLD, 0, ())


@given(answers)
def test_the_clinicians_answers_count_and_the_models_stay_visible(given_answers):
    result = assess(prediction(melanoma=0.01, criteria=0.1), Findings(given_answers))
    points = sum(c.points for c in CRITERIA if given_answers.get(c.key))
    assert result.classic_score == points
    assert result.suspicious == (points >= 3)
    assert any("disagree" in warning for warning in result.warnings) == (points >= 3)
    assert {line.probability for line in result.lines} == {0.1}
    assert result.weighted_score == pytest.approx(sum(line.contribution for line in result.lines))


@pytest.mark.parametrize("alarm", ALARMS)
def test_an_alarm_alone_makes_a_lesion_suspicious(alarm):
    for quiet in prediction(melanoma=0.01, criteria=0.1), unsuitable():
        assert assess(quiet, Findings(alarms=frozenset({alarm}))).suspicious


def test_a_carcinoma_is_flagged_with_its_reason():
    result = assess(replace(prediction(melanoma=0.01, criteria=0.1), carcinoma_probability=0.8))
    assert result.suspicious
    assert "carcinoma estimate is 80%" in result.reasons[0]


@given(answers)
def test_an_unsuitable_photo_never_reassures(given_answers):
    result = assess(unsuitable(), Findings(given_answers))
    assert result.headline != BELOW_THRESHOLD
    assert (result.classic_score is None) == (len(given_answers) < 7)


def test_an_unsuitable_photo_has_null_scores():
    result = assess(unsuitable())
    assert result.headline == NOT_ASSESSED
    assert {key for key, value in result.to_json().items() if value} == {
        "status", "warnings", "model", "device",
    }  # fmt: skip


@pytest.mark.parametrize(("site", "noted"), [("face", True), ("nail", True), ("trunk", False)])
def test_sites_that_the_checklist_was_not_made_for(site, noted):
    warnings = assess(prediction(), Findings(site=site)).warnings
    assert any("not made for this site" in warning for warning in warnings) == noted


@given(st.floats(0, 1))
def test_no_probability_reads_as_certain(probability):
    assert percent(probability) not in {"0%", "0.0%", "100%"}
