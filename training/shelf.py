"""Pixels held in memory that all of a run's loader processes share."""

from collections.abc import Hashable, Mapping

import numpy as np
import torch
from numpy.typing import NDArray


class Shelf:
    """A loader process gets a pickled copy of its data set, but only a handle to a tensor."""

    def __init__(self, arrays: Mapping[Hashable, NDArray[np.uint8]]) -> None:
        self._places: dict[Hashable, tuple[slice, tuple[int, ...]]] = {}
        self._bytes = torch.empty(sum(own.size for own in arrays.values()), dtype=torch.uint8)
        start = 0
        for key, pixels in arrays.items():
            place = slice(start, start := start + pixels.size)
            self._places[key] = place, pixels.shape
            self._bytes.numpy()[place] = pixels.ravel()

    def get(self, key: Hashable) -> NDArray[np.uint8] | None:
        if key not in self._places:
            return None
        place, shape = self._places[key]
        pixels = self._bytes.numpy()[place].reshape(shape)
        pixels.flags.writeable = False
        return pixels
