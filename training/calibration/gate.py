"""Fit the gate that refuses unsuitable photos, and the embedding that it shares a basis with."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from dermdesk.datasets.case import Case
from dermdesk.example.drawing import Look, draw
from dermdesk.imaging.photo import read_photo
from dermdesk.imaging.preprocess import ANALYSIS_SIDE, frame
from dermdesk.inference.engine import Engine, Pixels
from dermdesk.inference.readout import KINDS, Gate
from dermdesk.stats.logistic import fit_ridge
from training import augment
from training.calibration import decoys
from training.calibration.linear import Components
from training.calibration.observations import Observations, each, network_input
from training.sampling import evenly

Size = tuple[int, int]
_Maker = Callable[[Size, np.random.Generator], Pixels | None]

_BASIS, _EMBEDDING = 192, 64
_PENALTY = 0.03
# Of the validation photos, the share that each kind may refuse.
_REFUSED = 0.004
# Another clinic's camera is further from the basis than any validation photo is.
_ROOM_FOR_CAMERAS = 1.15
_FEWEST = 20


def open_gate(summaries: np.ndarray) -> Gate:
    """A gate that refuses nothing."""
    parts = Components.of(summaries, _BASIS)
    # Halfway to whitening: the first few directions alone would decide every neighbour.
    embedding = (parts.basis / np.sqrt(parts.deviations + 1e-6))[:, :_EMBEDDING]
    weights, limits = np.zeros((len(parts.centre), len(KINDS) - 1)), np.full(len(KINDS), np.inf)
    clinical_limits = np.array([-np.inf, np.inf])
    # Rounded as it will be stored, so that the limits hold for the saved gate.
    basis = parts.basis.astype(np.float16).astype(np.float32)
    return Gate(parts.centre, parts.spread, basis, weights, limits, clinical_limits, embedding)


def gate_examples(engine: Engine, size: Size, train: list[Case]) -> dict[str, np.ndarray]:
    """Summaries of each kind of photo, made from the training cases and from drawings."""
    moles = [case for case in train if case.diagnosis in ("nv", None)]
    melanomas = [case for case in train if case.diagnosis == "mel"]
    close_ups = [case.clinical for case in evenly([c for c in train if c.clinical], 500)]
    makers: dict[str, list[_Maker]] = {
        "lesion": [
            *(partial(_photographed, case.dermoscopic, 1.0) for case in evenly(train, 800)),
            # The oddest lesions are melanomas, and they must not be refused for it.
            *(partial(_photographed, case.dermoscopic, 1.0) for case in evenly(melanomas, 400)),
            # Cut as small as the bare skin is, so that softness does not come to mean "no lesion".
            *(partial(_photographed, case.dermoscopic, 0.4) for case in evenly(train, 160)),
            *[partial(_drawn, 0)] * 24,
        ],
        "close_up": [
            *(
                partial(_photographed, path, (1.0, 0.7)[n % 2])
                for n, path in enumerate(close_ups)
                if path
            ),
            *[partial(_drawn, 1)] * (12 if close_ups else 0),
        ],
        "no_lesion": [partial(_bare_skin, case.dermoscopic) for case in evenly(moles, 500)],
        "not_skin": [*[decoys.document] * 80, *[decoys.scene] * 160],
    }
    jobs = [(kind, maker) for kind, own in makers.items() for maker in own]

    def one(number: int) -> np.ndarray | None:
        pixels = jobs[number][1](size, np.random.default_rng(number))
        return None if pixels is None else engine.summarise(pixels)

    found: dict[str, list[np.ndarray]] = {}
    for (kind, _), summary in zip(
        jobs, each(one, range(len(jobs)), "Fitting the gate"), strict=True
    ):
        if summary is not None:
            found.setdefault(kind, []).append(summary)
    return {kind: np.stack(own) for kind, own in found.items() if len(own) >= _FEWEST}


def fit_gate(examples: dict[str, np.ndarray], validation: Observations) -> Gate:
    """The weights come from `examples`, and the limits from the real photos in `validation`."""
    skin = np.concatenate([own for kind, own in examples.items() if kind != "not_skin"])
    gate, parts = open_gate(skin), Components.of(np.concatenate(list(examples.values())), 320)
    weights, even = gate.weights.copy(), np.full(len(KINDS), np.inf)
    for column, kind in enumerate(KINDS[:-1]):
        if kind in examples:
            others = skin if kind == "not_skin" else examples["lesion"]
            is_kind = np.arange(len(others) + len(examples[kind])) >= len(others)
            fitted = fit_ridge(parts(np.r_[others, examples[kind]]), is_kind, _PENALTY)
            step = parts.step(fitted.terms[:, None])
            weights[:, column] = step.weights[:, 0] * gate.spread
            even[column] = -(step.bias[0] + gate.centre @ step.weights[:, 0])
    gate = replace(gate, weights=weights)

    scores = np.array([gate.scores(views).mean(axis=0) for views in validation.views])
    highest = np.quantile(scores, 1 - _REFUSED, axis=0, method="higher")
    limits = np.r_[np.maximum(even, highest)[:-1], highest[-1] * _ROOM_FOR_CAMERAS]
    clinical_limits = gate.clinical_limits
    close_ups = validation.clinical_summaries[~np.isnan(validation.clinical_summaries[:, 0])]
    if "close_up" in examples and len(close_ups) >= _FEWEST:
        _, close_up, _, distance = gate.scores(close_ups).T
        lowest, furthest = np.quantile(close_up, 0.01), np.quantile(distance, 1 - _REFUSED)
        clinical_limits = np.array([min(lowest, even[1]), furthest * _ROOM_FOR_CAMERAS])
    return replace(gate, limits=limits, clinical_limits=clinical_limits)


def _varied(pixels: Pixels, size: Size, random: np.random.Generator) -> Pixels:
    return augment.camera(pixels, None, size, random)[0] if random.random() < 0.6 else pixels


def _photographed(path: Path, share: float, size: Size, random: np.random.Generator) -> Pixels:
    """The middle `share` of a photo."""
    if share == 1:
        return _varied(network_input(path, size), size, random)
    return _varied(_part(_framed(path), share, 0.5, 0.5, size), size, random)


def _bare_skin(path: Path, size: Size, random: np.random.Generator) -> Pixels | None:
    """A corner of a mole's photo, where one is clear of the mole."""
    image, share = _framed(path), random.uniform(0.25, 0.4)

    def shades(pixels: Pixels) -> np.ndarray:
        return np.asarray(Image.fromarray(pixels).convert("L").reduce(16), float)

    mole = shades(_part(image, 0.5, 0.5, 0.5, size)).min()
    for across, down in random.permutation([(0, 0), (0, 1), (1, 0), (1, 1), (0, 0.5), (1, 0.5)]):
        corner = _part(image, share, across, down, size)
        skin, darkest = np.median(shades(corner)), shades(corner).min()
        if skin - darkest < 0.25 * (skin - mole):
            return _varied(corner, size, random)
    return None


def _drawn(which: int, size: Size, random: np.random.Generator) -> Pixels:
    """The demo's drawings stand in for photos, so the gate must know their look."""
    atypia, globular = random.choice([0, 0, 0.5, 1]), random.random() < 0.3
    look = Look(
        int(random.integers(100, 10**6)), random.uniform(130, 230), atypia, globular=globular
    )
    image = draw(look)[which]
    return frame(image).apply(image, size)


def _framed(path: Path) -> Image.Image:
    image = read_photo(path, at_least=2 * ANALYSIS_SIDE).image
    return image.crop(frame(image).box)


def _part(image: Image.Image, share: float, across: float, down: float, size: Size) -> Pixels:
    left, top = across * (1 - share) * image.width, down * (1 - share) * image.height
    right, bottom = (
        min(start + share * length, length)
        for start, length in zip((left, top), image.size, strict=True)
    )
    return np.asarray(image.resize(size, Image.Resampling.BICUBIC, (left, top, right, bottom)))
