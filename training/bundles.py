"""Write a bundle's readout and manifest, and put a finished bundle in its place."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from dermdesk.datasets.catalog import SOURCES
from dermdesk.errors import InputError
from dermdesk.inference.bundle import BUNDLE_FILES, MANIFEST, READOUT, file_digest
from dermdesk.inference.manifest import Manifest
from dermdesk.inference.readout import Readout
from dermdesk.outputs import write_output

_TERMS = "Research use only. Not a medical device."


def bundle_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.name in BUNDLE_FILES)


@contextmanager
def staged_bundle(out: Path) -> Iterator[Path]:
    """A folder to build in. It replaces the bundle in `out` only if all goes well."""
    if out.exists() and any(out.iterdir()) and not (out / MANIFEST).exists():
        raise InputError(f"{out} holds other files than a model. Choose an empty folder.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=f".{out.name}-") as name:
        yield (stage := Path(name))
        out.mkdir(exist_ok=True)
        for path in bundle_files(out):
            path.unlink()
        for path in (*bundle_files(stage), stage / MANIFEST):
            path.replace(out / path.name)


def copy_bundle(source: Path, target: Path) -> None:
    for path in (*bundle_files(source), source / MANIFEST):
        shutil.copyfile(path, target / path.name)


def write_manifest(manifest: Manifest, folder: Path) -> None:
    write_output(folder / MANIFEST, manifest.to_json().encode())


def seal(manifest: Manifest, readout: Readout, folder: Path) -> None:
    """Write the readout beside the graphs, and a manifest that vouches for them all."""
    readout.save(folder / READOUT)
    files = {path.name: file_digest(path) for path in bundle_files(folder)}
    restricted = any(name in SOURCES and name != "clinic" for name in manifest.data)
    terms = (
        f"{_TERMS} Its training data allow non-commercial research only." if restricted else _TERMS
    )
    # With the time, two models of one day differ in the window and on paper.
    version = f"{datetime.now():%Y.%m.%d.%H%M}"
    write_manifest(replace(manifest, files=files, terms=terms, version=version), folder)


def credited(sets: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """A run's record of its data, with each set's title, credit and terms."""
    return {
        name: {"title": source.title, "credit": source.credit, "terms": source.terms} | record
        for name, record in sets.items()
        if (source := SOURCES.get(name))
    }
