import contextlib
from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image
from pydicom import uid

from dermdesk.errors import InputError
from dermdesk.imaging import dicom as dicom_reading
from dermdesk.imaging import photo as photo_reading
from dermdesk.imaging.colour import ADOBE_RGB, BT_2020, DISPLAY_P3
from dermdesk.imaging.photo import decode_photo, read_photo, read_photo_bytes
from dermdesk.imaging.photo_limits import MAX_FILE_BYTES
from tests.imaging.photo_forms import FORMS, converted, dicom, difference, picture, png, saved

PICTURE = picture()
FILES = {form: save(PICTURE) for form, save in FORMS.items()}

# How a camera stores an upright scene under each EXIF orientation.
STORED = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.swapaxes(0, 1),
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).swapaxes(0, 1),
    8: lambda a: np.rot90(a, -1),
}


@pytest.mark.parametrize("form", FILES)
def test_every_form_gives_the_same_picture(form):
    photo = decode_photo(FILES[form], "photo")
    assert (photo.image.mode, photo.full_size, photo.image.info) == ("RGB", PICTURE.size, {})
    assert difference(photo.image, PICTURE) < 1.6
    assert difference(decode_photo(FILES[form], "photo", 16).image, PICTURE.reduce(4)) < 3


@pytest.mark.parametrize(
    ("profile", "red"),
    [(DISPLAY_P3, (234, 51, 35)), (ADOBE_RGB, (219, 0, 0)), (BT_2020, (208, 74, 34))],
    ids=["P3", "Adobe", "BT.2020"],
)
def test_the_wide_colour_spaces_are_the_published_ones(profile, red):
    assert converted(Image.new("RGB", (1, 1), "red"), profile).getpixel((0, 0)) == pytest.approx(
        red, abs=3
    )
    assert difference(converted(PICTURE, profile), PICTURE) > 4


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "HEIF", "compressed TIFF"])
@pytest.mark.parametrize("orientation", STORED)
def test_every_orientation_comes_out_upright(kind, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    stored = Image.fromarray(STORED[orientation](np.asarray(PICTURE)))
    options = {"compression": "tiff_lzw"} if " " in kind else {}
    data = saved(stored, kind.split()[-1], exif=exif.tobytes(), **options)
    for at_least, expected in (None, PICTURE), (32, PICTURE.reduce(2)):
        photo = decode_photo(data, "photo", at_least)
        assert photo.full_size == PICTURE.size
        assert difference(photo.image, expected) < 3
        assert not photo.image.getexif()


@given(
    st.integers(1, 300), st.integers(1, 300), st.integers(1, 120), st.sampled_from(["JPEG", "PNG"])
)
def test_a_photo_never_shrinks_below_the_side_asked_for(width, height, side, kind):
    photo = decode_photo(saved(picture(width, height), kind), "photo", side)
    assert photo.full_size == (width, height)
    assert min(side, width, height) <= min(photo.image.size) <= 2 * side


def test_sixteen_bit_grey_is_not_clipped_to_white():
    ramp = np.tile(np.linspace(0, 65535, 256).astype(np.uint16), (4, 1))
    photo = decode_photo(saved(Image.fromarray(ramp), "PNG"), "photo")
    assert photo.image.getpixel((128, 0)) == pytest.approx((128, 128, 128), abs=1)


def test_what_is_transparent_is_black():
    cut_out = PICTURE.convert("RGBA")
    cut_out.putpixel((0, 0), (255, 255, 255, 0))
    assert decode_photo(saved(cut_out, "PNG"), "photo").image.getpixel((0, 0)) == (0, 0, 0)


@pytest.mark.parametrize(
    ("stamp", "taken"), [("2024:02:29 10:00:00", date(2024, 2, 29)), ("0000:00:00 00:00:00", None)]
)
def test_the_camera_and_its_date(stamp, taken):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = stamp
    exif.update({ExifTags.Base.Make: "Acme ", ExifTags.Base.Model: "D1"})
    photo = decode_photo(saved(PICTURE, "JPEG", exif=exif), "photo")
    assert (photo.taken, photo.camera, photo.synthetic) == (taken, "Acme D1", False)


def test_a_dicom_file_names_its_patient():
    data = dicom(PICTURE, PatientID="007", PatientName="Ștefan^Ana^Maria", StudyDate="20230405")
    photo = decode_photo(data, "photo")
    assert (photo.patient_id, photo.patient_name) == ("007", "Ana Maria Ștefan")
    assert photo.taken == date(2023, 4, 5)


def test_the_content_counts_and_not_the_name(tmp_path):
    path = tmp_path / "Леся #1 [50%] 痣 & 'q'.png"
    path.write_bytes(FILES["DICOM"])
    assert read_photo(path).name == path.name


@pytest.mark.parametrize("form", ["DICOM", "deflated DICOM", "TIFF", "HEIC"])
def test_a_large_file_reads_the_same_from_disk_and_from_memory(form, tmp_path, monkeypatch):
    monkeypatch.setattr(photo_reading, "_LARGE_FILE", 0)
    large, path = picture(700, 600), tmp_path / "large"
    path.write_bytes(FORMS[form](large))
    for photo in read_photo(path), decode_photo(read_photo_bytes(path), "large"):
        assert difference(photo.image, large) < 1.6


@pytest.mark.parametrize("form", FILES)
def test_a_cut_off_file_is_refused(form, capfd):
    for share in 0.02, 0.2, 0.4 if "second" in form else 0.8:
        with pytest.raises(InputError, match=r"^cut\b"):
            decode_photo(FILES[form][: int(share * len(FILES[form]))], "cut")
    assert not capfd.readouterr().err


@pytest.mark.parametrize("form", FILES)
@given(data=st.data())
def test_damage_gives_a_picture_or_a_message(form, data):
    damaged = bytearray(FILES[form])
    places = st.integers(0, min(len(damaged), 800) - 1)
    for place, value in data.draw(st.dictionaries(places, st.integers(0, 255), max_size=3)).items():
        damaged[place] = value
    try:
        assert decode_photo(bytes(damaged), "damaged", 16).image.mode == "RGB"
    except InputError as error:
        assert str(error).startswith("damaged ")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"%PDF-1.4 not a photo", "not a photo"),
        (png(20_000, 20_000, 8, 2, bytes(99)), "limit is 120 megapixels"),
        (png(100_000, 1, 8, 2, bytes(99)), "pixels a side"),
        (dicom(PICTURE, Rows=20_000, Columns=20_000), "limit is 120 megapixels"),
        (dicom(PICTURE, SOPClassUID=uid.CTImageStorage), r"not a photograph \(CT Image"),
        (dicom(PICTURE, NumberOfFrames=3), "several frames"),
        (dicom(PICTURE, uid.JPEGLSLossless), "Export it uncompressed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(data, message):
    with pytest.raises(InputError, match=message):
        decode_photo(data, "photo")


def test_a_file_that_expands_enormously_is_refused(monkeypatch):
    monkeypatch.setattr(dicom_reading, "_MAX_INFLATED", 1000)
    with pytest.raises(InputError, match="expands beyond"):
        decode_photo(FILES["deflated DICOM"], "photo")


def test_missing_files_folders_and_huge_files(tmp_path):
    with (tmp_path / "huge.jpg").open("wb") as sparse:
        sparse.truncate(MAX_FILE_BYTES + 1)
    for name, message in ("absent.jpg", "not exist"), ("", "a folder"), ("huge.jpg", "limit"):
        with pytest.raises(InputError, match=message):
            read_photo(tmp_path / name)


def test_damage_anywhere_in_the_exif_gives_a_picture_or_a_message():
    data = FORMS["Adobe RGB JPEG"](Image.new("RGB", (32, 24), (200, 150, 130)))
    for place in range(20, 120):
        with contextlib.suppress(InputError):
            damaged = data[:place] + b"\x01" + data[place + 1 :]
            assert decode_photo(damaged, "damaged").image.mode == "RGB"
