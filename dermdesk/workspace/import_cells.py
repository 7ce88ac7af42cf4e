"""Dates and body sites, as people type them."""

import datetime as dt
import re
from collections.abc import Iterable

from dermdesk.errors import InputError
from dermdesk.workspace.names import fold

_YEAR_FIRST = re.compile(r"(\d{4})([-/.:]?)(\d{1,2})\2(\d{1,2})(?:[ T].*)?")
_YEAR_LAST = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4})\.?(?:[ T].*)?")

# The first site with one of its words in the text wins: "back of the hand" is not the trunk.
_SITE_WORDS = {
    "nail": "nail nails fingernail toenail thumbnail subungual",
    "mucosa": "mucosa mucosal oral genital vulva glans",
    "palm": "palm palms palmar",
    "sole": "sole soles plantar",
    "scalp": "scalp",
    "face": "face cheek nose forehead temple eyelid chin ear lip",
    "neck": "neck nape",
    "arm": "arm shoulder forearm elbow wrist hand",
    "leg": "leg thigh knee calf shin ankle foot",
    "trunk": "trunk torso back chest abdomen flank breast buttock scapula",
}


def site_of(text: str) -> str | None:
    """A key of SITES, or None when the words do not settle it."""
    typed = set(re.findall(r"\w+", fold(text)))
    if "head" in typed and not typed & {"scalp", "face"}:
        return None
    return next((site for site, words in _SITE_WORDS.items() if typed & set(words.split())), None)


class DateColumn:
    """Whether 03/04/2024 is in March or April can be told only from the rest of its column."""

    def __init__(self, cells: Iterable[str]) -> None:
        matches = [match for cell in cells if (match := _YEAR_LAST.fullmatch(cell))]
        self._day_first = any(int(match[1]) > 12 for match in matches)
        self._month_first = any(int(match[3]) > 12 for match in matches)

    def read(self, cell: str) -> dt.date | None:
        if not cell:
            return None
        advice = "Write it as year-month-day, such as 2024-03-31."
        year = month = day = 0
        if match := _YEAR_FIRST.fullmatch(cell):
            year, month, day = int(match[1]), int(match[3]), int(match[4])
        elif match := _YEAR_LAST.fullmatch(cell):
            day, month, year = int(match[1]), int(match[3]), int(match[4])
            day_first = self._day_first or (match[2] == "." and not self._month_first)
            if day_first == self._month_first and day != month and max(day, month) <= 12:
                raise InputError(f"The date {cell} could be day or month first. {advice}")
            if day <= 12 and (month > 12 or self._month_first):
                day, month = month, day
        try:
            date = dt.date(year, month, day)
        except ValueError:
            raise InputError(f"{cell} is not a date. {advice}") from None
        if date > dt.date.today():
            raise InputError(f"The date {cell} lies in the future.")
        return date
