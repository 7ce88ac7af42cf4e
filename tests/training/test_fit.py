import os
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from torch.utils.data import default_collate

from training.cli import main
from training.design import Design, trained_network, untrained_network
from training.fit import Trainer
from training.photos import Photos
from training.recipe import RECIPES, read_recipe
from training.run import Run
from training.sampling import recipe_cases
from training.start import fit_recipe


def arguments(recipe, data, out, settings):
    overrides = [part for setting in settings for part in ("--set", setting)]
    return ["fit", recipe, "--data", str(data), "--out", str(out), *overrides]


@pytest.mark.parametrize("recipe", ["checklist-paper", "dual-track-paper"])
def test_each_papers_network_learns(recipe, clinic, tiny, tmp_path, capsys):
    assert main(arguments(recipe, clinic, tmp_path, tiny("timm", "epochs=3"))) == 0
    curves = Run(tmp_path).read("curves")
    assert curves[-1]["loss"] < 0.8 * curves[0]["loss"]
    assert max(epoch["score"] for epoch in curves) > 0.85
    assert len(Run(tmp_path).read("data")["sets"]["clinic"]["sha256"]) == 64
    assert torch.cuda.is_available() or "runs on the CPU" in capsys.readouterr().err


def test_a_cases_labels_cannot_change_its_prediction(clinic, tiny):
    recipe = read_recipe("shipped", tiny("transformers"))
    cases = recipe_cases(recipe, clinic)
    design = Design.plan(recipe, cases)
    network, case = untrained_network(design).eval(), cases[1]
    opposite = replace(case, diagnosis="nv", labels={k: 1 - v for k, v in case.labels.items()})
    photos = Photos([case, opposite, cases[2]], recipe, design.space)
    with torch.no_grad():
        first, second, third = (network(default_collate([photos[n, None]])) for n in range(3))
    assert all(torch.equal(first[key], second[key]) for key in first)
    assert not torch.equal(first["labels"], third["labels"])


def test_a_missing_clinical_photo_has_no_influence(clinic, tiny):
    recipe = read_recipe("checklist-paper", tiny("timm"))
    cases = recipe_cases(recipe, clinic)
    design = Design.plan(recipe, cases)
    network = untrained_network(design).eval()
    batch = default_collate([Photos(cases, recipe, design.space)[n, None] for n in (0, 1)])
    assert batch["has_clinical"].tolist() == [False, True]
    with torch.no_grad():
        moved = (
            network(batch)["labels"]
            - network(batch | {"clinical": 255 - batch["clinical"]})["labels"]
        )
    assert moved[0].abs().max() == 0 < moved[1].abs().max()


def test_a_killed_run_resumes_and_ends_as_an_unbroken_one(clinic, tiny, tmp_path, monkeypatch):
    recipe = read_recipe("shipped", tiny("transformers", "epoch_samples=48"))
    unbroken, killed, step = Run(tmp_path / "a"), Run(tmp_path / "b"), Trainer._step
    fit_recipe(recipe, clinic, unbroken)
    steps = []

    def dying(self, *parts):
        steps.append(self.state.step)
        if len(steps) == 5:
            raise KeyboardInterrupt
        step(self, *parts)

    monkeypatch.setattr(Trainer, "_step", dying)
    with pytest.raises(KeyboardInterrupt):
        fit_recipe(recipe, clinic, killed)
    fit_recipe(recipe, clinic, killed)
    assert steps == [0, 1, 2, 3, 4, 3, 4, 5]
    assert killed.read("curves") == unbroken.read("curves")
    torch.testing.assert_close(killed.load("last")["average"], unbroken.load("last")["average"])


def test_a_run_stops_when_it_no_longer_improves_and_keeps_its_folder(
    clinic, tiny, tmp_path, capsys
):
    frozen = "learning_rate=0", "encoder_learning_rate=0", "epoch_samples=16", "epochs=20"
    settings = tiny("transformers", *frozen, "patience=2")
    assert main(arguments("shipped", clinic, tmp_path, settings)) == 0
    assert len(Run(tmp_path).read("curves")) == 3
    assert main(arguments("shipped", clinic, tmp_path, [*settings, "seed=1"])) == 2
    assert "holds a run with another recipe" in capsys.readouterr().err


def test_two_processes_share_a_run(clinic, tiny, tmp_path):
    fit = arguments("checklist-paper", clinic, tmp_path, tiny("timm", "epochs=3"))
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    local = ["--standalone", "--local-addr", "127.0.0.1"]
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "1"}
    done = subprocess.run(
        [*torchrun, *local, "-m", "training.cli", *fit],
        cwd=RECIPES.parents[1], env=environment, capture_output=True, text=True, timeout=600,
    )  # fmt: skip
    assert done.returncode == 0, done.stderr
    assert max(epoch["score"] for epoch in Run(tmp_path).read("curves")) > 0.85


def test_without_pretrained_weights_only_a_trial_goes_on(clinic, tiny, tmp_path, capsys):
    settings = tiny("timm", f"encoder_file={tmp_path / 'absent.pt'}")
    assert main(arguments("dual-track-paper", clinic, tmp_path, settings)) == 2
    assert "--set encoder=NAME" in capsys.readouterr().err
    assert (
        main([*arguments("dual-track-paper", clinic, tmp_path, settings), "--max-steps", "1"]) == 0
    )
    assert "random weights" in capsys.readouterr().err
    assert Run(tmp_path).read("curves")[-1]["step"] == 1


@pytest.mark.parametrize("path", sorted(RECIPES.glob("*.toml")), ids=lambda path: path.stem)
def test_every_built_in_recipe_is_valid(path):
    assert read_recipe(path.stem).sources


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("epocs=3", "no setting 'epocs'"),
        ("epochs=many", "takes a value like"),
        ("epochs=0", "at least 1"),
        ("clinical=both", "none or shared or separate"),
        ("size=[224]", "width and a height"),
        ("width=30", "multiple of 4"),
        ("sources={moon=1.0}", "no source 'moon'"),
        ("sources={derm7pt=1.0}", "holds none of these sets"),
    ],
)
def test_a_wrong_setting_gets_one_plain_message(setting, message, clinic, tmp_path, capsys):
    assert main(arguments("checklist-paper", clinic, tmp_path, [setting])) == 2
    assert message in capsys.readouterr().err


def test_twins_teach_the_encoder_to_ignore_how_a_photo_was_saved(clinic, tiny, tmp_path):
    def drift(twin_every):
        settings = tiny("transformers", "augmentation=flips", f"twin_every={twin_every}")
        recipe, run = read_recipe("shipped", settings), Run(tmp_path / str(twin_every))
        fit_recipe(recipe, clinic, run)
        cases = recipe_cases(recipe, clinic)
        photos = Photos(cases, replace(recipe, twin_every=1), Design.of(run).space)
        with torch.no_grad():
            outputs = trained_network(run)(default_collate([photos[n, n] for n in range(32)]))
        return outputs["drift"].mean()

    assert 0 < drift(twin_every=2) < 0.9 * drift(twin_every=0)
