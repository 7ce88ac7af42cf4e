"""Set a run up from its recipe, and fit it."""

from pathlib import Path

from dermdesk.errors import InputError
from training.design import Design, untrained_network
from training.fit import Trainer
from training.hardware import claim_hardware
from training.photos import Photos
from training.recipe import Recipe
from training.run import Run, data_checksums
from training.sampling import recipe_cases
from training.teacher import Teacher


def fit_recipe(recipe: Recipe, data: Path, run: Run) -> None:
    if not recipe.heads:
        raise InputError(f"The recipe {recipe.name} has no heads to train. Set 'heads'.")
    every_case = recipe_cases(recipe, data)
    cases = [case for case in every_case if case.split != "test"]
    design = Design.plan(recipe, cases)
    design.check_other_runs()
    network = untrained_network(design)
    teacher = Teacher(recipe) if recipe.teacher else None
    with claim_hardware() as hardware:
        if hardware.rank == 0:
            run.begin(recipe, data, data_checksums(every_case))
            design.save(run)
        photos = Photos(cases, recipe, design.space)
        Trainer(recipe, design.space, cases, photos, network, hardware, teacher).fit(run)
