"""What the clinician adds to a lesion's photos."""

from dataclasses import dataclass, field

# Any one of these makes a lesion suspicious, whatever the photos show.
ALARMS = {
    "change": "Change over time",
    "bleeding": "Bleeding",
    "rapid_growth": "Rapid growth",
    "concern": "Clinician's own concern",
}

SITES = {
    "scalp": "Scalp",
    "face": "Face",
    "neck": "Neck",
    "trunk": "Trunk",
    "arm": "Arm or back of hand",
    "leg": "Leg or top of foot",
    "palm": "Palm",
    "sole": "Sole",
    "nail": "Nail",
    "mucosa": "Mucosa",
}
SITES_OUTSIDE_CHECKLIST = frozenset({"face", "palm", "sole", "nail", "mucosa"})


@dataclass(frozen=True)
class Findings:
    """`criteria` holds only the lines that the clinician has confirmed or overruled."""

    criteria: dict[str, bool] = field(default_factory=dict)
    alarms: frozenset[str] = frozenset()
    site: str | None = None
