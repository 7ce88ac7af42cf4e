"""Which cases a run draws, and in what order."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dermdesk.datasets.case import Case
from dermdesk.datasets.catalog import SOURCES, read_cases
from dermdesk.errors import InputError
from training.labels import LabelSpace, class_index
from training.recipe import Recipe


def recipe_cases(recipe: Recipe, data: Path) -> list[Case]:
    """Every split of the recipe's sets."""
    cases = []
    for source in recipe.sources:
        name, _, close_ups = source.partition(":")
        if name not in SOURCES:
            raise InputError(f"There is no source '{name}'. Choose from: {', '.join(SOURCES)}.")
        found = read_cases(data, (name,))
        if close_ups:
            found = [
                replace(case, source=source, dermoscopic=case.clinical, clinical=None, labels={})
                for case in found
                if case.clinical
            ]
        cases += found
    return cases


def sampling_weights(recipe: Recipe, space: LabelSpace, cases: list[Case]) -> NDArray[np.float64]:
    """Each case's share of the samples."""
    groups = [(case.source, class_index(case, space.classes)) for case in cases]
    counts = Counter(groups)
    weights = np.array([counts[group] ** -recipe.balance for group in groups])
    sources = np.array([case.source for case in cases])
    for source, share in recipe.sources.items():
        if (own := sources == source).any():
            weights[own] *= share / weights[own].sum()
    return weights / weights.sum()


def class_log_priors(
    space: LabelSpace, cases: list[Case], weights: NDArray[np.float64]
) -> dict[str, NDArray[np.float32]]:
    """The log share of each class among each set's samples.

    The loss adds these to the logits. The network then gains nothing by guessing the diagnosis
    from the camera, and its logits hold for classes that are equally likely.
    """
    shares = {case.source: np.zeros(len(space.classes)) for case in cases}
    for case, weight in zip(cases, weights, strict=True):
        if (index := class_index(case, space.classes)) >= 0:
            shares[case.source][index] += weight
    return {
        source: np.log(share / (share.sum() or 1) + 2e-3).astype(np.float32)
        for source, share in shares.items()
    }


def schedule(weights: NDArray[np.float64], samples: int, seed: int) -> NDArray[np.int64]:
    """A whole run's cases in order, with each case's repeats spread evenly over the run."""
    random = np.random.default_rng(seed)
    order = random.permutation(len(weights))
    edges = np.cumsum(weights[order]) * samples
    drawn = np.searchsorted(edges, np.arange(samples) + random.uniform(0, 0.999), side="right")
    repeat = np.arange(samples) - np.searchsorted(drawn, drawn)
    moment = (repeat + random.random(samples)) / np.bincount(drawn)[drawn]
    return order[drawn[np.argsort(moment)]]


def subset(cases: list[Case], split: str, most: int | None = None) -> list[Case]:
    """A split's cases, or a fixed random choice of up to `most` from each set."""
    own = [case for case in cases if case.split == split]
    places = _places(own)
    return [case for case, place in zip(own, places, strict=True) if most is None or place < most]


def evenly(cases: list[Case], count: int) -> list[Case]:
    """A fixed random choice of up to `count` cases, taken from each set in turn."""
    return [cases[index] for index in np.argsort(_places(cases), kind="stable")[:count]]


def _places(cases: list[Case]) -> list[int]:
    """Each case's place in a shuffle of its own set."""
    places, taken = [0] * len(cases), Counter[str]()
    for index in np.random.default_rng(0).permutation(len(cases)):
        places[index] = taken[cases[index].source]
        taken[cases[index].source] += 1
    return places
