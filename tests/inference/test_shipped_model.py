"""What any result of the shipped model must hold."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from dermdesk.checklist.criteria import CRITERION_KEYS
from dermdesk.example.lesions import EXAMPLE_LESIONS
from dermdesk.imaging.photo import decode_photo
from dermdesk.inference.analyzer import Analyzer
from dermdesk.inference.assessment import NOT_ASSESSED, assess
from dermdesk.inference.diagnoses import DIAGNOSES, MALIGNANT
from tests.imaging.photo_forms import heic, tiff_with_preview


def probabilities(analysis):
    return np.array(
        [*analysis.prediction.criteria.values(), *analysis.prediction.diagnoses.values()]
    )


def test_a_result_is_whole(analyzer, pair):
    analysis = analyzer.analyze(*pair)
    prediction, evidence = analysis.prediction, analysis.evidence
    assert (tuple(prediction.criteria), list(prediction.diagnoses)) == (
        CRITERION_KEYS,
        list(DIAGNOSES),
    )
    assert sum(prediction.diagnoses.values()) == pytest.approx(1)
    assert prediction.melanoma_probability == prediction.diagnoses["mel"]
    assert prediction.malignant_probability == pytest.approx(
        sum(prediction.diagnoses[k] for k in MALIGNANT)
    )
    assert sum(prediction.checklist.weights.values()) == pytest.approx(10)
    assert "melanoma" in prediction.model.case_mix and prediction.warnings == ()
    assert evidence.heat_maps.keys() == {*CRITERION_KEYS, "diagnosis"}
    assert all(-1e-6 <= own.min() <= own.max() <= 1 + 1e-6 for own in evidence.heat_maps.values())
    assert np.linalg.norm(evidence.embedding) == pytest.approx(1)
    rows, columns = evidence.lesion_mask.shape
    assert evidence.lesion_mask[rows // 2, columns // 2] > 0.5 > evidence.lesion_mask[5, 5]


def test_the_two_graphs_agree(pair):
    fast, exact = (probabilities(Analyzer(quantised=q).analyze(*pair)) for q in (True, False))
    assert np.abs(fast - exact).max() < 0.05


def test_the_drawn_melanoma_scores_above_the_drawn_nevus(analyzer, pair):
    nevus = decode_photo(EXAMPLE_LESIONS[1].visits[0].files()[0], "nevus.jpg")
    first, second = (analyzer.analyze(photo).prediction for photo in (pair[0], nevus))
    assert first.melanoma_probability > 2 * second.melanoma_probability


@pytest.mark.parametrize("turn", [Image.FLIP_LEFT_RIGHT, Image.ROTATE_90, Image.TRANSVERSE])
def test_how_the_dermoscope_was_held_changes_nothing(analyzer, pair, changed, turn):
    upright, turned = (
        analyzer.analyze(pair[0]),
        analyzer.analyze(changed(pair[0].image.transpose(turn))),
    )
    assert probabilities(turned) == pytest.approx(probabilities(upright), abs=0.02)
    outline = np.asarray(Image.fromarray(upright.evidence.lesion_mask).transpose(turn))
    assert np.abs(outline - turned.evidence.lesion_mask).mean() < 0.01


def test_a_black_frame_changes_nothing(analyzer, pair, changed):
    framed = changed(ImageOps.expand(pair[0].image, (121, 33, 60, 90)))
    assert analyzer.analyze(framed).prediction == analyzer.analyze(pair[0]).prediction


def test_black_corners_change_nothing(analyzer, pair, changed):
    image, field = pair[0].image, Image.new("L", pair[0].image.size)
    ImageDraw.Draw(field).circle((image.width / 2, image.height / 2), 0.52 * image.width, 255)
    rounded = changed(Image.composite(image, Image.new("RGB", image.size), field))
    assert analyzer.analyze(rounded).prediction == analyzer.analyze(pair[0]).prediction


def test_a_lesion_in_a_corner_is_said_to_be_partly_unread(analyzer, pair, changed):
    cornered = changed(pair[0].image.crop((200, 150, 800, 600)))
    assert analyzer.analyze(cornered).prediction.partly_unread
    assert not analyzer.analyze(pair[0]).prediction.partly_unread


def test_a_photo_gives_the_same_result_alone_and_among_others(analyzer, pair, changed):
    photos = [pair[0], changed(pair[0].image.crop((60, 40, 760, 580)))]
    with ThreadPoolExecutor(2) as pool:
        together = list(pool.map(analyzer.analyze, photos))
    assert analyzer.analyze(pair[0]).prediction == together[0].prediction != together[1].prediction


def letter():
    page = Image.new("RGB", (800, 600), (245, 240, 225))
    for line in range(14):
        text = "Dear colleague, thank you for seeing this patient."
        ImageDraw.Draw(page).text((40, 30 + 38 * line), text, (20, 30, 90), font_size=26)
    return page


UNSUITABLE = {
    "too small": lambda image: image.resize((120, 90)),
    "too dark": lambda image: np.asarray(image) // 8,
    "blank": lambda image: Image.new("RGB", image.size, (220, 180, 160)),
    "no colour": lambda image: image.convert("L").convert("RGB"),
    "too blurred": lambda image: image.filter(ImageFilter.GaussianBlur(12)),
    "skin|unlike": lambda image: letter(),
}


@pytest.mark.parametrize("reason", UNSUITABLE)
def test_an_unsuitable_photo_gets_only_the_reason(analyzer, pair, changed, reason):
    analysis = analyzer.analyze(changed(UNSUITABLE[reason](pair[0].image)), pair[1])
    result = assess(analysis.prediction)
    assert any(words in analysis.prediction.unsuitable for words in reason.split("|"))
    assert result.headline == NOT_ASSESSED
    assert analysis.evidence is result.classic_score is analysis.prediction.diagnoses is None


def test_the_preview_in_a_raw_file_gets_no_score(analyzer, pair):
    raw = decode_photo(tiff_with_preview(pair[0].image, whole=False), "lesion.dng")
    assert "preview" in analyzer.analyze(raw).prediction.unsuitable


@pytest.mark.parametrize("curve", [16, 18], ids=["PQ", "HLG"])
def test_an_hdr_photo_gets_no_score(analyzer, pair, curve):
    data = heic(pair[0].image, color_primaries=9, transfer_characteristics=curve)
    assert "HDR" in analyzer.analyze(decode_photo(data, "lesion.hif")).prediction.unsuitable


def test_a_swapped_pair_is_noticed(analyzer, pair):
    prediction = analyzer.analyze(*reversed(pair)).prediction
    assert prediction.swapped and "close-up" in prediction.unsuitable


def test_a_wrong_clinical_photo_is_set_aside(analyzer, pair, changed):
    alone = analyzer.analyze(pair[0]).prediction
    own, stranger = replace(pair[0], patient_id="1"), replace(pair[1], patient_id="2")
    for wrong in changed(letter()), changed(np.asarray(pair[1].image) // 8), pair[0], stranger:
        prediction = analyzer.analyze(own, wrong).prediction
        assert "The clinical photo was not used" in prediction.warnings[0]
        assert (prediction.diagnoses, prediction.criteria) == (alone.diagnoses, alone.criteria)
