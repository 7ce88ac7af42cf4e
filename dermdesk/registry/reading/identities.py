"""Whether a column of patient ids holds names or national numbers."""

import re

from dermdesk.registry.reading.headers import Rank
from dermdesk.registry.reading.meanings import MEANINGS, Meaning
from dermdesk.registry.reading.vocabulary import fold

# Two words, perhaps with a birth date or a number after them, or else an e-mail address.
_NAME = re.compile(
    r"[^\W\d_]{2,}(?:[ ,'’.-]+[^\W\d_]+)+\.?(?:[ ,]++[\d(*][\d ./()-]*)?|[^\s@]+@\S+"
)
_FEWEST_NAMES = 10
# The personal numbers of Romania, France, Italy, Brazil, Switzerland and the United States.
_NATIONAL_NUMBER = re.compile(
    r"[1-8]\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:[0-4]\d|5[12])\d{4}"
    r"|[12] \d\d (?:0[1-9]|1[0-2]) \d[\dAB] \d{3} \d{3}(?: \d\d)?"
    r"|[A-Z]{6}\d\d[A-EHLMPR-T][0-7]\d[A-Z]\d{3}[A-Z]"
    r"|\d{3}\.\d{3}\.\d{3}-\d\d|756\.\d{4}\.\d{4}\.\d\d|\d{3}-\d\d-\d{4}"
)
# Spain's has the shape of many a specimen's number, but its letter is a checksum.
_DNI, _DNI_LETTERS = re.compile(r"([0-9]{8})-?([A-Z])"), "TRWAGMYFPDXBNJZSQVHLCKE"


def identifier_in(header: str, rank: Rank, texts: list[str]) -> Meaning | None:
    """The kind of direct identifier, if any. `header` is folded, and `texts` are distinct cells."""
    if 2 * sum(map(_is_national, texts)) > len(texts):
        return MEANINGS["record_number"]
    return MEANINGS["identifier"] if _holds_names(header, rank, texts) else None


def _holds_names(header: str, rank: Rank, texts: list[str]) -> bool:
    """One name is enough under "Patient". Under "Patient ID", nearly all must be names."""
    words = MEANINGS["id"].words
    names = [t for t in texts if _NAME.fullmatch(t) and not words("owner").occur_in(fold(t))]
    if header in words("says_id") or rank is Rank.NAME:
        # Codes such as "TCGA-AB" have no space.
        spelt = sum(" " in name or "@" in name for name in names)
        return spelt >= (1 if header in words("owner") else max(_FEWEST_NAMES, 0.9 * len(texts)))
    return bool(names) or any(t.isalpha() and (len(t) > 2 or not t.isascii()) for t in texts)


def _is_national(text: str) -> bool:
    if dni := _DNI.fullmatch(text):
        return _DNI_LETTERS[int(dni[1]) % len(_DNI_LETTERS)] == dni[2]
    return bool(_NATIONAL_NUMBER.fullmatch(text))
