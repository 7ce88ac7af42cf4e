"""Checks of trust: spoiled and wrong photos, file forms, heat maps, neighbours and int8."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image

from dermdesk.datasets.case import Case
from dermdesk.imaging.photo import Photo, read_photo
from dermdesk.imaging.preprocess import ANALYSIS_SIDE
from dermdesk.inference.analyzer import Analyzer
from dermdesk.inference.assessment import assess
from dermdesk.inference.prediction import Prediction
from dermdesk.stats.discrimination import delong_test, roc_auc
from dermdesk.stats.estimate import Estimate
from dermdesk.stats.logistic import logit
from training import augment
from training.calibration.observations import each, network_input
from training.evaluation.forms import form_moves
from training.evaluation.measures import Figure, figure, share
from training.evaluation.outcomes import Outcome, paired
from training.sampling import evenly

_Change = Callable[[augment.Pixels, np.random.Generator], augment.Pixels]

CHANGES: dict[str, _Change] = {
    "Mirrored and turned": lambda pixels, random: np.rot90(pixels[::-1], int(random.integers(4))),
    "Dark vignette": augment.vignette,
    "Ruler": augment.ruler,
    "Ink": augment.ink,
    "Hair": augment.hair,
    "JPEG quality 70": lambda pixels, random: augment.compress(pixels, random, 70),
    "Colour cast": lambda pixels, random: (pixels * random.permutation([1, 0.95, 0.9])).astype(
        np.uint8
    ),
}
_MELANOMAS, _OTHERS, _CLOSE_UPS, _OCCLUDED, _LIBRARY, _NEIGHBOURS = 60, 100, 160, 16, 1200, 5
_COVERED = 0.12


def stress(analyzer: Analyzer, outcomes: list[Outcome], train: list[Case]) -> dict[str, Any]:
    scored = [o for o in outcomes if not o.assessment.prediction.unsuitable]
    cases = [outcome.case for outcome in scored if outcome.case.diagnosis]
    sample = evenly([case for case in cases if case.diagnosis == "mel"], _MELANOMAS)
    sample += evenly([case for case in cases if case.diagnosis != "mel"], _OTHERS)
    results: dict[str, Any] = {}
    if sample and len(set(paired(scored, "melanoma")[0])) == 2:
        results |= _changed_photos(analyzer, sample)
    results["forms"] = form_moves(analyzer, cases)
    results["occlusion"] = _occlusion(analyzer, scored)
    results["neighbours"] = _neighbours(analyzer, scored, [c for c in train if c.diagnosis])
    return results | _close_ups(analyzer, [case for case in cases if case.clinical])


def _photo(case: Case) -> Photo:
    return read_photo(case.dermoscopic, ANALYSIS_SIDE)


def _with_pixels(photo: Photo, pixels: np.ndarray) -> Photo:
    image = Image.fromarray(np.ascontiguousarray(pixels, np.uint8))
    return replace(photo, image=image, full_size=image.size)


def _changed_photos(analyzer: Analyzer, cases: list[Case]) -> dict[str, Any]:
    """What each change, and the float graph, does to the melanoma AUC of the same cases."""

    def run(model: Analyzer, change: _Change | None, title: str) -> list[Outcome]:
        def one(number: int) -> Outcome:
            photo = _photo(cases[number])
            if change:
                photo = _with_pixels(
                    photo, change(np.asarray(photo.image), np.random.default_rng(number))
                )
            return Outcome(cases[number], assess(model.analyze(photo).prediction))

        return list(each(one, range(len(cases)), title))

    def compared(changed: list[Outcome]) -> dict[str, Any]:
        kept = [n for n, o in enumerate(changed) if not o.assessment.prediction.unsuitable]
        (truth, after), (_, before) = (
            paired([side[n] for n in kept], "melanoma") for side in (changed, plain)
        )
        change = figure(delong_test(truth, after, before)[0]) if len(set(truth)) == 2 else None
        return {"auc_change": change, "refused": len(cases) - len(kept)}

    plain = run(analyzer, None, "Unchanged")
    changes = {name: compared(run(analyzer, change, name)) for name, change in CHANGES.items()}
    if analyzer.precision == "int8":
        name = "Float graph in place of int8"
        changes[name] = compared(run(Analyzer(analyzer.bundle.folder, quantised=False), None, name))
    area = figure(roc_auc(*paired(plain, "melanoma")))
    return {"changed_cases": len(cases), "unchanged_auc": area, "changes": changes}


def _close_ups(analyzer: Analyzer, pairs: list[Case]) -> dict[str, Figure]:
    def swapped(case: Case) -> Prediction:
        assert case.clinical
        return analyzer.analyze(read_photo(case.clinical, ANALYSIS_SIDE), _photo(case)).prediction

    said = list(each(swapped, evenly(pairs, _CLOSE_UPS), "Swapped pairs"))
    return {
        "close_ups_refused": share([prediction.unsuitable for prediction in said]),
        "swaps_noticed": share([prediction.swapped for prediction in said]),
    }


def _occlusion(analyzer: Analyzer, outcomes: list[Outcome]) -> dict[str, dict[str, Any]]:
    """How far the log-odds fall with a map's hottest area covered, and that shape elsewhere."""

    def probability(prediction: Prediction, key: str) -> float | None:
        return ((prediction.criteria or {}) | (prediction.diagnoses or {})).get(key)

    def one(job: tuple[Outcome, str]) -> list[float | None]:
        photo, name = _photo(job[0].case), job[1]
        analysis, pixels = analyzer.analyze(photo), np.asarray(photo.image)
        assert analysis.evidence
        diagnoses = analysis.prediction.diagnoses or {}
        key = max(diagnoses, key=diagnoses.__getitem__) if name == "diagnosis" else name
        heat = np.asarray(
            Image.fromarray(analysis.evidence.heat_maps[name]).resize(photo.image.size)
        )
        hottest = heat > np.quantile(heat, 1 - _COVERED)
        # Turned half round, the shape lies as near the middle, and so the lesion, as before.
        covers = (_covered(photo, pixels, area) for area in (hottest, hottest[::-1, ::-1]))
        after = (analyzer.analyze(covered).prediction for covered in covers)
        return [probability(prediction, key) for prediction in (analysis.prediction, *after)]

    results, first = {}, outcomes[0].assessment.prediction if outcomes else None
    names = [*(first.criteria or ()), *["diagnosis"] * bool(first.diagnoses)] if first else []
    for name in names:
        key = "mel" if name == "diagnosis" else name
        surest = sorted(outcomes, key=lambda o: -(probability(o.assessment.prediction, key) or 0))
        rows = each(one, [(outcome, name) for outcome in surest[:_OCCLUDED]], f"Covering {name}")
        if usable := [row for row in rows if None not in row]:
            before, hottest, elsewhere = logit(np.array(usable, float)).T
            results[name] = {
                "cases": len(usable),
                "hottest": round(float((before - hottest).mean()), 2),
                "elsewhere": round(float((before - elsewhere).mean()), 2),
            }
    return results


def _covered(photo: Photo, pixels: np.ndarray, area: np.ndarray) -> Photo:
    """The area in the colour of the surrounding skin, with soft edges."""
    side = max(1, photo.image.width // 48)
    soft = (
        Image.fromarray(area.astype(np.float32))
        .reduce(side)
        .resize(photo.image.size, Image.Resampling.BILINEAR)
    )
    skin, cover = (
        np.percentile(pixels[::8, ::8].reshape(-1, 3), 75, axis=0),
        np.asarray(soft)[..., None],
    )
    return _with_pixels(photo, pixels * (1 - cover) + skin * cover)


def _neighbours(analyzer: Analyzer, outcomes: list[Outcome], train: list[Case]) -> dict[str, Any]:
    """How often a lesion's nearest training lesions, from all sets, share its diagnosis."""
    library, size = evenly(train, _LIBRARY), analyzer.bundle.manifest.size
    if len(library) < _NEIGHBOURS:
        return {}

    def embed(case: Case) -> np.ndarray:
        return analyzer.readout.gate.embed(
            analyzer.engine.summarise(network_input(case.dermoscopic, size))
        )

    vectors = np.stack(list(each(embed, library, "Training lesions")))
    diagnoses = np.array([case.diagnosis for case in library])
    rows: dict[str, list[tuple[float, float]]] = {}
    for outcome in outcomes:
        if outcome.case.diagnosis and outcome.embedding is not None:
            same = diagnoses == outcome.case.diagnosis
            nearest = np.argsort(-vectors @ outcome.embedding)[:_NEIGHBOURS]
            rows.setdefault(outcome.case.source, []).append((same[nearest].mean(), same.mean()))
    return {
        source: {
            "library": len(library),
            "shared": figure(Estimate(shared)),
            "chance": figure(Estimate(chance)),
        }
        for source, own in rows.items()
        for shared, chance in [np.mean(own, axis=0).tolist()]
    }
