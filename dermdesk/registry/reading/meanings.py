"""What a column can mean: a field, something from which a field follows, or an identifier."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from dermdesk.registry.fields import FIELDS, Domain, Field, Kind
from dermdesk.registry.reading.vocabulary import Words, header_words, vocabulary

IDENTIFIERS = ("record_number", "birth_date", "identifier")


@dataclass(frozen=True, eq=False)
class Meaning:
    key: str
    label: str
    # How a cell is read. None for a column that is recognised only in order to leave it out.
    field: Field | None
    # The registry field that the column fills, if it fills exactly one.
    target: str | None
    # Its entry in headers.toml.
    entry: Mapping[str, Any]
    # Its entry in codes.toml, if the cells are cancer-registry codes.
    coding: Mapping[str, Any] | None = None

    @property
    def plain(self) -> str:
        """The key of the meaning that the cells have once they are decoded."""
        return self.field.key if self.field else self.key

    @property
    def category(self) -> str | None:
        """For a yes-or-no column such as "Nodular", the category of `target` that yes means."""
        return self.entry.get("category")

    def words(self, name: str) -> Words:
        return header_words(self.entry.get(name, ""))


def _plain_meaning(key: str, entry: Mapping[str, Any]) -> Meaning:
    if key in FIELDS:
        return Meaning(key, FIELDS[key].label, FIELDS[key], key, entry)
    kind = "binary" if "category" in entry else entry.get("kind")
    field = Field(key, entry["label"], Kind(kind), Domain.COURSE) if kind else None
    return Meaning(key, entry["label"], field, entry.get("target"), entry)


def _meanings() -> dict[str, Meaning]:
    entries = vocabulary("headers")["meanings"]
    plain = {key: _plain_meaning(key, entries[key]) for key in {**FIELDS, **entries}}
    coded = {
        key: replace(
            plain.get(coding.get("meaning"), Meaning(key, "", None, None, {})),
            key=key,
            label=coding["label"],
            coding=coding,
        )
        for key, coding in vocabulary("codes").items()
        if "label" in coding
    }
    return plain | coded


MEANINGS = _meanings()
