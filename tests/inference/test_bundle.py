import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from dermdesk.errors import InputError
from dermdesk.inference import analyzer as analyzer_module
from dermdesk.inference import device
from dermdesk.inference.analyzer import Analyzer
from dermdesk.inference.bundle import MANIFEST, open_bundle
from dermdesk.inference.card import model_card
from dermdesk.locations import MODELS
from tests.training.spots import spot

# A tiny trial bundle in each format, from synthetic photos. Every later version must read them.
FORMAT_1, FORMAT_2 = (Path(__file__).with_name(f"format-{number}") for number in (1, 2))


@pytest.fixture
def bundle(tmp_path):
    return Path(shutil.copytree(FORMAT_1, tmp_path / "bundle"))


def edit(bundle, **changes):
    content = json.loads((bundle / MANIFEST).read_text())
    (bundle / MANIFEST).write_text(json.dumps(content | changes))


@pytest.mark.parametrize("quantised", [True, False])
@pytest.mark.parametrize("folder", [FORMAT_1, FORMAT_2], ids=["1", "2"])
def test_a_bundle_of_each_format_opens_whole(folder, quantised, changed):
    model, stored = Analyzer(folder, quantised=quantised), (folder / MANIFEST).read_text()
    assert model.model.sha256 == json.loads(stored)["sha256"]
    assert json.loads(model.bundle.manifest.to_json()) == json.loads(stored)
    photo = changed(spot(np.random.default_rng(0), melanoma=True, blue=True))
    assert len(model.analyze(photo).prediction.criteria) == 7


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda b: (b / "heads.onnx").write_bytes(b"x"), "heads.onnx does not match its checksum"),
        (lambda b: (b / "readout.npz").unlink(), "readout.npz is missing"),
        (lambda b: edit(b, thresholds={}), "manifest.json does not match its checksum"),
        (lambda b: edit(b, trial=False), "manifest.json does not match its checksum"),
        (lambda b: edit(b, format=3), "has format 3"),
        (lambda b: (b / MANIFEST).write_text("[]"), "not a DermDesk manifest"),
        (lambda b: (b / MANIFEST).write_text('{"format": 1'), "not a DermDesk manifest"),
        (lambda b: shutil.rmtree(b), "There is no model"),
    ],
)
def test_a_changed_or_unknown_bundle_is_refused(bundle, damage, message):
    damage(bundle)
    with pytest.raises(InputError, match=message):
        Analyzer(bundle)


def test_changed_shared_weights_are_refused(tmp_path):
    shutil.copytree(FORMAT_2, folder := tmp_path / "bundle")
    (weights := folder / "encoder.weights").write_bytes(weights.read_bytes()[::-1])
    with pytest.raises(InputError, match=r"encoder\.weights does not match"):
        Analyzer(folder)


def test_a_trial_is_used_only_when_it_is_named(monkeypatch):
    monkeypatch.setattr(analyzer_module, "MODELS", FORMAT_1)
    with pytest.raises(InputError, match="is a trial"):
        Analyzer()


def test_a_processor_that_gets_int8_wrong_falls_back_to_float(monkeypatch):
    errors = iter([1.0, 0.0])
    monkeypatch.setattr(device, "prepare_gpu", no_gpu)
    monkeypatch.setattr(device, "answer_error", lambda *_: next(errors))
    model = Analyzer(FORMAT_1)
    assert model.precision == "float" and "failed the int8 self-test" in model.device_note


def test_a_model_that_fails_its_self_test_gives_no_score(monkeypatch):
    monkeypatch.setattr(device, "answer_error", lambda *_: float("nan"))
    with pytest.raises(InputError, match="fails its self-test"):
        Analyzer(FORMAT_1)


def no_gpu():
    raise device.NoGpu("None here.")


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_the_device_named_is_the_one_that_works(monkeypatch, pair, capfd):
    # As if a driver were there, whether or not CUDA can then start.
    monkeypatch.setattr(device, "prepare_gpu", lambda: None)
    model = Analyzer(FORMAT_1)
    assert (model.device == "cpu") == ("CUDA" in model.device_note)
    assert model.analyze(*pair).prediction.device == model.device
    assert capfd.readouterr().out == ""


def test_the_shipped_files_stay_small():
    sizes = [path.stat().st_size for path in MODELS.iterdir()]
    assert sum(sizes) < 150e6 and max(sizes) < 95e6


def test_the_model_card_in_the_docs_is_the_shipped_models():
    page = MODELS.parent / "docs" / "model-card.md"
    assert page.read_text(encoding="utf-8") == model_card(open_bundle(MODELS).manifest)


def test_a_makers_text_stays_text_in_the_card():
    manifest = replace(open_bundle(FORMAT_1).manifest, name="<img src=x> [a](b)")
    assert r"\<img src=x\> \[a\](b)" in model_card(manifest)
