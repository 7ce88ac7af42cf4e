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


@dataclass(frozen=True)
class Pair:
    dermoscopic: LoadedPhoto
    clinical: LoadedPhoto | None = None

    def __post_init__(self) -> None:
        if self.clinical and self.clinical.photo.synthetic != self.synthetic:
            raise InputError("A real photo and a synthetic example cannot show the same lesion.")

    @property
    def synthetic(self) -> bool:
        return self.dermoscopic.photo.synthetic


def load(name: str, data: bytes) -> LoadedPhoto:
    photo = decode_photo(data, name, ANALYSIS_SIDE)
    return LoadedPhoto(data, photo, to_qimage(photo.image))


def read_source(source: Source) -> tuple[str, bytes]:
    """A file's name and its bytes."""
    if isinstance(source, Path):
        return source.name, read_photo_bytes(source)
    buffer = QBuffer()
    source.save(buffer, "PNG", 80)  # type: ignore[call-overload]
    return "Pasted photo.png", bytes(buffer.data().data())


def load_source(source: Source) -> LoadedPhoto:
    return load(*read_source(source))


def one_lesions(sources: Sequence[Source]) -> Sequence[Source]:
    if len(sources) > 2:
        raise InputError("A lesion takes one dermoscopic photo and at most one clinical photo.")
    return sources
