"""The shipped model in ONNX Runtime, beside the same network in eager PyTorch."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.lesion_files import SIZES, read_pair, write_pair
from benchmarks.timing import Case
from dermdesk.imaging.preprocess import frame
from dermdesk.inference.analyzer import Analyzer
from dermdesk.inference.engine import Pixels
from dermdesk.inference.manifest import Manifest


def eager(manifest: Manifest, dermoscopic: Pixels, clinical: Pixels) -> Callable[[], object]:
    """Every view in one batch. Its weights are random, which changes no time."""
    import torch

    from training.design import Design
    from training.labels import LabelSpace
    from training.networks.ensemble import Ensemble
    from training.networks.pretrained import build_encoder
    from training.recipe import Recipe

    # Each encoder's last stage is a member.
    recipes = {stage["encoder"]: Recipe(**stage) for stage in manifest.recipes}.values()
    space = LabelSpace(manifest.labels, nodes=tuple(manifest.conditional), classes=manifest.classes)
    conditional = [list(row.values()) for row in manifest.conditional.values()]
    designs = [Design(recipe, space, conditional) for recipe in recipes]
    members = [d.network(build_encoder(d.recipe, "random"), d.vectors("random")) for d in designs]
    network = Ensemble(members, [recipe.photo_size for recipe in recipes]).eval()
    views = manifest.views
    photos = torch.tensor(np.stack([dermoscopic] * views + [clinical]))
    own, close_up = slice(views), [views] * views

    @torch.inference_mode()
    def run() -> object:
        features = network.encoder(photos)
        first, second = features.rows(own), features.rows(close_up)
        return network.read(first, photos[own], second, photos[close_up], torch.ones(views).bool())

    return run


def cases(folder: Path) -> Iterator[Case]:
    analyzer = Analyzer()
    engine, manifest = analyzer.engine, analyzer.bundle.manifest
    for name in "768×512", "12 MP", "100 MP":
        paths = write_pair(folder, SIZES[name])
        yield Case(
            "Files to result, model loaded",
            f"two JPEGs of {name}",
            partial(lambda paths: analyzer.analyze(*read_pair(paths)), paths),
            target=0.6 if name == "12 MP" else None,
            repeats=5,
        )
    pixels = [frame(photo.image).apply(photo.image, manifest.size) for photo in read_pair(paths)]
    yield Case(
        f"The network ({analyzer.precision}, {analyzer.device})",
        "one pair",
        lambda: engine.read(*engine.encode(*pixels)),
        eager(manifest, *pixels),
        "eager PyTorch, on the CPU",
        repeats=9,
    )
