"""Many photos at once: a folder of them, or a table that names them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dermdesk.errors import InputError
from dermdesk.imaging.photo import is_photo
from dermdesk.registry.reading.vocabulary import vocabulary
from dermdesk.tables.table import read_table


@dataclass(frozen=True)
class ListedPhotos:
    # The spreadsheet's row number, or the photo's place in its folder.
    row: int
    # Every cell, and those of the columns that were asked for under the names asked for.
    cells: dict[str, str]
    fields: dict[str, str]
    # None for an empty cell. The files may not exist.
    dermoscopic: Path | None
    clinical: Path | None


@dataclass(frozen=True)
class PhotoList:
    columns: list[str]
    rows: list[ListedPhotos]


def read_photo_list(path: Path, optional: Sequence[str] = ()) -> PhotoList:
    """`optional` names further columns to recognise, whatever their case and spacing."""
    if path.is_dir():
        names = [photo.relative_to(path).as_posix() for photo in photos_in(path)]
        if not names:
            raise InputError(f"The folder {path} holds no photos.")
        rows = [
            ListedPhotos(number, {"dermoscopic": name}, {"dermoscopic": name}, path / name, None)
            for number, name in enumerate(names, 1)
        ]
        return PhotoList(["dermoscopic"], rows)
    if is_photo(path):
        raise InputError(f"{path.name} is one photo. Give its folder, or a table of photos.")

    table = read_table(path, ["dermoscopic"], ["clinical", *optional], vocabulary("lists"))
    if not table.rows:
        raise InputError(f"{path.name} lists no photos.")
    rows = []
    for number, cells in table.rows.items():
        fields = {name: cells[column] for name, column in table.found.items()}
        photos = (
            _locate(fields.get(kind, ""), path.parent) for kind in ("dermoscopic", "clinical")
        )
        rows.append(ListedPhotos(number, cells, fields, *photos))
    return PhotoList(table.columns, rows)


def photos_in(folder: Path) -> list[Path]:
    """The photos in a folder and below it, 2 before 10, without hidden files."""

    def natural(path: Path) -> list[str]:
        return [re.sub("[0-9]+", lambda n: n[0].zfill(20), part.casefold()) for part in path.parts]

    found = (
        path
        for path in folder.rglob("*")
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and is_photo(path)
    )
    return sorted(found, key=lambda path: (natural(path), path))


def _locate(cell: str, folder: Path) -> Path | None:
    # A table written on Windows has backslashes, which every system reads as slashes.
    return folder / cell.replace("\\", "/") if cell else None
