"""A recipe's whole network: encoders below, heads above."""

import copy
from collections.abc import Iterator

import networkx as nx
import torch
from torch import Tensor, nn

from training.labels import LabelSpace
from training.networks.checklist import ChecklistHead
from training.networks.dual_track import DualTrackHead
from training.networks.encoders import Encoder, Features, stacked
from training.networks.probe import Probe
from training.recipe import Recipe

_Reading = tuple[Features, dict[str, Tensor]]

# The outputs of the heads that tell classes apart.
CLASSIFIERS = ("classes", "probe_classes")
_ANSWERS = ("labels", "label_maps", "class_maps", "mask", "field")


class Network(nn.Module):
    """`vectors` and `graph` describe the checklist's nodes. No case's label is ever an input."""

    def __init__(
        self,
        recipe: Recipe,
        space: LabelSpace,
        encoder: Encoder,
        vectors: Tensor,
        graph: nx.DiGraph,
    ) -> None:
        super().__init__()
        self.encoder, self.paired = encoder, recipe.clinical != "none"
        self.clinical_encoder = copy.deepcopy(encoder) if recipe.clinical == "separate" else None
        self.heads = nn.ModuleDict()
        if "checklist" in recipe.heads:
            adjacency = nx.to_numpy_array(graph, space.nodes)
            channels = sum(encoder.channels)
            self.heads["checklist"] = ChecklistHead(recipe, space, channels, vectors, adjacency)
        if "dual-track" in recipe.heads:
            self.heads["dual_track"] = DualTrackHead(recipe, encoder.channels, len(space.classes))
        if "probe" in recipe.heads:
            self.heads["probe"] = Probe(encoder, space)

    def encoders(self) -> list[Encoder]:
        return [self.encoder, self.clinical_encoder] if self.clinical_encoder else [self.encoder]

    def forward(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        photos = batch["dermoscopic"]
        features, clinical = (
            self._encode_pairs(batch) if self.paired else (self.encoder(photos), None)
        )
        outputs = self.read(
            features, photos, clinical, batch.get("clinical"), batch.get("has_clinical")
        )
        outputs["features"] = features.maps[-1]
        if "twin" in batch and (twinned := batch["has_twin"]).any():
            twins = self.encoder(again := batch["twin"][twinned])
            close_ups = (
                (clinical.rows(twinned), None, batch["has_clinical"][twinned]) if clinical else ()
            )
            repeated = self.read(twins, again, *close_ups)
            outputs["drift"] = drift((features, outputs), (twins, repeated), twinned)
        return outputs

    def _encode_pairs(self, batch: dict[str, Tensor]) -> tuple[Features, Features]:
        """The features of both photos, with zeros for a missing clinical one."""
        photos, present = batch["dermoscopic"], batch["has_clinical"]
        close_ups = batch["clinical"][present]
        if self.clinical_encoder and len(close_ups):
            features, given = self.encoder(photos), self.clinical_encoder(close_ups)
        else:
            both = self.encoder(torch.cat([photos, close_ups]))
            features, given = both.rows(slice(len(photos))), both.rows(slice(len(photos), None))
        parts = [torch.zeros_like(part) for part in (*features.maps, features.summary)]
        for part, values in zip(parts, (*given.maps, given.summary), strict=True):
            part[present] = values
        return features, Features(parts[:-1], parts[-1])

    def read(
        self,
        features: Features,
        photos: Tensor,
        clinical: Features | None = None,
        clinical_photos: Tensor | None = None,
        has_clinical: Tensor | None = None,
    ) -> dict[str, Tensor]:
        """Every head's outputs. A close-up gets a diagnosis of its own, under `clinical_...`."""
        outputs = self._classify(features, photos)
        if "probe" in self.heads:
            outline = self.heads["probe"].get_submodule("outline")
            outputs["mask"] = outline(stacked(features.maps))[:, 0]
        if self.encoder.field and not self.training:
            outputs["field"] = self.encoder.field.inside.expand(len(photos), -1, -1)
        if "checklist" in self.heads:
            outputs |= self.heads["checklist"](features, clinical, has_clinical)
        if clinical is not None and clinical_photos is not None:
            second = self._classify(clinical, clinical_photos)
            outputs |= {f"clinical_{k}": v for k, v in second.items() if k.endswith("classes")}
        return outputs

    def _classify(self, features: Features, photos: Tensor) -> dict[str, Tensor]:
        outputs: dict[str, Tensor] = {}
        if "dual_track" in self.heads:
            outputs |= self.heads["dual_track"](features, photos)
        if "probe" in self.heads:
            outputs |= self.heads["probe"](features)
        return outputs


def drift(photos: _Reading, twins: _Reading, twinned: Tensor) -> Tensor:
    """How far each twin's features and logits are from its photo's, against their spread."""
    distances = []
    for (share, own), (_, other) in zip(_watched(*photos), _watched(*twins), strict=True):
        # With the spread in the gradient, smaller logits are no way to drift less.
        spread = own.var(dim=0, correction=0).mean() + 1e-3
        squares = (own[twinned] - other).square().flatten(1).mean(dim=1)
        distances.append(share * (squares / spread + 1e-6).sqrt())
    return torch.stack(distances).sum(dim=0)


def _watched(features: Features, outputs: dict[str, Tensor]) -> Iterator[tuple[float, Tensor]]:
    """What a probability is read from, each with its share of the drift."""
    yield 0.5, features.summary
    if "labels" in outputs:
        yield 1.0, outputs["labels"].float()
    if (logits := class_logits(outputs)) is not None:
        yield 1.0, logits - logits.mean(dim=1, keepdim=True)


def answers(outputs: dict[str, Tensor]) -> dict[str, Tensor]:
    """Of a network's outputs, those that the app reads."""
    logits = {f"{prefix}classes": class_logits(outputs, prefix) for prefix in ("", "clinical_")}
    kept = {key: outputs[key] for key in _ANSWERS if key in outputs}
    return kept | {key: values for key, values in logits.items() if values is not None}


def class_logits(outputs: dict[str, Tensor], prefix: str = "") -> Tensor | None:
    """The mean over the heads that tell classes apart."""
    found = [outputs[prefix + key] for key in CLASSIFIERS if prefix + key in outputs]
    return torch.stack(found).float().mean(dim=0) if found else None
