"""The AJCC 8 T category, and what the ASCO-SSO guideline says of sentinel biopsy for it."""

import math
from dataclasses import dataclass

_GUIDELINE = {
    "Tis": "The ASCO-SSO sentinel-biopsy guideline covers invasive melanoma, not melanoma in situ.",
    "TX": "The ASCO-SSO sentinel-biopsy guideline goes by thickness, which is unknown.",
    "T1a": "ASCO-SSO guideline: sentinel biopsy is not routine for T1a.",
    "T1b": "ASCO-SSO guideline: sentinel biopsy is to be considered for T1b.",
    "T1": "ASCO-SSO guideline: sentinel biopsy is to be considered if ulcerated (T1b), and is not "
    "routine otherwise (T1a).",
    "T2": "ASCO-SSO guideline: sentinel biopsy is recommended for T2.",
    "T3": "ASCO-SSO guideline: sentinel biopsy is recommended for T3.",
    "T4": "ASCO-SSO guideline: sentinel biopsy may be recommended for T4.",
}


@dataclass(frozen=True)
class TCategory:
    name: str
    # What in the pathology is contradictory or had to be assumed, or "".
    doubt: str = ""

    @property
    def guideline(self) -> str:
        return _GUIDELINE.get(self.name) or _GUIDELINE[self.name[:2]]

    @property
    def invasive(self) -> bool:
        """Whether this is an invasive tumour of known thickness."""
        return self.name not in ("Tis", "TX")


def t_category(
    breslow_mm: float, ulceration: float, clark_level: float, subtype: object
) -> TCategory:
    """Unknown is NaN. Where the entries contradict each other, the graver reading is taken."""
    in_situ = subtype == "in_situ" or clark_level == 1
    if not breslow_mm > 0:
        if (in_situ or breslow_mm == 0) and clark_level > 1:
            return TCategory("TX", "The Clark level shows invasion, but no thickness is given.")
        if in_situ:
            return TCategory("Tis")
        if breslow_mm == 0:
            return TCategory("Tis", "A thickness of 0 mm is read as melanoma in situ.")
        return TCategory("TX")
    doubt = "Marked in situ but given a thickness: staged by the thickness." if in_situ else ""
    # Half up. The nudge covers values such as 1.05, whose binary form may lie just below.
    tenths = math.floor(breslow_mm * 10 + 0.5 + 1e-9)
    number = 1 + sum(tenths > top for top in (10, 20, 40))
    if ulceration == 1 or 8 <= tenths <= 10:
        return TCategory(f"T{number}b", doubt)
    return TCategory(f"T{number}{'a' if ulceration == 0 else ''}", doubt)
