"""A photo on its way into the workspace: read once, and known to be readable."""

import datetime as dt
import hashlib
import io
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from dermdesk.imaging.photo import Photo, decode_photo, read_photo_bytes

THUMBNAIL_SIDE = 256


@dataclass(frozen=True, eq=False)
class IncomingPhoto:
    # The file, byte for byte.
    data: bytes
    sha256: bytes
    photo: Photo
    thumbnail: bytes
    # The same for two files that hold one picture, such as a copy whose tags were edited.
    look: bytes

    @property
    def name(self) -> str:
        # A file's name can hold bytes that are not text.
        return self.photo.name.encode(errors="replace").decode()

    @property
    def taken(self) -> dt.date | None:
        return self.photo.taken


def receive(path: Path) -> IncomingPhoto:
    return receive_bytes(read_photo_bytes(path), path.name)


def receive_bytes(data: bytes, name: str) -> IncomingPhoto:
    photo = decode_photo(data, name, at_least=THUMBNAIL_SIDE)
    look = hashlib.sha256(photo.image.tobytes()).digest()[:16]
    thumbnail = small_jpeg(photo.image, THUMBNAIL_SIDE)
    return IncomingPhoto(data, hashlib.sha256(data).digest(), photo, thumbnail, look)


def small_jpeg(image: Image.Image, long_side: int, quality: int = 85) -> bytes:
    small = image.copy()
    small.thumbnail((long_side, long_side))
    buffer = io.BytesIO()
    small.save(buffer, "JPEG", quality=quality, subsampling=0 if quality > 90 else 2)
    return buffer.getvalue()
