"""Readers for Derm7pt, HAM10000, MILK10k and the ISIC attribute set."""

import csv
from collections.abc import Iterator
from pathlib import Path

from dermdesk.datasets.case import Case, Split, split_of
from dermdesk.errors import InputError
from dermdesk.inference.diagnoses import MALIGNANT

ISIC_ATTRIBUTES = ("pigment_network", "negative_network", "streaks", "milia_like_cyst", "globules")
# The benign form of a criterion is a label of its own, named with this prefix.
TYPICAL = "typical_"

# Criterion: the values that score, and the values of its benign form.
_DERM7PT_VALUES = {
    "pigment_network": ({"atypical"}, {"typical"}),
    "blue_whitish_veil": ({"present"}, None),
    "vascular_structures": (
        {"dotted", "linear irregular"},
        {"arborizing", "comma", "hairpin", "within regression", "wreath"},
    ),
    "streaks": ({"irregular"}, {"regular"}),
    "pigmentation": (
        {"diffuse irregular", "localized irregular"},
        {"diffuse regular", "localized regular"},
    ),
    "dots_and_globules": ({"irregular"}, {"regular"}),
    "regression_structures": ({"blue areas", "white areas", "combinations"}, None),
}
_DERM7PT_DIAGNOSES = {
    "basal cell carcinoma": "bcc",
    "dermatofibroma": "df",
    "lentigo": "bkl",
    "seborrheic keratosis": "bkl",
    "vascular lesion": "vasc",
}
_MILK10K_DIAGNOSES = {
    "AKIEC": "akiec", "BCC": "bcc", "BEN_OTH": "other", "BKL": "bkl", "DF": "df", "INF": "other",
    "MAL_OTH": "other", "MEL": "mel", "NV": "nv", "SCCKA": "scc", "VASC": "vasc",
}  # fmt: skip
# Model-labelled: MONET's scores, which serve as weak targets only.
_MILK10K_WEAK = {
    "weak_ulceration": "MONET_ulceration_crust",
    "weak_vessels": "MONET_vasculature_vessels",
    "weak_erythema": "MONET_erythema",
    "weak_pigment": "MONET_pigmented",
}
_REGIONS = {
    "head and neck": ("head", "scalp", "ear", "face", "neck"),
    "trunk": ("trunk", "back", "chest", "abdomen", "buttocks"),
    "limbs": ("upper", "lower"),
    "hands and feet": ("acral", "hand", "foot"),
}


def read_derm7pt(folder: Path) -> Iterator[Case]:
    files: dict[Split, str] = {"train": "train", "validation": "valid", "test": "test"}
    splits = {
        int(row["indexes"]): split
        for split, name in files.items()
        for row in _rows(folder, f"meta/{name}_indexes.csv")
    }
    # The table and the files disagree about upper and lower case.
    images = folder / "images"
    photos = {path.relative_to(images).as_posix().lower(): path for path in images.glob("*/*")}
    for index, row in enumerate(_rows(folder, "meta/meta.csv")):
        labels = {}
        for key, (scoring, typical) in _DERM7PT_VALUES.items():
            labels[key] = float(row[key] in scoring)
            if typical:
                labels[TYPICAL + key] = float(row[key] in typical)
        diagnosis = _derm7pt_diagnosis(row["diagnosis"])
        dermoscopic, clinical = (_photo(photos, row[k].lower(), folder) for k in ("derm", "clinic"))
        yield Case(
            "derm7pt",
            row["case_num"],
            splits[index],
            dermoscopic,
            clinical if clinical != dermoscopic else None,
            diagnosis,
            diagnosis in MALIGNANT,
            labels,
            traits=_traits("", row["sex"], row["location"]),
        )


def read_ham10000(folder: Path) -> Iterator[Case]:
    photos, masks = _by_stem(folder, "*.jpg"), _by_stem(folder, "*_segmentation.png")
    for row in _rows(folder, "HAM10000_metadata*"):
        yield Case(
            "ham10000",
            row["image_id"],
            split_of(row["lesion_id"]),
            _photo(photos, row["image_id"], folder),
            diagnosis=row["dx"],
            malignant=row["dx"] in MALIGNANT,
            mask=masks.get(row["image_id"] + "_segmentation"),
            group=row["lesion_id"],
            aspect=600 / 450,
            traits=_traits(row["age"], row["sex"], row["localization"]),
        )


def read_milk10k(folder: Path) -> Iterator[Case]:
    photos = _by_stem(folder, "*.jpg")
    images = {
        (row["lesion_id"], row["image_type"] == "dermoscopic"): row
        for row in _rows(folder, "MILK10k_Training_Metadata.csv")
    }
    for truth in _rows(folder, "MILK10k_Training_GroundTruth.csv"):
        lesion = truth["lesion_id"]
        row = images[lesion, True]
        name = max(_MILK10K_DIAGNOSES, key=lambda column: float(truth[column]))
        diagnosis = _MILK10K_DIAGNOSES[name]
        yield Case(
            "milk10k",
            lesion,
            split_of(lesion),
            _photo(photos, row["isic_id"], folder),
            _photo(photos, images[lesion, False]["isic_id"], folder),
            diagnosis,
            diagnosis in MALIGNANT or name == "MAL_OTH",
            {label: float(row[column]) for label, column in _MILK10K_WEAK.items()},
            traits=_traits(row["age_approx"], row["sex"], row["site"], row["skin_tone_class"]),
        )


def read_isic_attributes(folder: Path) -> Iterator[Case]:
    """The labelled images that the folder holds: the table may list more."""
    photos = _by_stem(folder, "*.jpg")
    for row in _rows(folder, "attributes.csv"):
        if row["ID"] in photos:
            labels = {f"isic_{name}": float(row[name]) for name in ISIC_ATTRIBUTES}
            yield Case("isic2018", row["ID"], split_of(row["ID"]), photos[row["ID"]], labels=labels)


def _derm7pt_diagnosis(name: str) -> str:
    if name.startswith("melanoma"):
        return "mel"
    return "nv" if name.endswith("nevus") else _DERM7PT_DIAGNOSES.get(name, "other")


def _traits(age: str, sex: str, site: str, skin_tone: str = "") -> dict[str, str]:
    years = float(age) if age else None
    traits = {
        "age": "" if years is None else "under 40" if years < 40 else "40 to 64" if years < 65
        else "65 and over",
        "sex": sex if sex in ("female", "male") else "",
        "site": next((name for name, words in _REGIONS.items() if site.startswith(words)), ""),
        "skin tone": skin_tone,
    }  # fmt: skip
    return {key: value for key, value in traits.items() if value}


def _rows(folder: Path, pattern: str) -> list[dict[str, str]]:
    table = next(folder.glob(pattern), None)
    if table is None:
        raise InputError(f"{folder} has no {pattern}.")
    with table.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def _by_stem(folder: Path, pattern: str) -> dict[str, Path]:
    return {path.stem: path for path in folder.rglob(pattern)}


def _photo(photos: dict[str, Path], name: str, folder: Path) -> Path:
    if name not in photos:
        raise InputError(f"The table in {folder} lists the photo {name}, which is not there.")
    return photos[name]
