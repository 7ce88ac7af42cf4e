"""A photo made ready for the window. All of this runs off the window's thread."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage

from dermdesk.errors import InputError
from dermdesk.imaging.photo import Photo, decode_photo, read_photo_bytes
from dermdesk.imaging.preprocess import ANALYSIS_SIDE
from ui.photos.incoming import Source
from ui.widgets.pictures import to_qimage

# Every pixel of a 48-megapixel photo. Larger ones are halved, to spare memory.
_SHARP_SIDE = 3100


@dataclass(frozen=True, eq=False)
class LoadedPhoto:
    # The file, byte for byte.
    data: bytes
    # Large enough to analyse and to print, and far quicker to decode than the whole.
    photo: Photo
    preview: QImage

    def sharper(self) -> list[QImage]:
        """The sizes above the preview's, smallest first, each twice the one before."""
        image = decode_photo(self.data, self.photo.name, _SHARP_SIDE).image
        levels = [to_qimage(image)]
        while image.width > 3 * self.preview.width():
            image = image.reduce(2)
            levels.insert(0, to_qimage(image))
        return levels


def load(name: str, data: bytes) -> LoadedPhoto:
    photo = decode_photo(data, name, ANALYSIS_SIDE)
    return LoadedPhoto(data, photo, to_qimage(photo.image))


def load_source(source: Source) -> LoadedPhoto:
    if isinstance(source, Path):
        return load(source.name, read_photo_bytes(source))
    buffer = QBuffer()
    source.save(buffer, "PNG", 80)  # type: ignore[call-overload]
    return load("Pasted photo.png", bytes(buffer.data().data()))


def load_pair(sources: Sequence[Source]) -> tuple[LoadedPhoto, LoadedPhoto | None]:
    """One lesion's photos: the dermoscopic one first, then any clinical one."""
    if not 1 <= len(sources) <= 2:
        raise InputError("A lesion takes one dermoscopic photo and at most one clinical photo.")
    first, *second = map(load_source, sources)
    return first, second[0] if second else None
