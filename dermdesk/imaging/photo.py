"""Read a photo, in any form that a clinic has it, as upright sRGB."""

import io
import stat
import struct
import warnings
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import BinaryIO

from PIL import Image, UnidentifiedImageError
from PIL.ExifTags import IFD, Interop
from PIL.ExifTags import Base as Tag

from dermdesk.errors import InputError
from dermdesk.imaging.colour import (
    ADOBE_RGB,
    BT_2020,
    DISPLAY_P3,
    gamma_profile,
    to_eight_bits,
    to_srgb,
)
from dermdesk.imaging.photo_limits import MAX_FILE_BYTES, check_file_size, check_pixels

PHOTO_SUFFIXES = (
    ".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".webp",
    ".heic", ".heif", ".hif", ".dcm", ".dicom",
)  # fmt: skip
# Every example file carries this as its EXIF description, so that a saved copy is still known.
SYNTHETIC_MARK = "DermDesk synthetic example"

# Pillow knows many more, and hands some of them to other programs.
_FORMATS = ["JPEG", "PNG", "TIFF", "BMP", "WEBP"]
_DAMAGED = (
    OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, LookupError, struct.error,
)  # fmt: skip
_LARGE_FILE = MAX_FILE_BYTES // 5
_CAMERA = Tag.Make, Tag.Model, Tag.BodySerialNumber
# ITU-T H.273's codes for primaries, and for the PQ and HLG curves.
_NCLX_PROFILES, _NCLX_HDR = {9: BT_2020, 12: DISPLAY_P3}, (16, 18)
_DCF_ADOBE_RGB = "R03"

_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True, eq=False)
class Photo:
    # Upright, 8-bit sRGB, with no metadata. It may be smaller than the file's: see `read_photo`.
    image: Image.Image
    name: str
    # The upright picture's width and height in the file.
    full_size: tuple[int, int]
    taken: date | None = None
    # Make, model and serial number, as far as the file gives them.
    camera: str = ""
    # A drawn example, which everything that shows it must say.
    synthetic: bool = False
    # Only a DICOM file names its patient.
    patient_id: str | None = None
    patient_name: str | None = None
    # Why `image` is not true to the file's picture, so that it must get no score.
    fault: str = ""


def is_photo(path: Path) -> bool:
    """By its suffix. An archive names a DICOM file with none, or with its UID."""
    if path.suffix.lower() in PHOTO_SUFFIXES:
        return not path.is_dir()
    if path.suffix.strip(".0123456789") or path.name.upper() == "DICOMDIR":
        return False
    with suppress(InputError, OSError), _open(path) as file:
        return _is_dicom(file.read(132))
    return False


def _is_dicom(head: bytes) -> bool:
    return head[128:] == b"DICM"


def read_photo(path: Path, at_least: int | None = None) -> Photo:
    """Read a photo. With `at_least`, it may shrink until its short side is that many pixels."""
    with _open(path) as file:
        return _decode(file, path.name, at_least)


def read_photo_bytes(path: Path) -> bytes:
    """A photo's file as it is, within the limits."""
    with _open(path) as file:
        if file.seek(0, io.SEEK_END) > _LARGE_FILE:
            # One with too many pixels is refused from its header, before it fills the memory.
            file.seek(0)
            _decode(file, path.name, 1)
        file.seek(0)
        return file.read()


def decode_photo(data: bytes, name: str, at_least: int | None = None) -> Photo:
    """`read_photo`, for a file that is already in memory."""
    check_file_size(len(data), name)
    return _decode(io.BytesIO(data), name, at_least)


def _open(path: Path) -> BinaryIO:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            kind = "a folder" if stat.S_ISDIR(status.st_mode) else "not an ordinary file"
            raise InputError(f"{path} is {kind}. Choose a photo.")
        check_file_size(status.st_size, path.name)
        return path.open("rb")
    except (FileNotFoundError, ValueError) as error:
        raise InputError(f"{path} does not exist.") from error
    except OSError as error:
        raise InputError(f"{path} could not be opened: {error.strerror}.") from error


def _decode(file: BinaryIO, name: str, at_least: int | None) -> Photo:
    # Cameras write faulty metadata beside sound pictures.
    warnings.filterwarnings("ignore", module=r"(PIL|pydicom)(\.|$)")
    head = file.read(132)
    length = file.seek(0, io.SEEK_END)
    file.seek(0)
    try:
        if _is_dicom(head):
            from dermdesk.imaging.dicom import read_dicom

            dicom = read_dicom(file, name)
            image, size = _finish(dicom.image, at_least)
            return Photo(
                image,
                name,
                size,
                dicom.taken,
                dicom.camera,
                False,
                dicom.patient_id,
                dicom.patient_name,
            )
        source = _open_heif(file) if head[4:8] == b"ftyp" else Image.open(file, formats=_FORMATS)
        if _is_preview(source):
            with suppress(EOFError):
                source.seek(1)
        check_pixels(source.size, name)
        _check_tiff(source, length, name)
        if source.format == "BMP":
            source.info["icc_profile"] = _bmp_profile(file, head, length)
        image, size = _finish(source, at_least)
        tags = _text_tags(source)
        synthetic = tags.get(Tag.ImageDescription) == SYNTHETIC_MARK
        camera = " ".join(tags[tag] for tag in _CAMERA if tags.get(tag))
        return Photo(image, name, size, _taken(tags), camera, synthetic, fault=_fault(source))
    except UnidentifiedImageError as error:
        raise InputError(
            f"{name} is not a photo, or is damaged. DermDesk reads JPEG, PNG, TIFF, BMP, WebP, "
            "HEIC and DICOM."
        ) from error
    except _DAMAGED as error:
        raise InputError(f"{name} is damaged or cut off, and cannot be read.") from error


def _open_heif(file: BinaryIO) -> Image.Image:
    from pillow_heif import register_heif_opener

    register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    return Image.open(file, formats=["HEIF"])


def _is_preview(image: Image.Image) -> bool:
    """A TIFF may open with a small copy of its picture. A camera's raw file nearly always does."""
    return bool(getattr(image, "tag_v2", {}).get(Tag.NewSubfileType, 0) & 1)


def _fault(image: Image.Image) -> str:
    if _is_preview(image):
        return "is only the preview in a raw file; export it as JPEG, PNG or plain TIFF"
    if image.info.get("nclx_profile", {}).get("transfer_characteristics") in _NCLX_HDR:
        return "is stored as HDR (PQ or HLG), which has no fixed colours; export it as JPEG"
    return ""


def _check_tiff(image: Image.Image, length: int, name: str) -> None:
    tags = getattr(image, "tag_v2", {})
    # A tile is decoded whole, however little of it the picture uses.
    check_pixels((tags.get(Tag.TileWidth, 1), tags.get(Tag.TileLength, 1)), name)
    # libtiff would complain of a cut-off file on the console, beside our own message.
    starts, sizes = tags.get(Tag.StripOffsets, ()), tags.get(Tag.StripByteCounts, ())
    if any(start + size > length for start, size in zip(starts, sizes, strict=False)):
        raise EOFError


def _finish(source: Image.Image, at_least: int | None) -> tuple[Image.Image, tuple[int, int]]:
    """Shrink first: turning and colour conversion then have far fewer pixels to go through."""
    size = source.size
    if at_least:
        source.draft(None, (at_least, at_least))
    source.load()
    # Read after loading, by which time Pillow has turned a TIFF itself, and libheif a HEIC.
    orientation = _exif(source).get(Tag.Orientation)
    image = to_eight_bits(source)
    if at_least and (factor := min(image.size) // at_least) > 1:
        image = image.reduce(factor)
    image = to_srgb(image, _profile(source))
    if orientation in _TO_UPRIGHT:
        image = image.transpose(_TO_UPRIGHT[orientation])
        size = (size[1], size[0]) if orientation >= 5 else size
    # A plain image, tied to no file and with no EXIF to leak into an export.
    image = image.copy() if image is source else image
    image.info = {}
    return image, size


def _profile(image: Image.Image) -> bytes | None:
    """The embedded colour profile, or the one that the file only names, as cameras do."""
    if profile := image.info.get("icc_profile"):
        return profile
    if profile := _NCLX_PROFILES.get(image.info.get("nclx_profile", {}).get("color_primaries")):
        return profile
    # A PNG's 1/2.2 stands for sRGB.
    gamma = image.info.get("gamma", 0)
    if "srgb" not in image.info and 0.2 < gamma < 2 and abs(gamma - 1 / 2.2) > 0.01:
        return gamma_profile(1 / gamma)
    with suppress(*_DAMAGED):
        if _exif(image).get_ifd(IFD.Interop)[Interop.InteropIndex] == _DCF_ADOBE_RGB:
            return ADOBE_RGB
    return None


def _bmp_profile(file: BinaryIO, head: bytes, length: int) -> bytes:
    """Pillow passes over the profile that a version 5 header embeds."""
    if head[14:18] != struct.pack("<I", 124) or head[70:74] != b"DEBM":
        return b""
    file.seek(126)
    start, size = struct.unpack("<II", file.read(8))
    file.seek(14 + start)
    return file.read(min(size, length))


def _exif(image: Image.Image) -> Image.Exif:
    with suppress(*_DAMAGED):
        return image.getexif()
    return Image.Exif()


def _text_tags(image: Image.Image) -> dict[int, str]:
    tags: dict[int, object] = {}
    with suppress(*_DAMAGED):
        tags.update(_exif(image))
        tags.update(_exif(image).get_ifd(IFD.Exif))
    return {tag: text.strip("\0 ") for tag, text in tags.items() if isinstance(text, str)}


def _taken(tags: dict[int, str]) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(tags.get(Tag.DateTimeOriginal, "")[:10].replace(":", "-"))
    return None
