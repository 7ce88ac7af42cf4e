"""Find the labelled sets in a folder."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from dermdesk.datasets import clinic, public
from dermdesk.datasets.case import Case
from dermdesk.errors import InputError


@dataclass(frozen=True)
class Source:
    title: str
    # A file that only this kind of set has.
    marker: str
    read: Callable[[Path], Iterator[Case]]
    credit: str
    terms: str


SOURCES = {
    "derm7pt": Source(
        "Derm7pt",
        "meta/meta.csv",
        public.read_derm7pt,
        "Kawahara et al. 2019; images by G. Argenziano",
        "Academic research only; images may not be redistributed",
    ),
    "ham10000": Source(
        "HAM10000",
        "HAM10000_metadata*",
        public.read_ham10000,
        "Tschandl, Rosendahl and Kittler 2018",
        "CC BY-NC 4.0",
    ),
    "milk10k": Source(
        "MILK10k",
        "MILK10k_Training_GroundTruth.csv",
        public.read_milk10k,
        "MILK study team",
        "CC BY-NC 4.0",
    ),
    "isic2018": Source(
        "ISIC 2018 attributes",
        "attributes.csv",
        public.read_isic_attributes,
        "ISIC archive; label table from chvlyl/ISIC2018",
        "CC BY-NC 4.0",
    ),
    "clinic": Source(
        "The clinic's own cases", clinic.TABLE, clinic.read_clinic, "The clinic", "The clinic's own"
    ),
}


def read_cases(folder: Path, sources: tuple[str, ...] = tuple(SOURCES)) -> list[Case]:
    """The cases of every set in `folder`, which is one set or holds one in each subfolder."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    places = [folder, *sorted(path for path in folder.iterdir() if path.is_dir())]
    cases = [
        case
        for name in sources
        for place in places
        if any(place.glob(SOURCES[name].marker))
        for case in _read(SOURCES[name], place)
    ]
    if not cases:
        expected = ", ".join(f"{SOURCES[name].title} ({SOURCES[name].marker})" for name in sources)
        raise InputError(f"{folder} holds none of these sets: {expected}.")
    return cases


def _read(source: Source, folder: Path) -> list[Case]:
    try:
        return list(source.read(folder))
    except (KeyError, ValueError) as error:
        raise InputError(f"{folder} is not laid out as {source.title} is: {error}.") from error
