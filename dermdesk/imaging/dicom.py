"""The picture and the patient in a photographic DICOM file."""

import io
import zlib
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import BinaryIO

import numpy as np
import pydicom
from PIL import Image
from pydicom import uid
from pydicom.encaps import get_frame
from pydicom.errors import BytesLengthException, InvalidDicomError
from pydicom.filereader import read_dataset, read_preamble
from pydicom.pixels import apply_color_lut, pixel_array

from dermdesk.errors import InputError
from dermdesk.imaging.photo_limits import MAX_FILE_BYTES, check_pixels

_PHOTOGRAPHS = (
    uid.DermoscopicPhotographyImageStorage,
    uid.VLPhotographicImageStorage,
    # What gateways that wrap a camera's JPEG make of it.
    uid.SecondaryCaptureImageStorage,
)
_CAMERA = "Manufacturer", "ManufacturerModelName", "DeviceSerialNumber"
_MALFORMED = (
    InvalidDicomError, BytesLengthException, AttributeError, LookupError, StopIteration,
    ArithmeticError, zlib.error,
)  # fmt: skip
# A deflated file is inflated whole before its header can be read.
_MAX_INFLATED = MAX_FILE_BYTES * 2 // 5


@dataclass(frozen=True, eq=False)
class DicomPhoto:
    # With its colour profile under `info["icc_profile"]`, as Pillow has it.
    image: Image.Image
    taken: date | None
    camera: str
    patient_id: str | None
    patient_name: str | None


def read_dicom(file: BinaryIO, name: str) -> DicomPhoto:
    try:
        _check_inflation(file, name)
        # Large values stay in the file until the header has passed its checks.
        dataset = pydicom.dcmread(file, defer_size="1 MB")
        _check_header(dataset, name)
        image = _picture(dataset, name)
        image.info = {"icc_profile": dataset.get("ICCProfile") or image.info.get("icc_profile")}
        patient_id = str(dataset.get("PatientID") or "").strip()
        camera = " ".join(str(dataset.get(word)) for word in _CAMERA if dataset.get(word))
        return DicomPhoto(
            image, _taken(dataset), camera, patient_id or None, _patient_name(dataset)
        )
    except _MALFORMED as error:
        raise ValueError("malformed DICOM") from error


def _check_inflation(file: BinaryIO, name: str) -> None:
    read_preamble(file, False)
    meta = read_dataset(file, False, True, stop_when=lambda tag, *_: tag.group != 2)
    if meta.get("TransferSyntaxUID") == uid.DeflatedExplicitVRLittleEndian:
        inflater, size = zlib.decompressobj(-zlib.MAX_WBITS), 0
        while not inflater.eof and (chunk := file.read(16_384)):
            size += len(inflater.decompress(chunk))
            if size > _MAX_INFLATED:
                limit = _MAX_INFLATED // 1_000_000
                raise InputError(f"{name} expands beyond the limit of {limit} MB.")
    file.seek(0)


def _check_header(dataset: pydicom.Dataset, name: str) -> None:
    kind = uid.UID(dataset.get("SOPClassUID") or dataset.file_meta.MediaStorageSOPClassUID)
    if kind not in _PHOTOGRAPHS:
        raise InputError(f"{name} is a DICOM file, but not a photograph ({kind.name}).")
    if int(dataset.get("NumberOfFrames") or 1) > 1:
        raise InputError(f"{name} holds several frames. Export the one to analyse as a photo.")
    check_pixels((dataset.Columns, dataset.Rows), name)


def _picture(dataset: pydicom.Dataset, name: str) -> Image.Image:
    syntax = dataset.file_meta.TransferSyntaxUID
    colours = dataset.PhotometricInterpretation
    if syntax == uid.JPEGBaseline8Bit or syntax in uid.JPEG2000TransferSyntaxes:
        # The stream states a size of its own, and that is the one a decoder believes.
        stream = io.BytesIO(get_frame(dataset.PixelData, 0, number_of_frames=1))
        image = Image.open(stream, formats=["JPEG", "JPEG2000"])
        check_pixels(image.size, name)
        if image.format == "JPEG" and (colours != "RGB" or "jfif" in image.info):
            # Left undecoded, it can be decoded at a fraction of its size.
            return image
    elif syntax.is_compressed and syntax != uid.RLELossless:
        raise InputError(
            f"{name} is compressed in a way that DermDesk cannot read ({syntax.name}). "
            "Export it uncompressed, or as baseline JPEG or JPEG 2000."
        )
    pixels, bits = pixel_array(dataset, index=0), dataset.BitsStored
    if colours == "PALETTE COLOR":
        pixels = apply_color_lut(pixels, dataset)
        bits = 8 * pixels.itemsize
    return Image.fromarray((pixels >> max(0, bits - 8)).astype(np.uint8, copy=False))


def _patient_name(dataset: pydicom.Dataset) -> str | None:
    """Given names first, in the first of the name's spellings that is filled in."""
    spellings = str(dataset.get("PatientName") or "").split("=")
    family, *others = next((s for s in spellings if s.strip("^ ")), "").split("^")
    return " ".join(" ".join([*others[:2], family]).split()) or None


def _taken(dataset: pydicom.Dataset) -> date | None:
    for keyword in "AcquisitionDateTime", "AcquisitionDate", "ContentDate", "StudyDate":
        with suppress(ValueError):
            return date.fromisoformat(str(dataset.get(keyword))[:8])
    return None
