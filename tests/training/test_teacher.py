"""A run that learns from other runs."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.utils.data import default_collate

from dermdesk.inference.bundle import open_bundle
from dermdesk.inference.card import model_card
from training import start
from training.design import Design, trained_network
from training.export import bundle_of
from training.losses import taught_loss, unexplained
from training.networks.network import answers
from training.photos import Photos
from training.recipe import read_recipe
from training.run import Run
from training.sampling import recipe_cases, subset
from training.teacher import blended

QUICK = "augmentation=flips", "average_steps=1"


@pytest.fixture(scope="module")
def teacher(clinic, tiny, tmp_path_factory):
    run = Run(tmp_path_factory.mktemp("teacher"))
    start.fit_recipe(
        read_recipe("teacher-convnext", tiny("convnext", *QUICK, "epochs=4")), clinic, run
    )
    return run


@pytest.fixture(scope="module")
def student(teacher, clinic, tiny, tmp_path_factory):
    """It is told the truth about only four of its training cases."""

    def untold(recipe, data):
        cases = recipe_cases(recipe, data)
        told = subset(cases, "train")[:4]
        return [
            case
            if case in told or case.split != "train"
            else replace(case, diagnosis=None, malignant=None, labels={})
            for case in cases
        ]

    run = Run(tmp_path_factory.mktemp("student"))
    settings = tiny("transformers", *QUICK, "epochs=5", "balance=0", f"teacher={teacher.folder}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(start, "recipe_cases", untold)
        start.fit_recipe(read_recipe("student", settings), clinic, run)
    return run


def batch_of(run, data, split, draws=False, **settings):
    cases = subset(recipe_cases(recipe := replace(run.recipe, **settings), data), split)
    photos = Photos(cases, recipe, Design.of(run).space)
    return default_collate([photos[n, n if draws else None] for n in range(len(cases))])


def test_a_student_gives_its_teachers_answers_for_lesions_neither_has_seen(
    student, teacher, clinic
):
    with torch.no_grad():
        own, wanted = (
            answers(trained_network(run)(batch_of(run, clinic, "test")))
            for run in (student, teacher)
        )
    odds = [found["classes"].diff()[:, 0] for found in (own, wanted)]
    assert np.corrcoef(odds)[0, 1] > 0.9
    assert (odds[0] - odds[1]).abs().mean() < odds[1].abs().mean() / 2


def test_the_card_names_the_teacher_apart_from_the_encoder(student):
    card = model_card(open_bundle(bundle_of(student.folder, None)).manifest)
    assert "| Encoder | dinov2 |" in card and "| Taught by | test\\_convnext |" in card


def test_a_blended_photo_loses_its_truth_and_no_other_photo_changes(teacher, clinic):
    batch = batch_of(teacher, clinic, "train", draws=True, twin_every=3)
    torch.manual_seed(0)
    shown = blended(batch)
    lost = shown["class"] < 0
    assert 10 < lost.sum() < len(lost) / 2 and not (lost & batch["has_twin"]).any()
    assert shown["labels"][lost].isnan().all() and shown["melanoma"][lost].isnan().all()
    assert not torch.equal(shown["dermoscopic"][lost], batch["dermoscopic"][lost])
    for key, values in batch.items():
        torch.testing.assert_close(shown[key][~lost], values[~lost], equal_nan=True)


def test_preloaded_photos_are_those_read_from_the_files(teacher, clinic):
    read, kept = (
        batch_of(teacher, clinic, "train", draws=True, augmentation="camera", preload=preload)
        for preload in (False, True)
    )
    torch.testing.assert_close(kept, read, equal_nan=True)


@pytest.mark.parametrize("seed", range(3))
def test_features_are_judged_up_to_a_linear_map(seed):
    torch.manual_seed(seed)
    maps, noise = torch.randn(2, 40, 6, 5, 4)
    mixed = torch.einsum("bchw,cd->bdhw", maps, torch.randn(6, 9)) + 3
    assert unexplained(maps, mixed) < 0.01 and unexplained(maps, noise) > 0.95


def test_a_student_that_equals_its_teacher_is_pulled_nowhere():
    torch.manual_seed(0)
    taught = {key: torch.randn(8, 3) for key in ("classes", "clinical_classes", "labels")}
    own = {key: values.clone().requires_grad_() for key, values in taught.items()}
    maps = {"features": torch.randn(8, 4, 3, 3)}
    taught_loss(own | maps, taught | maps, {"has_clinical": torch.ones(8).bool()}).backward()
    assert all(values.grad.abs().max() < 1e-6 for values in own.values())
