"""A model bundle: a folder of ONNX graphs and arrays, with the manifest that vouches for them."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from dermdesk.errors import InputError
from dermdesk.inference.manifest import FORMAT, Manifest, content_digest

MANIFEST = "manifest.json"
HEADS = "heads.onnx"
READOUT = "readout.npz"
ENCODER = "encoder.onnx"
# Optional: the same encoder in int8 for the CPU, and an encoder of its own for the clinical photo.
QUANTISED_ENCODER = "encoder.int8.onnx"
CLINICAL_ENCODER = "clinical-encoder.onnx"
# Optional: the weights that the float and the int8 graph both name as their external data.
ENCODER_WEIGHTS = "encoder.weights"
_REQUIRED = {HEADS, READOUT, ENCODER}
BUNDLE_FILES = frozenset({*_REQUIRED, QUANTISED_ENCODER, CLINICAL_ENCODER, ENCODER_WEIGHTS})


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def open_bundle(folder: Path) -> Bundle:
    """Refuses a format that this version does not know, and any file that has changed."""
    damaged = f"The model in {folder} is damaged or has been changed:"
    try:
        content = json.loads((folder / MANIFEST).read_bytes())
        if content["format"] not in range(1, FORMAT + 1):
            raise InputError(
                f"The model in {folder} has format {content['format']}, and this version of "
                f"DermDesk reads formats up to {FORMAT}. Update DermDesk to use it."
            )
        if content["sha256"] != content_digest(content):
            raise InputError(f"{damaged} {MANIFEST} does not match its checksum.")
        manifest = Manifest.from_content(content)
    except OSError as error:
        raise InputError(f"There is no model in {folder}: {MANIFEST} cannot be read.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{damaged} {MANIFEST} is not a DermDesk manifest.") from error
    if not _REQUIRED <= manifest.files.keys() <= BUNDLE_FILES:
        raise InputError(f"{damaged} {MANIFEST} lists the wrong files.")
    for name, digest in manifest.files.items():
        if not (folder / name).is_file():
            raise InputError(f"{damaged} {name} is missing.")
        if file_digest(folder / name) != digest:
            raise InputError(f"{damaged} {name} does not match its checksum.")
    return Bundle(folder, manifest)
