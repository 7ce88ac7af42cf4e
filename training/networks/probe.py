"""Light read-outs that teach a shared encoder: every label, the class and the lesion's outline."""

from torch import Tensor, nn

from training.labels import LabelSpace
from training.networks.encoders import Encoder, Features

# The outline is this many times finer than the deepest map.
_DETAIL = 4


class Probe(nn.Module):
    def __init__(self, encoder: Encoder, space: LabelSpace) -> None:
        super().__init__()
        self.sizes = [len(space.classes), len(space.extras)]
        self.linear = nn.Linear(encoder.summary_size, sum(self.sizes))
        nn.init.zeros_(self.linear.weight)
        self.outline = nn.Sequential(
            nn.Conv2d(sum(encoder.channels), 64, 1),
            nn.GELU(),
            nn.Conv2d(64, 64, 3, padding=1),
            nn.GELU(),
            nn.Conv2d(64, _DETAIL**2, 3, padding=1),
            nn.PixelShuffle(_DETAIL),
        )

    def forward(self, photo: Features) -> dict[str, Tensor]:
        # Thousands of correlated inputs would make one optimiser step move a logit a long way.
        classes, extras = self.linear(photo.summary * 0.1).split(self.sizes, dim=1)
        return {"probe_classes": classes, "extras": extras}
