"""What a bundle's graphs put out for a set of cases."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from dermdesk.ahead import ahead
from dermdesk.datasets.case import Case
from dermdesk.imaging.photo import read_photo
from dermdesk.imaging.preprocess import ANALYSIS_SIDE, frame
from dermdesk.inference.engine import Engine, Pixels
from dermdesk.inference.runtime import usable_cores
from dermdesk.progress import Progress


def each[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], title: str
) -> Iterator[Result]:
    """`work` on every core, in order, under a progress bar."""
    with closing(ahead(work, items, Progress(), title, usable_cores() + 1)) as results:
        for _, pending in tqdm(results, title, len(items), unit="case"):
            yield pending.result()


def network_input(path: Path, size: tuple[int, int]) -> Pixels:
    image = read_photo(path, at_least=ANALYSIS_SIDE).image
    return frame(image).apply(image, size)


@dataclass(frozen=True, eq=False)
class Observations:
    """A row for each case. What a case or the network lacks is NaN."""

    cases: list[Case]
    # [cases, views, features].
    views: np.ndarray
    clinical_summaries: np.ndarray
    labels: np.ndarray
    classes: np.ndarray
    clinical_classes: np.ndarray

    @property
    def summaries(self) -> np.ndarray:
        return self.views.mean(axis=1)

    def where(self, chosen: np.ndarray) -> Observations:
        cases = [case for case, keep in zip(self.cases, chosen, strict=True) if keep]
        arrays = {name: rows[chosen] for name, rows in vars(self).items() if name != "cases"}
        return Observations(cases, **arrays)


def observe(engine: Engine, size: tuple[int, int], cases: list[Case]) -> Observations:
    def one(case: Case) -> list[np.ndarray]:
        close_up = network_input(case.clinical, size) if case.clinical and engine.paired else None
        first, second = engine.encode(network_input(case.dermoscopic, size), close_up)
        outputs = engine.read(first, second)
        classes = outputs.get("classes", np.empty(0))
        comparable = second is not None and engine.shares_encoder
        return [
            first.summaries,
            second.summaries[0] if second and comparable else first.summaries[0] * np.nan,
            outputs.get("labels", np.empty(0)),
            classes,
            outputs.get("clinical_classes", classes * np.nan),
        ]

    columns = zip(*each(one, cases, "Reading cases"), strict=True)
    return Observations(cases, *(np.stack(column) for column in columns))
