"""Two runs in one bundle."""

import os
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

from dermdesk.errors import InputError
from dermdesk.imaging.photo import read_photo
from dermdesk.inference.analyzer import Analyzer
from dermdesk.inference.card import model_card
from training.calibration.observations import network_input
from training.design import trained_network
from training.export import bundle_of
from training.networks.ensemble import Resize
from training.networks.network import answers
from training.recipe import read_recipe
from training.run import Run
from training.start import fit_recipe

QUICK = "augmentation=flips", "average_steps=1"


@pytest.fixture(scope="module")
def first(clinic, tiny, tmp_path_factory):
    run = Run(tmp_path_factory.mktemp("first"))
    fit_recipe(read_recipe("shipped", tiny("transformers", *QUICK, "epochs=6")), clinic, run)
    return run


@pytest.fixture(scope="module")
def second(first, clinic, tiny, tmp_path_factory):
    run = Run(tmp_path_factory.mktemp("second"))
    settings = tiny("convnext", *QUICK, f"partner={first.folder}")
    fit_recipe(read_recipe("ensemble", settings), clinic, run)
    return run


@pytest.fixture(scope="module")
def analyzer(second):
    return Analyzer(bundle_of(second.folder, None), quantised=False)


def test_a_bundle_gives_the_mean_of_its_members_logits(analyzer, first, second, clinic):
    pixels = network_input(clinic / "1.jpg", analyzer.bundle.manifest.size)
    encoded, _ = analyzer.engine.encode(pixels)
    given = analyzer.engine.read(replace(encoded, views=encoded.views[:1], mirrors=((1, 1),)), None)
    photo, found = torch.tensor(encoded.views[0]["photo"].copy())[None], []
    for run in first, second:
        own = Resize(first.recipe.size, run.recipe.size)(photo)
        batch = {"dermoscopic": own, "clinical": own, "has_clinical": torch.tensor([False])}
        with torch.no_grad():
            found.append(answers(trained_network(run)(batch)))
    for key in "labels", "classes":
        one, other = (own[key][0].numpy() for own in found)
        assert np.abs(one - other).max() > 0.2
        assert given[key] == pytest.approx((one + other) / 2, abs=0.02)


def test_the_app_reads_it_and_its_card_names_both_encoders(analyzer, clinic, first):
    melanoma, nevus = (analyzer.analyze(read_photo(clinic / f"{n}.jpg")).prediction for n in (1, 2))
    assert melanoma.melanoma_probability > 0.5 > nevus.melanoma_probability
    assert "dinov2, test\\_convnext" in model_card(analyzer.bundle.manifest)
    assert str(first.folder.parent) not in (analyzer.bundle.folder / "manifest.json").read_text()


def test_a_bundle_is_out_of_date_when_its_partner_has_trained_on(analyzer, first, second):
    before = (weights := first.folder / "best.pt").stat().st_mtime
    assert second.has_bundle
    os.utime(weights, (before + 3600,) * 2)
    assert not second.has_bundle
    os.utime(weights, (before,) * 2)


@pytest.mark.parametrize(
    ("role", "setting", "message"),
    [
        ("partner", "classes=malignant", "cannot be a partner"),
        ("partner", 'heads=["probe"]', "cannot be a partner"),
        ("teacher", 'labels=["streaks"]', "cannot be a teacher"),
    ],
)
def test_a_run_with_other_outputs_is_refused(role, setting, message, first, clinic, tiny, tmp_path):
    recipe = read_recipe("ensemble", tiny("convnext", f"{role}={first.folder}", setting))
    with pytest.raises(InputError, match=message):
        fit_recipe(recipe, clinic, Run(tmp_path))


@pytest.mark.parametrize("size", [(32, 24), (40, 30), (47, 33)])
def test_resize_agrees_with_pillow_on_a_smooth_photo(size):
    coarse = np.random.default_rng(0).integers(60, 200, (4, 5, 3), np.uint8)
    image = Image.fromarray(coarse).resize((40, 30))
    found = Resize(image.size, size)(torch.tensor(np.array(image))[None])[0].numpy()
    assert np.abs(found - np.asarray(image.resize(size))).max() < 3
