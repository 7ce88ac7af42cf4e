"""The word lists in resources/vocabulary, and the plain spelling in which text is compared."""

import re
import tomllib
import unicodedata
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

from dermdesk.locations import RESOURCES

_SIGNS = str.maketrans(
    {"μ": "u", "þ": "t", "œ": "oe", "+": " plus ", "#": " number ", "%": " percent "}
    | {"♂": " male ", "♀": " female "}
    | dict.fromkeys("<>≤≥", " over ")
    | dict.fromkeys(map(chr, range(0x300, 0x370)))
)
_TOKEN = re.compile(r"\d+|[^\W\d_]+")
_WILDCARD = "qqq"


@cache
def vocabulary(name: str) -> dict[str, Any]:
    return tomllib.loads((RESOURCES / "vocabulary" / f"{name}.toml").read_text("utf-8"))


@lru_cache(maxsize=1 << 14)
def fold(text: str) -> str:
    """Lower-case words and numbers without accents or punctuation: "Sérum(IL6)" is "serum il 6"."""
    # Romanian saved in its own Windows code page arrives with º for ş and þ for ţ.
    text = re.sub("[ºª](?=[a-z]{2})", "s", text) if not text.isascii() else text
    plain = unicodedata.normalize("NFKD", text).casefold().translate(_SIGNS)
    return " ".join(_TOKEN.findall(plain))


class Words:
    """A comma-separated list, to be looked for in folded text. `@name` takes in one of `terms`."""

    def __init__(self, listed: str, terms: Mapping[str, str] | None = None) -> None:
        while terms and "@" in listed:
            listed = re.sub(r"@(\w+)", lambda term: terms[term[1]], listed)
        entries = {fold(entry.replace("*", _WILDCARD)) for entry in listed.split(",")} - {""}
        self._exact = {entry for entry in entries if _WILDCARD not in entry and " " not in entry}
        # A set finds single words faster than a pattern would, and needs no compiling.
        patterns = sorted(entries - self._exact, key=lambda entry: (-len(entry), entry))
        self._source = "|".join(patterns).replace(_WILDCARD, "[a-z]*") or "(?!)"

    @property
    def _pattern(self) -> re.Pattern[str]:
        return _compiled(self._source)

    def occur_in(self, folded: str) -> bool:
        return not self._exact.isdisjoint(folded.split()) or bool(self._pattern.search(folded))

    def __contains__(self, folded: str) -> bool:
        return folded in self._exact or bool(self._pattern.fullmatch(folded))

    def split(self, folded: str) -> list[str]:
        """The stretches of text between these words."""
        words = self._pattern.sub("|", folded).split()
        return " ".join("|" if word in self._exact else word for word in words).split("|")

    def removed_from(self, folded: str) -> str:
        rest = self._pattern.sub(" ", folded).split()
        return " ".join(word for word in rest if word not in self._exact)


@cache
def _compiled(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{alternatives})\b")


@cache
def value_words(*path: str) -> Words:
    """A list from values.toml; an empty one if there is none at that path."""
    entry: Any = vocabulary("values")
    for key in path:
        entry = entry.get(key, {})
    return Words(entry or "", vocabulary("values")["limb_parts"])


@cache
def header_words(listed: str) -> Words:
    return Words(listed, vocabulary("headers")["terms"])
