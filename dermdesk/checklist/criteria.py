"""The seven criteria, described once."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Criterion:
    key: str
    name: str
    points: int
    definition: str


CRITERIA = (
    Criterion(
        "pigment_network",
        "Atypical pigment network",
        2,
        "A dark mesh with thickened lines and holes of uneven size.",
    ),
    Criterion(
        "blue_whitish_veil",
        "Blue-whitish veil",
        2,
        "A structureless blue patch under a milky, ground-glass film.",
    ),
    Criterion(
        "vascular_structures",
        "Irregular vessels",
        2,
        "Dotted or linear-irregular vessels outside areas of regression.",
    ),
    Criterion(
        "streaks",
        "Irregular streaks",
        1,
        "Radial lines or pseudopods along only part of the edge.",
    ),
    Criterion(
        "pigmentation",
        "Irregular pigmentation",
        1,
        "Black, brown or grey blotches of uneven shape or placement.",
    ),
    Criterion(
        "dots_and_globules",
        "Irregular dots and globules",
        1,
        "Dark round structures that vary in size and lie unevenly.",
    ),
    Criterion(
        "regression_structures",
        "Regression structures",
        1,
        "White scar-like areas, blue-grey peppering, or both.",
    ),
)
CRITERION_KEYS = tuple(criterion.key for criterion in CRITERIA)

REVISED_THRESHOLD = 1
CLASSIC_THRESHOLD = 3
MAX_POINTS = sum(criterion.points for criterion in CRITERIA)


def label_name(key: str) -> str:
    """A criterion, or any other label that a model was trained on, in lower-case words."""
    names = {criterion.key: criterion.name.lower() for criterion in CRITERIA}
    return names.get(key, key.removeprefix("isic_").replace("_", " "))
