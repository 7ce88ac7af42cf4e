"""A recipe's whole network: encoders below, heads above."""

import copy

import networkx as nx
import torch
from torch import Tensor, nn

from training.labels import LabelSpace
from training.networks.checklist import ChecklistHead
from training.networks.dual_track import DualTrackHead
from training.networks.encoders import Encoder, Features, stacked
from training.networks.probe import Probe
from training.recipe import Recipe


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
        if self.paired:
            features, clinical = self._encode_pairs(batch)
            outputs = self.read(
                features, photos, clinical, batch["clinical"], batch["has_clinical"]
            )
        else:
            features = self.encoder(photos)
            outputs = self.read(features, photos)
        if "twin" in batch and (twinned := batch["has_twin"]).any():
            twins = self.encoder(batch["twin"][twinned])
            outputs["drift"] = drift(features, twinned, twins)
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


def drift(features: Features, twinned: Tensor, twins: Features) -> Tensor:
    """How far each twin's features are from its photo's, against their spread over the batch."""
    distances = []
    pairs = (features.summary, twins.summary), (stacked(features.maps), stacked(twins.maps))
    for own, other in pairs:
        spread = own.detach().var(dim=0, correction=0).mean() + 1e-3
        squares = (own[twinned] - other).square().flatten(1).mean(dim=1)
        distances.append((squares / spread + 1e-6).sqrt())
    return torch.stack(distances).mean(dim=0)


def class_logits(outputs: dict[str, Tensor], prefix: str = "") -> Tensor | None:
    """The mean over the heads that tell classes apart."""
    found = [
        outputs[prefix + key] for key in ("classes", "probe_classes") if prefix + key in outputs
    ]
    return torch.stack(found).float().mean(dim=0) if found else None
