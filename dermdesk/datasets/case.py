"""One labelled lesion photo, and the split that it belongs to."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Split = Literal["train", "validation", "test"]


@dataclass(frozen=True)
class Case:
    source: str
    id: str
    split: Split
    dermoscopic: Path
    clinical: Path | None = None
    # A key of DIAGNOSES.
    diagnosis: str | None = None
    malignant: bool | None = None
    # From 0 to 1. A label that the set does not give is absent, never 0.
    labels: dict[str, float] = field(default_factory=dict)
    mask: Path | None = None
    # The patient or lesion, where several cases may share one.
    group: str | None = None
    # Width over height as photographed, where the set fixes it: some copies are squashed.
    aspect: float | None = None
    # Age band, sex, site and skin tone, for reporting results by subgroup. Never an input.
    traits: dict[str, str] = field(default_factory=dict)


def split_of(group_id: str) -> Split:
    """A patient's or lesion's split. It depends on the id alone, so new cases move no old one."""
    bucket = int(hashlib.sha256(group_id.encode()).hexdigest(), 16) % 10
    return "test" if bucket < 2 else "validation" if bucket == 2 else "train"
