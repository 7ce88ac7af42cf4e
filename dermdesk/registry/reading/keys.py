"""The key to a column's codes, where its header gives one."""

import re

_CODE = r"(?<![\w.])(?P<code>-?\d{1,5}(?:\.\d+)?)"
_WORDS = r"(?P<cell>[^\d,;|()\[\]=\n]+)"
_WORD = r"(?P<cell>(?:\b(?:not?|non|nicht|nao|não) |\bn/)?\b[^\W\d]+)"
# Each form, and how many pairs make it a key: alone, "25-OH" and "IL 6" are names.
_FORMS = (
    (re.compile(rf"{_CODE}\s*(?:[=:–-]|→|->)\s*{_WORDS}"), 2),
    (re.compile(rf"{_CODE}\s*=\s*{_WORDS}"), 1),
    (re.compile(rf"{_WORD}\s*=\s*(?P<code>\d+)", re.IGNORECASE), 1),
    (re.compile(rf"(?<=[(\[,;/]) ?(?P<code>\d) (?=[^\W\d]){_WORDS}"), 2),
    (re.compile(rf"{_WORD}[:\s]\s*(?P<code>\d)(?=\s*[,;/)\]])", re.IGNORECASE), 2),
)


def split_key(header: str) -> tuple[str, dict[str, str]]:
    """The header without its key, and the key: "Sex (1=male, 2=female)" explains 1 and 2."""
    for form, fewest in _FORMS:
        key = {pair["code"]: pair["cell"].strip(" />") for pair in form.finditer(header[:400])}
        if len(key) >= fewest:
            return form.sub(" ", header), key
    return header, {}


def numbers_groups(header: str) -> bool:
    """Under "Age (1 = under 40, 2 = 40-60)", a 2 is no measurement."""
    codes = set(re.findall(r"(?<![\w.])(\d)\s*[=:]", header))
    return "1" in codes and not codes.isdisjoint("02")


def hints_at_one_and_two(header: str) -> bool:
    """A header such as "Ulceration (1/2)" shows that 1 may not mean yes, and not what it means."""
    return bool(re.search(r"\b1\s*(?:/|,|or)\s*2\b", header))
