import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dermdesk.checklist.criteria import CRITERION_KEYS
from dermdesk.datasets.case import Case
from dermdesk.inference.readout import Linear, Readout, softmax
from dermdesk.stats.calibration import expected_calibration_error
from dermdesk.stats.logistic import sigmoid
from tests.predictions import CHECKLIST
from training.calibration.classes import calibrate_classes
from training.calibration.criteria import calibrate_checklist, calibrate_labels
from training.calibration.gate import open_gate
from training.calibration.linear import platt
from training.calibration.thresholds import catching, headline_thresholds
from training.sampling import schedule


def test_a_threshold_catches_95_percent_of_new_cancers():
    random = np.random.default_rng(0)
    for count in 19, 45, 200:
        missed = np.mean([catching(random.random(count)) for _ in range(2000)])
        assert 0.035 < missed < 0.052
    assert catching(random.random(18)) is None


def test_overconfident_labels_are_calibrated_and_noise_adds_nothing():
    random = np.random.default_rng(0)
    true = random.normal(-1, 1.5, (1500, 2))
    truth = (random.random(true.shape) < sigmoid(true)).astype(float)
    truth[::7, 0] = np.nan
    step, _ = calibrate_labels(
        3 * true + 2, random.normal(size=(1500, 8)), truth, np.arange(1500) % 5
    )
    assert np.abs(step(3 * true + 2, np.zeros(8)) - true).mean() < 0.15


def test_class_logits_are_calibrated_free_of_each_sets_mix():
    random = np.random.default_rng(0)
    true, priors = (
        random.normal(0, 1.5, (2000, 3)),
        np.log([[0.8, 0.1, 0.1], [0.1, 0.3, 0.6]] * 1000),
    )
    truth = (softmax(true + priors).cumsum(axis=1) < random.random((2000, 1))).sum(axis=1)
    raw, summaries = 2 * true + [1, 0, 0], random.normal(size=(2000, 4))
    step, _ = calibrate_classes(raw, summaries, truth, priors, np.arange(2000) % 5)
    assert np.abs(softmax(step(raw, summaries)) - softmax(true)).mean() < 0.02


@pytest.fixture(scope="module")
def checklist_cases():
    random = np.random.default_rng(0)
    probabilities = sigmoid(random.normal(-1, 1.3, (3000, 1)) + random.normal(0, 1, (3000, 7)))
    truth = (random.random((3000, 7)) < probabilities).astype(float)
    melanoma = random.random(3000) < sigmoid(1.3 * truth @ list(CHECKLIST.weights.values()) - 6)
    return (
        calibrate_checklist(CHECKLIST, probabilities, truth, melanoma),
        probabilities,
        truth,
        melanoma,
    )


@pytest.mark.parametrize("confirmed", [0, 3, 7])
def test_the_checklist_holds_with_none_some_or_all_criteria_confirmed(checklist_cases, confirmed):
    checklist, probabilities, truth, melanoma = checklist_cases
    rows, keys = np.c_[truth[:, :confirmed], probabilities[:, confirmed:]], CRITERION_KEYS
    found = [
        checklist.probability(dict(zip(keys, row, strict=True)), frozenset(keys[:confirmed]))
        for row in rows
    ]
    assert expected_calibration_error(melanoma, found) < 0.03


@given(
    values=st.lists(st.floats(0, 1), min_size=7, max_size=7), key=st.sampled_from(CRITERION_KEYS)
)
def test_a_click_moves_the_checklist_probability_its_own_way(checklist_cases, values, key):
    checklist, given_values = checklist_cases[0], dict(zip(CRITERION_KEYS, values, strict=True))
    no, yes = (checklist.probability(given_values | {key: x}, frozenset({key})) for x in (0, 1))
    assert no - 1e-9 <= checklist.probability(given_values, frozenset()) <= yes + 1e-9


@given(
    st.lists(st.integers(1, 20), min_size=1, max_size=30), st.integers(1, 500), st.integers(0, 9)
)
def test_a_run_draws_each_case_as_often_as_its_weight_says(sizes, samples, seed):
    weights = np.array(sizes) / sum(sizes)
    counts = np.bincount(schedule(weights, samples, seed), minlength=len(sizes))
    assert counts.sum() == samples
    assert np.abs(counts - weights * samples).max() <= 1 + 1e-9


@pytest.mark.parametrize("seed", range(5))
def test_the_two_thresholds_together_catch_95_percent_of_melanomas_and_no_more(seed):
    random, melanoma = np.random.default_rng(seed), np.arange(800) < 400
    cases = [Case("a", "", "validation", None, diagnosis="mel" if m else "bcc") for m in melanoma]
    own, other = random.beta(2, 2, 800), random.beta(1, 6, 800)
    scores = {
        "melanoma": np.where(melanoma, own, other),
        "carcinoma": np.where(melanoma, other, own),
    }
    found = headline_thresholds(cases, [scores], {})
    flagged = np.any([scores[name] >= threshold for name, threshold in found.items()], axis=0)
    assert flagged[melanoma].mean() == pytest.approx(0.95, abs=0.005)
    assert flagged[~melanoma].mean() >= 0.95


def test_a_slope_borrows_from_the_other_labels_only_while_cases_are_few():
    random = np.random.default_rng(0)

    def slopes(cases, true):
        logits = random.normal(-1, 1.5, (cases, len(true)))
        truth = (random.random(logits.shape) < sigmoid(true * logits)).astype(float)
        alone = [platt(logits[:, [j]], truth[:, [j]])[0, 0] for j in range(len(true))]
        return platt(logits, truth)[0], np.array(alone)

    together, alone = slopes(150, np.full(12, 1.3))
    assert np.abs(together - 1.3).mean() < 0.7 * np.abs(alone - 1.3).mean()
    assert np.abs(slopes(20000, np.array([0.5, 1.5]))[0] - [0.5, 1.5]).max() < 0.08


def test_a_saved_gate_measures_the_distances_that_its_limits_were_set_on(tmp_path):
    random = np.random.default_rng(0)
    summaries = random.normal(size=(400, 5)) @ random.normal(size=(5, 300))
    summaries += random.normal(0, 1e-3, summaries.shape)
    gate, step = open_gate(summaries), Linear.identity(300, 1)
    Readout(step, step, np.ones(2), gate, summaries[0], np.array(0.1)).save(tmp_path / "r.npz")
    saved = Readout.load(tmp_path / "r.npz").gate
    assert np.allclose(saved.scores(summaries), gate.scores(summaries), rtol=0.01)
