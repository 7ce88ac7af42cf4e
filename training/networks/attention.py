"""The checklist paper's dual-attention block (its Equations 1 to 3)."""

import torch
from torch import Tensor, nn

_HEADS = 4
# Each update starts small, so that a few hundred cases do not have to undo a random network.
_FIRST_GAIN = 0.1


class Attention(nn.Module):
    """One photo's attention scores and values, kept apart so that two photos can swap them."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.project = nn.LayerNorm(width), nn.Linear(width, 3 * width)
        self.out = nn.Linear(width, width)
        self.gain = nn.Parameter(torch.full((width,), _FIRST_GAIN))

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        projected = self.project(self.norm(tokens)).unflatten(2, (3, _HEADS, -1))
        queries, keys, values = projected.permute(2, 0, 3, 1, 4)
        scores = queries @ keys.transpose(2, 3) / keys.shape[-1] ** 0.5
        return scores.softmax(dim=-1), values

    def update(self, scores: Tensor, values: Tensor) -> Tensor:
        return self.gain * self.out((scores @ values).transpose(1, 2).flatten(2))


class SingleModality(nn.Module):
    """Attention within one photo and the label tokens, then a residual block."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention = Attention(width)
        self.residual = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
        )
        self.gain = nn.Parameter(torch.full((width,), _FIRST_GAIN))

    def forward(self, tokens: Tensor) -> Tensor:
        tokens = tokens + self.attention.update(*self.attention(tokens))
        return tokens + self.gain * self.residual(tokens)


class CrossModality(nn.Module):
    """Each photo's scores, applied to the other photo's values."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = Attention(width), Attention(width)

    def forward(self, first: Tensor, second: Tensor) -> tuple[Tensor, Tensor]:
        first_scores, first_values = self.first(first)
        second_scores, second_values = self.second(second)
        return (
            first + self.first.update(first_scores, second_values),
            second + self.second.update(second_scores, first_values),
        )


class DualAttention(nn.Module):
    """Moves three streams on: each photo's own, and the pair that the two photos share."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.dermoscopic, self.clinical = SingleModality(width), SingleModality(width)
        self.cross = CrossModality(width)

    def forward(
        self, dermoscopic: Tensor, clinical: Tensor, shared: tuple[Tensor, Tensor]
    ) -> tuple[Tensor, Tensor, tuple[Tensor, Tensor]]:
        refined = self.dermoscopic(dermoscopic), self.clinical(clinical)
        mixed = self.cross(shared[0] + refined[0] - dermoscopic, shared[1] + refined[1] - clinical)
        return *refined, mixed
