"""A bundle's graphs at work: pixels to features, and features to raw outputs."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dermdesk.inference.bundle import CLINICAL_ENCODER, HEADS
from dermdesk.inference.runtime import Arrays, Graph, usable_cores

Pixels = NDArray[np.uint8]

# Steps through rows and columns.
_Mirror = tuple[int, int]
_MIRRORS = ((1, 1), (-1, -1), (1, -1), (-1, 1))


@dataclass(frozen=True, eq=False)
class Encoded:
    """A photo's pixels and features, for each of its views."""

    views: list[dict[str, np.ndarray]]
    mirrors: tuple[_Mirror, ...] = _MIRRORS[:1]

    @property
    def summaries(self) -> NDArray[np.float32]:
        return np.stack([view["summary"] for view in self.views])


class Engine:
    def __init__(
        self, folder: Path, files: frozenset[str], encoder: str, views: int, gpu: bool = False
    ) -> None:
        """`encoder` names the float or the int8 graph among the bundle's `files`."""
        # Views side by side use the cores better than each view spread over all of them.
        # With a thread for each, three passes keep two cores busy to the end.
        workers = views + 1 if views > 1 else 1
        threads = max(1, min(8, usable_cores() // workers))
        self._pool = ThreadPoolExecutor(workers, thread_name_prefix="inference")
        names = [encoder, HEADS, *(files & {CLINICAL_ENCODER})]
        graphs = self._pool.map(lambda name: Graph(folder / name, gpu, threads), names)
        self._encoder, self._heads, *own = graphs
        self._clinical_encoder = own[0] if own else self._encoder
        self._views = views
        self.paired = "has_clinical" in self._heads.inputs
        self.shares_encoder = not own

    def encode(
        self, dermoscopic: Pixels, clinical: Pixels | None = None
    ) -> tuple[Encoded, Encoded | None]:
        mirrors = choose_mirrors(dermoscopic, self._views)
        jobs = [(self._encoder, dermoscopic[::rows, ::columns]) for rows, columns in mirrors]
        if clinical is not None:
            jobs.append((self._clinical_encoder, clinical))
        views = list(self._pool.map(lambda job: _encode(*job), jobs))
        if clinical is None:
            return Encoded(views, mirrors), None
        return Encoded(views[:-1], mirrors), Encoded(views[-1:])

    def summarise(self, pixels: Pixels) -> NDArray[np.float32]:
        """The summary of one view, in the caller's thread."""
        return _encode(self._encoder, pixels)["summary"]

    def read(self, dermoscopic: Encoded, clinical: Encoded | None) -> Arrays:
        """The heads' logits and maps, averaged over the views."""
        other = (clinical or dermoscopic).views[0]
        second = {f"clinical_{name}": values for name, values in other.items()}
        second["has_clinical"] = np.array(clinical is not None)
        results = list(self._pool.map(lambda v: self._heads.run(v | second), dermoscopic.views))
        outputs = {
            name: np.mean(
                [
                    result[name][..., ::rows, ::columns] if result[name].ndim > 1 else result[name]
                    for result, (rows, columns) in zip(results, dermoscopic.mirrors, strict=True)
                ],
                axis=0,
            )
            for name in results[0]
        }
        if clinical is None:
            outputs.pop("clinical_classes", None)
        return outputs


def choose_mirrors(pixels: Pixels, count: int) -> tuple[_Mirror, ...]:
    """With two or four, every mirror image of a photo gives the same views.

    Of the four, two are those whose middle is lighter along the falling diagonal.
    """
    if count != 2:
        return _MIRRORS[:count]
    offsets = (2 * np.arange(length) - length + 1 for length in pixels.shape[:2])
    y, x = (own * (3 * np.abs(own) < 2 * len(own)) for own in offsets)
    return _MIRRORS[:2] if y @ pixels[..., 1] @ x >= 0 else _MIRRORS[2:]


def _encode(encoder: Graph, pixels: Pixels) -> dict[str, np.ndarray]:
    return {"photo": pixels, **encoder.run({"photo": pixels})}
