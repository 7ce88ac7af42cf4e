"""The key to a column's codes, where its header gives one."""

import re

from dermdesk.registry.reading.vocabulary import fold, value_words

_CODE = r"(?<![\w.])-?\d{1,5}(?:\.\d+)?"
_WORD = r"(?P<cell>(?:\b(?:not?|non|nicht|nao|não) |\bn/)?\b[^\W\d]\w*)"


def _explained(sign: str, start: str = "", before: str = "", code: str = _CODE) -> re.Pattern[str]:
    """A code, this sign, and the text up to the next code. It may hold digits, as "N1a" does."""
    text, end = r"(?:[^,;|()\[\]=\n]|(?<=\d),(?=\d))+?", r"(?:,(?!\d)|[;|()\[\]\n]|$)"
    return re.compile(
        rf"{before}(?P<code>{code}){sign}{start}(?P<cell>{text})(?=,?{code}{sign}{start}|{end})"
    )


# Each form, and how many pairs make it a key: alone, "25-OH" and "IL 6" are names.
_FORMS = (
    (_explained(r"\s*=\s*"), 2),
    (_explained(r"\s*:\s*", r"(?:(?<=\s)|(?!\d))"), 2),
    (_explained(r"\s*(?:->|[=:–→-])\s*+", r"(?!\d)"), 2),
    (_explained(r"\s*=\s*+", r"(?!\d)", r"(?<!\d/)"), 1),
    (_explained(r"\s*=\s*", r"(?=[^\W\d])", code=r"(?<!\w)[A-Za-z]"), 2),
    (re.compile(rf"{_WORD}\s*=\s*(?P<code>\d+)", re.IGNORECASE), 1),
    (_explained(" ", r"(?=[^\W\d])", r"(?<=[(\[,;/]) ?(?=\d )"), 2),
    (re.compile(rf"{_WORD}[:\s]\s*(?P<code>\d)(?=\s*[,;/)\]])", re.IGNORECASE), 2),
)
_ARROWHEAD = re.compile(r"^>\s*(?=[^\W\d])")


def split_key(header: str) -> tuple[str, dict[str, str]]:
    """The header without its key, and the key: "Sex (1=male, 2=female)" explains 1 and 2."""
    for form, fewest in _FORMS:
        pairs = form.finditer(header[:400])
        key = {pair["code"]: _ARROWHEAD.sub("", pair["cell"].strip(" /")) for pair in pairs}
        if len(key) >= fewest:
            return form.sub(" ", header[:400]) + header[400:], key
    return header, {}


def hides_a_key(header: str) -> bool:
    """Whether it explains more codes than `split_key` could make out."""
    return len(re.findall(r"(?<![<>])=(?!\s*\d{2,}\))", header)) > max(1, len(split_key(header)[1]))


def numbers_groups(header: str) -> bool:
    """Under "Age (1 = under 40, 2 = 40-60)", a 2 is no measurement."""
    codes = set(re.findall(r"(?<![\w.])(\d)\s*[=:]", header))
    return "1" in codes and not codes.isdisjoint("02")


def hints_at_other_codes(header: str) -> bool:
    """Under "Ulceration (1/2)" or "Ulceration yes0 no1", a 1 may not mean yes."""
    if re.search(r"\b1\s*(?:/|,|or)\s*2\b", header):
        return True
    words = fold(split_key(header)[0]).split()
    codes = [word == "1" for word in words if word in ("0", "1")]
    yes, no = (
        {word for word in words for kind in kinds if len(word) > 1 and word in value_words(kind)}
        for kinds in (("yes", "present", "positive"), ("no", "absent", "negative"))
    )
    answers = [word in yes for word in words if word in yes | no]
    # Earlier words may belong to the name, as in "Positive nodes".
    return bool(codes) and len(answers) >= len(codes) and answers[-len(codes) :] != codes
