"""The oval inside a photo's edges, which is all that an encoder with a round field reads.

A dermoscope's black corners lie outside it. They then cannot move a result, or tell the network
which clinic took the photo, and a quarter of the patches need no computing.
"""

import torch
from torch import Tensor, nn

# A little inside the edges, where a field's rim is soft or rings after compression.
_REACH = 0.97


def _places(columns: int, rows: int) -> Tensor:
    """Each cell's centre as (y, x), from -1 to 1, row by row."""
    y, x = ((torch.arange(length).double() * 2 + 1) / length - 1 for length in (rows, columns))
    return torch.cartesian_prod(y, x)


class RoundField(nn.Module):
    pixel_sources: Tensor
    kept: Tensor
    patch_sources: Tensor
    # 1 for each patch of the oval, [1, rows, columns].
    inside: Tensor

    def __init__(self, size: tuple[int, int], patch: int) -> None:
        super().__init__()
        width, height = size
        places = _places(width, height)
        radius = places.norm(dim=1, keepdim=True)
        mirrored = places * (2 * _REACH / radius.clamp(min=_REACH) - 1)
        y, x = ((mirrored + 1) / 2 * torch.tensor([height, width])).long().unbind(dim=1)
        inside = _places(width // patch, height // patch).norm(dim=1) <= _REACH
        buffers = {
            "pixel_sources": (y * width + x).int(),
            "kept": inside.nonzero()[:, 0],
            "patch_sources": inside.cumsum(0) * inside,
            "inside": inside.view(1, height // patch, width // patch).float(),
        }
        for name, values in buffers.items():
            self.register_buffer(name, values, persistent=False)

    def cover(self, photos: Tensor) -> Tensor:
        """Mirror the oval over what lies outside it, which the patches on its rim include."""
        return photos.flatten(1, 2).index_select(1, self.pixel_sources).view(photos.shape)

    def keep(self, tokens: Tensor) -> Tensor:
        """The tokens that come before the patches, and the oval's patches."""
        first = tokens.shape[1] - self.inside.numel()
        return torch.cat([tokens[:, :first], tokens[:, first:].index_select(1, self.kept)], dim=1)

    def spread(self, patches: Tensor) -> Tensor:
        """The oval's patches on the whole grid, with their mean in the corners."""
        with_mean = torch.cat([patches.mean(dim=1, keepdim=True), patches], dim=1)
        return with_mean.index_select(1, self.patch_sources)
