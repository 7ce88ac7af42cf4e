"""From a run to a bundle: graphs that agree with torch, calibrated on validation cases."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from dermdesk.checklist.criteria import CRITERION_KEYS
from dermdesk.checklist.weighted import Curve, WeightedChecklist
from dermdesk.datasets.case import Case
from dermdesk.errors import InputError
from dermdesk.inference.bundle import ENCODER, MANIFEST, QUANTISED_ENCODER
from dermdesk.inference.device import answer_error, known_photo
from dermdesk.inference.engine import Engine, Pixels
from dermdesk.inference.manifest import Manifest
from dermdesk.inference.readout import Linear, Readout
from training.bundles import bundle_files, credited, seal, staged_bundle
from training.calibration.calibrate import assign_folds, calibrate
from training.calibration.classes import set_mixes
from training.calibration.gate import fit_gate, gate_examples, open_gate
from training.calibration.observations import network_input, observe
from training.design import Design, trained_network
from training.networks.checklist import WeightedDiagnosis
from training.networks.ensemble import Ensemble
from training.networks.network import Network
from training.onnx_files import save_sharing_weights
from training.onnx_graphs import torch_answers, write_graphs
from training.quantise import quantised
from training.run import Run
from training.sampling import evenly, recipe_cases, subset

# The most that a logit may differ between torch and ONNX Runtime, whose weights are stored as fp16.
_AGREEMENT = 0.05
_TRIAL_CASES, _SAMPLES = 24, 32


def bundle_of(folder: Path, data: Path | None) -> Path:
    """`folder` is a bundle, or a run, which keeps its own until its weights change."""
    if (folder / MANIFEST).exists():
        return folder
    if not (run := Run(folder)).has_bundle:
        fitted_on = Path(run.read("data")["folder"])
        export_run(run, fitted_on if fitted_on.is_dir() or data is None else data, run.bundle)
    return run.bundle


def export_run(run: Run, data: Path, out: Path) -> None:
    design, runs = Design.of(run), run.members
    networks = [trained_network(member) for member in runs]
    sizes = [member.recipe.photo_size for member in runs]
    for own, size in zip(networks, sizes, strict=True):
        for encoder in own.encoders():
            encoder.fix_size(size)
    network = Ensemble(networks, sizes).eval() if len(runs) > 1 else networks[0]
    manifest = _draft(run, design, networks, sizes[0])
    cases = [case for case in recipe_cases(design.recipe, data) if ":" not in case.source]
    train = subset(cases, "train")
    validation = subset(cases, "validation", _TRIAL_CASES if manifest.trial else None)
    with staged_bundle(out) as folder:
        samples = _samples(train, manifest.size)
        encoder = write_graphs(network, samples[0], folder)
        files = frozenset(path.name for path in bundle_files(folder))
        check_agreement(network, Engine(folder, files, ENCODER, 1), manifest.size, validation[:2])
        if small := network.encoder.gains_from_int8:
            graphs = zip((ENCODER, QUANTISED_ENCODER), quantised(encoder, samples), strict=True)
            save_sharing_weights(dict(graphs), folder)
        # Calibrate the graph that most users run.
        engine = Engine(folder, files, QUANTISED_ENCODER if small else ENCODER, manifest.views)
        known = Engine(folder, files, ENCODER, 1).summarise(known_photo(manifest.size))
        tolerance = max(0.01, 2 * answer_error(engine, manifest.size, known))

        labelled = [] if manifest.trial else [c for c in train if design.space.labelled(c)]
        observed = observe(engine, manifest.size, validation + labelled)
        seen = [case.split == "train" for case in observed.cases]
        examples = {} if manifest.trial else gate_examples(engine, manifest.size, train)
        if "lesion" in examples:
            gate = fit_gate(examples, observed.where(np.logical_not(seen)))
        else:
            gate = open_gate(observed.summaries)
        steps = (
            Linear.identity(len(known), len(keys)) for keys in (manifest.labels, manifest.classes)
        )
        readout = Readout(
            next(steps), next(steps), np.array([1.0, 0.0]), gate, known, np.array(tolerance)
        )
        # No one set's mix is a clinic's, so the probabilities assume the mean of them.
        mix = np.mean(list(set_mixes(train, manifest.classes).values()) or [np.empty(0)], axis=0)
        seal(
            *calibrate(manifest, readout, observed, assign_folds(observed.cases, seen), mix), folder
        )


def _samples(train: list[Case], size: tuple[int, int]) -> list[Pixels]:
    paths = (path for case in evenly(train, _SAMPLES) for path in (case.dermoscopic, case.clinical))
    return [network_input(path, size) for path in paths if path]


def check_agreement(
    network: Ensemble | Network, engine: Engine, size: tuple[int, int], cases: list[Case]
) -> None:
    """With and without a clinical photo, every output of the graphs must be torch's."""
    for case, paired in zip(cases * 2, (True, False), strict=False):
        photo = network_input(case.dermoscopic, size)
        close_up = network_input(case.clinical or cases[-1].dermoscopic, size)
        given = engine.read(*engine.encode(photo, close_up if paired and engine.paired else None))
        expected = torch_answers(network, photo, close_up, paired)
        # One hidden unit at the edge of activity changes the diagnosis map and nothing else.
        for name in given.keys() - {"class_maps"}:
            wanted = expected[name][0].numpy()
            gap = np.abs(given[name] - wanted).max()
            if not gap <= _AGREEMENT * max(1, np.abs(wanted).max() / 4):
                raise InputError(
                    f"No bundle was written: ONNX Runtime and torch differ by {gap:.3g} in {name}."
                )


def _draft(run: Run, design: Design, networks: list[Network], size: tuple[int, int]) -> Manifest:
    """The manifest before calibration."""
    recipe, space, stages = design.recipe, design.space, run.lineage()
    # Not every encoder can have one, whatever the recipe asked for.
    stages[-1]["recipe"]["round_field"] = all(own.encoder.field for own in networks)
    manifest = Manifest(
        name=recipe.name,
        version="",
        trial=any(stage["recipe"]["max_steps"] for stage in stages),
        files={},
        size=size,
        views=recipe.views,
        labels=space.labels,
        classes=space.classes,
        graph=tuple(design.graph.edges(data="weight")),
        conditional={
            node: dict(zip(space.nodes, row, strict=True))
            for node, row in zip(space.nodes, design.conditional, strict=True)
        },
        data=credited({name: own for stage in stages for name, own in stage["sets"].items()}),
        recipes=tuple(stage["recipe"] for stage in stages if stage["included"]),
        teachers=tuple(stage["recipe"] for stage in stages if not stage["included"]),
    )
    learned = [p for own in networks for p in own.modules() if isinstance(p, WeightedDiagnosis)]
    if not learned or space.labels != CRITERION_KEYS:
        return manifest
    weights = torch.stack([part.weights for part in learned]).mean(dim=0)
    everything, nevi = (dict(zip(space.labels, row, strict=True)) for row in weights.tolist())
    curve = Curve(*learned[0].curve)
    return replace(
        manifest, checklist=WeightedChecklist(everything, curve, curve), nevi_weights=nevi
    )
