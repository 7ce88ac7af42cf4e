"""One synthetic picture, saved in the forms that clinics have."""

import io
import struct
import zlib

import numpy as np
from PIL import ExifTags, Image, ImageCms, PngImagePlugin
from pillow_heif import register_heif_opener
from pydicom import Dataset, FileMetaDataset, uid
from pydicom.encaps import encapsulate

from dermdesk.imaging.colour import ADOBE_RGB, BT_2020, DISPLAY_P3

register_heif_opener()


def picture(width=96, height=64):
    """Skin tones that differ in every corner, so that any flip or turn shows."""
    y, x = np.mgrid[0 : 1 : height * 1j, 0 : 1 : width * 1j]
    bands = 130 + 110 * x, 70 + 90 * y, 60 + 70 * x * y
    return Image.fromarray(np.stack(bands, -1).astype(np.uint8))


def difference(image, other):
    assert image.size == other.size
    return np.abs(np.asarray(image, int) - np.asarray(other, int)).mean()


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def png(width, height, depth, colour_type, rows):
    def chunk(tag, body):
        return struct.pack(">I", len(body)) + tag + body + struct.pack(">I", zlib.crc32(tag + body))

    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0)
    parts = (b"IHDR", header), (b"IDAT", zlib.compress(rows)), (b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*part) for part in parts)


def png_of_16_bits(image):
    rows = (np.asarray(image, np.uint16) * 257).astype(">u2")
    return png(*image.size, 16, 2, b"".join(b"\0" + row.tobytes() for row in rows))


def converted(image, profile):
    """The numbers that stand for the same colours under another profile, with no profile."""
    target = ImageCms.ImageCmsProfile(io.BytesIO(profile))
    numbers = ImageCms.profileToProfile(image, ImageCms.createProfile("sRGB"), target)
    return Image.fromarray(np.asarray(numbers))


def tiff_with_preview(image, whole=True):
    preview, image = image.reduce(3), image.copy()
    image.encoderinfo = {"tiffinfo": {ExifTags.Base.NewSubfileType: 0}}
    marked = {ExifTags.Base.NewSubfileType: 1}
    return saved(preview, "TIFF", tiffinfo=marked, save_all=True, append_images=[image] * whole)


def adobe_rgb_as_cameras_mark_it(image):
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.ColorSpace: 0xFFFF, ExifTags.IFD.Interop: {1: "R03"}}
    return saved(converted(image, ADOBE_RGB), "JPEG", quality=95, exif=exif)


def png_with_gamma(image, gamma):
    light = ((np.asarray(image) / 255 + 0.055) / 1.055) ** 2.4
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"gAMA", round(gamma * 100_000).to_bytes(4))
    return saved(
        Image.fromarray((255 * light**gamma).round().astype(np.uint8)), "PNG", pnginfo=chunks
    )


def bmp_with_profile(image, profile):
    plain = saved(converted(image, profile), "BMP")
    pixels = plain[54:]
    colour = (
        bytes(16) + b"DEBM" + bytes(52) + struct.pack("<3I", 124 + len(pixels), len(profile), 0)
    )
    start = struct.pack("<2s4I", b"BM", 138 + len(pixels) + len(profile), 0, 138, 124)
    return start + plain[18:54] + colour + pixels + profile


def heic(image, **options):
    return saved(image, "HEIF", quality=90, chroma=444, **options)


def dicom(image, syntax=uid.ExplicitVRLittleEndian, bits=8, **elements):
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    dataset.SOPClassUID = uid.DermoscopicPhotographyImageStorage
    dataset.SOPInstanceUID = "2.25.1"
    dataset.SpecificCharacterSet = "ISO_IR 192"
    pixels = np.asarray(image, np.uint8 if bits == 8 else np.uint16) << (bits - 8)
    dataset.set_pixel_data(pixels, "RGB", bits, generate_instance_uid=False)
    if syntax == uid.RLELossless:
        dataset.compress(syntax)
    elif syntax == uid.JPEG2000Lossless:
        dataset.PixelData = encapsulate([saved(image, "JPEG2000", no_jp2=True)])
    elif syntax.is_compressed:
        dataset.PixelData = encapsulate([saved(image, "JPEG", quality=95)])
        dataset.PhotometricInterpretation = "YBR_FULL_422"
    dataset.file_meta.TransferSyntaxUID = syntax
    dataset.update(elements)
    file = io.BytesIO()
    dataset.save_as(file, enforce_file_format=True)
    return file.getvalue()


FORMS = {
    "JPEG": lambda i: saved(i, "JPEG", quality=95),
    "progressive JPEG": lambda i: saved(i, "JPEG", quality=95, progressive=True),
    "JPEG with a second picture": lambda i: saved(
        i, "MPO", quality=95, save_all=True, append_images=[i.rotate(180)]
    ),
    "CMYK JPEG": lambda i: saved(i.convert("CMYK"), "JPEG", quality=95),
    "Display P3 JPEG": lambda i: saved(
        converted(i, DISPLAY_P3), "JPEG", quality=95, icc_profile=DISPLAY_P3
    ),
    "JPEG with a broken profile": lambda i: saved(i, "JPEG", quality=95, icc_profile=b"junk" * 40),
    "JPEG with broken EXIF": lambda i: saved(
        i, "JPEG", quality=95, exif=b"Exif\0\0II*\0\x08\0\0\0\xff\xff" + bytes(9)
    ),
    "PNG": lambda i: saved(i, "PNG"),
    "16-bit PNG": png_of_16_bits,
    "Adobe RGB BMP": lambda i: bmp_with_profile(i, ADOBE_RGB),
    "PNG with alpha": lambda i: saved(i.convert("RGBA"), "PNG"),
    "translucent PNG": lambda i: saved(
        Image.merge("RGBA", [*i.split(), Image.new("L", i.size, 99)]), "PNG"
    ),
    "PNG with unused alpha": lambda i: saved(
        Image.merge("RGBA", [*i.split(), Image.new("L", i.size)]), "PNG"
    ),
    "Display P3 PNG": lambda i: saved(converted(i, DISPLAY_P3), "PNG", icc_profile=DISPLAY_P3),
    "TIFF": lambda i: saved(i, "TIFF", compression="tiff_lzw"),
    "TIFF that opens with a preview": tiff_with_preview,
    "CMYK TIFF": lambda i: saved(i.convert("CMYK"), "TIFF"),
    "Lab TIFF": lambda i: saved(i.convert("LAB"), "TIFF"),
    "BMP": lambda i: saved(i, "BMP"),
    "WebP": lambda i: saved(i, "WEBP", quality=95),
    "Adobe RGB JPEG": adobe_rgb_as_cameras_mark_it,
    "HEIC": heic,
    "Display P3 HEIC": lambda i: heic(converted(i, DISPLAY_P3), icc_profile=DISPLAY_P3),
    "HEIC that only names P3": lambda i: heic(
        converted(i, DISPLAY_P3), color_primaries=12, transfer_characteristics=13
    ),
    "HEIC that only names BT.2020": lambda i: heic(
        converted(i, BT_2020), color_primaries=9, transfer_characteristics=13
    ),
    "PNG with a gamma of 1.8": lambda i: png_with_gamma(i, 1 / 1.8),
    "linear PNG": lambda i: png_with_gamma(i, 1),
    "DICOM": dicom,
    "12-bit DICOM": lambda i: dicom(i, bits=12),
    "deflated DICOM": lambda i: dicom(i, uid.DeflatedExplicitVRLittleEndian),
    "RLE DICOM": lambda i: dicom(i, uid.RLELossless),
    "JPEG DICOM": lambda i: dicom(i, uid.JPEGBaseline8Bit),
    "JPEG 2000 DICOM": lambda i: dicom(i, uid.JPEG2000Lossless),
    "Display P3 DICOM": lambda i: dicom(
        converted(i, DISPLAY_P3), ICCProfile=DISPLAY_P3, SOPClassUID=uid.VLPhotographicImageStorage
    ),
}
