"""Names as they are compared: blind to case, accents and punctuation."""

import re
import unicodedata

# Letters that Unicode does not split into a base and an accent.
_UNACCENTED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "ħ": "h", "æ": "ae", "œ": "oe", "þ": "th"}
    | dict.fromkeys("'’ʼ`´", "")
)
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})


def fold(text: str) -> str:
    parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    return "".join(c for c in parts if not unicodedata.combining(c)).translate(_UNACCENTED)


def spellings(name: str) -> list[str]:
    """Müller is found as both "muller" and "mueller"."""
    spelled_out = unicodedata.normalize("NFC", name).lower().translate(_SPELLED_OUT)
    return list(dict.fromkeys((fold(name), fold(spelled_out))))


def words(folded: str) -> list[str]:
    return [word for word in re.split(r"[\s,^]+", folded) if word]


def same_name(first: str, second: str) -> bool:
    """Whether one name's parts are all in the other, in any order. A middle name may be missing."""
    ours, theirs = (
        [set(words(re.sub(r"[-.]", " ", spelling))) for spelling in spellings(name)]
        for name in (first, second)
    )
    return any(a <= b or b <= a for a in ours for b in theirs)
