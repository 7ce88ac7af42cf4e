"""The checklist paper's network above its encoders."""

from typing import cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from dermdesk.checklist.criteria import CRITERIA, MAX_POINTS
from training.labels import LabelSpace
from training.networks.attention import DualAttention, SingleModality
from training.networks.encoders import Features, stacked
from training.networks.graph import DigraphConvolution
from training.recipe import Recipe

# Melanoma against all other lesions, and against nevi: the paper's Table III.
TASKS = ("all", "nevi")
_POINTS = {criterion.key: float(criterion.points) for criterion in CRITERIA}


class WeightedDiagnosis(nn.Module):
    """Melanoma from the predicted labels alone: Equation 11, with a scale and a bias."""

    # These few numbers have much further to move than a layer's weights do.
    _PACE = 5.0

    def __init__(self, labels: tuple[str, ...]) -> None:
        super().__init__()
        start = torch.tensor([_POINTS.get(label, 1.0) for label in labels]).log() / self._PACE
        self.raw_weights = nn.Parameter(start.repeat(len(TASKS)))
        self.raw_scale = nn.Parameter(torch.zeros(len(TASKS)))
        self.raw_bias = nn.Parameter(torch.zeros(len(TASKS)))

    @property
    def weights(self) -> Tensor:
        """[tasks, labels]: positive, and summing to 10 like the classic points."""
        return MAX_POINTS * (self._PACE * self.raw_weights).view(len(TASKS), -1).softmax(dim=1)

    @property
    def curve(self) -> tuple[float, float]:
        """The first task's log-odds, as a scale and a bias on the weighted score."""
        bias = self(torch.zeros(1, self.weights.shape[1]))[0, 0].item()
        return (self._PACE * self.raw_scale[0]).exp().item(), bias

    def forward(self, probabilities: Tensor) -> Tensor:
        score = (probabilities.float()[:, None] * self.weights).sum(dim=2)
        return (self._PACE * self.raw_scale).exp() * (
            score - MAX_POINTS / 2
        ) + self._PACE * self.raw_bias


class ChecklistHead(nn.Module):
    vectors: Tensor
    graded: Tensor

    def __init__(
        self,
        recipe: Recipe,
        space: LabelSpace,
        channels: int,
        vectors: Tensor,
        adjacency: NDArray[np.float64],
    ) -> None:
        super().__init__()
        width, (nodes, size), self.labels = recipe.width, vectors.shape, len(space.labels)
        self.grid, self.paired = recipe.attention_grid, recipe.clinical != "none"
        self.register_buffer("vectors", vectors)
        self.register_buffer("graded", torch.tensor([key in space.graded for key in space.labels]))
        self.dropout = nn.Dropout(recipe.dropout)
        self.project = nn.ModuleList(
            nn.Sequential(nn.Linear(channels, width), nn.LayerNorm(width), nn.GELU())
            for _ in range(1 + self.paired)
        )
        self.semantic = nn.Linear(size, width)
        self.missing = nn.Parameter(torch.zeros(width))
        block = DualAttention if self.paired else SingleModality
        self.blocks = nn.ModuleList(block(width) for _ in range(recipe.attention_blocks))
        self.graph = None
        if recipe.graph_order:
            self.graph = DigraphConvolution(adjacency, recipe.graph_order, size, width)
        self.branches = nn.ModuleList(
            nn.Linear(width, width) for _ in range(3 if self.paired else 1)
        )
        # For each node, its present or atypical form and its typical form, against absent.
        self.classifier = nn.Parameter(torch.randn(nodes, 2, width) / width**0.5)
        self.bias = nn.Parameter(torch.zeros(nodes, 2))
        weighted = recipe.weighted_diagnosis and nodes > self.labels
        self.diagnosis = WeightedDiagnosis(space.labels) if weighted else None

    def forward(
        self, dermoscopic: Features, clinical: Features | None, has_clinical: Tensor | None
    ) -> dict[str, Tensor]:
        fine = self._tokens(dermoscopic, 0)
        streams = [self._coarse(fine)]
        if clinical is not None and has_clinical is not None:
            other = self._coarse(self._tokens(clinical, 1))
            streams.append(torch.where(has_clinical[:, None, None], other, self.missing))
        refined = self._refine(streams)

        # Equations 4 and 5 and the classifier are linear, so they fold into one reading vector
        # for each node and branch. It can then be applied to every place in the photo as well.
        gates = 1.0 if self.graph is None else self.graph(self.vectors)[:, None]
        branches = cast(list[nn.Linear], list(self.branches))
        readers = [gates * (self.classifier @ branch.weight) for branch in branches]
        votes = [
            torch.einsum("bw,ngw->bng", self.dropout(vector), reader)
            + self.classifier @ branch.bias
            for vector, reader, branch in zip(refined, readers, branches, strict=True)
        ]
        logits = self.bias + torch.stack(votes).mean(dim=0)
        # One small streak is enough, so the places with the most evidence count for most.
        evidence = torch.einsum("bhxw,ngw->bnghx", fine, readers[0]).float()
        places = evidence.flatten(3)
        logits = logits.float() + (places.softmax(dim=3) * places).sum(dim=3)

        atypical, typical = logits[:, : self.labels].unbind(dim=2)
        labels = atypical - self.graded * functional.softplus(typical)
        outputs = {
            "labels": labels,
            "typical": typical - functional.softplus(atypical),
            "label_maps": evidence[:, : self.labels, 0],
        }
        if self.diagnosis is not None:
            outputs["checklist"] = self.diagnosis(labels.sigmoid())
        elif logits.shape[1] > self.labels:
            outputs["checklist"] = logits[:, -1, :1].expand(-1, len(TASKS))
        return outputs

    def _tokens(self, photo: Features, which: int) -> Tensor:
        return self.project[which](self.dropout(stacked(photo.maps).permute(0, 2, 3, 1)))

    def _coarse(self, tokens: Tensor) -> Tensor:
        """The same number of tokens from any photo, as cross-modality attention needs."""
        rows, columns = (_averager(length, self.grid).to(tokens) for length in tokens.shape[1:3])
        return (columns @ (rows @ tokens.flatten(2)).unflatten(2, tokens.shape[2:])).flatten(1, 2)

    def _refine(self, streams: list[Tensor]) -> list[Tensor]:
        """A vector for each branch: dermoscopic and, for a pair, clinical and fused."""
        semantic = self.semantic(self.vectors).expand(len(streams[0]), -1, -1)
        first, *rest = (torch.cat([stream, semantic], dim=1) for stream in streams)
        if not rest:
            for block in self.blocks:
                first = block(first)
            return [first.mean(dim=1)]
        second, shared = rest[0], (first, rest[0])
        for block in self.blocks:
            first, second, shared = block(first, second, shared)
        return [stream.mean(dim=1) for stream in (first, second, (shared[0] + shared[1]) / 2)]


def _averager(length: int, cells: int) -> Tensor:
    """Adaptive average pooling as a matrix, which ONNX can hold for any two sizes."""
    return functional.adaptive_avg_pool1d(torch.eye(length), cells).T
