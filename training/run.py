"""A run's folder: its resolved recipe, data checksums, curves and checkpoints."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from dermdesk.datasets.case import Case
from dermdesk.errors import InputError
from dermdesk.inference.bundle import MANIFEST
from training.recipe import Recipe

# The settings that name another run, and all that may name a file or folder.
_RUNS = ("teacher", "partner", "start_from")
_PLACES = (*_RUNS, "encoder", "encoder_file", "bundle", "label_embedding")


def data_checksums(cases: list[Case]) -> dict[str, dict[str, Any]]:
    """For each set, the size and SHA-256 of the photos and labels that a run may learn from."""
    records = {}
    for source in dict.fromkeys(case.source for case in cases):
        digest, own = hashlib.sha256(), [case for case in cases if case.source == source]
        for case in own:
            if case.split != "test":
                digest.update(repr((case.id, case.split, case.diagnosis, case.labels)).encode())
                for path in filter(None, (case.dermoscopic, case.clinical, case.mask)):
                    digest.update(path.read_bytes())
        splits = [case.split for case in own]
        counts = {split: splits.count(split) for split in ("train", "validation", "test")}
        records[source] = counts | {"sha256": digest.hexdigest()}
    return records


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder, self.bundle, self.report = folder, folder / "bundle", folder / "report"

    @property
    def has_bundle(self) -> bool:
        """Whether `bundle` was made from the weights as they are now."""
        if not (manifest := self.bundle / MANIFEST).exists():
            return False
        weights = (member.folder / "best.pt" for member in self.members)
        return all(p.stat().st_mtime <= manifest.stat().st_mtime for p in weights if p.exists())

    @property
    def members(self) -> list[Run]:
        """The runs whose networks its bundle averages, with itself last."""
        partner = self.recipe.partner
        return [*(Run(Path(partner)).members if partner else ()), self]

    @property
    def recipe(self) -> Recipe:
        return Recipe(**self.read("recipe"))

    def begin(self, recipe: Recipe, data: Path, checksums: dict[str, Any]) -> None:
        """Start the run, or check that it is the same one as the folder holds."""
        begun = any((self.folder / name).exists() for name in ("last.pt", "bundle"))
        if begun and (self.recipe != recipe or self.read("data")["sets"] != checksums):
            raise InputError(
                f"{self.folder} holds a run with another recipe or other data. "
                "Repeat its command to resume it, or choose a new --out."
            )
        self.folder.mkdir(parents=True, exist_ok=True)
        self.write("recipe", asdict(recipe))
        self.write("data", {"folder": str(data.resolve()), "sets": checksums})

    def lineage(self) -> list[dict[str, Any]]:
        """The recipe and data of each run that led to this one, with no folder of this computer.

        A stage is `included` unless it only led to a teacher.
        """
        recipe, stages = self.read("recipe"), []
        for role in filter(recipe.get, _RUNS):
            for stage in Run(Path(recipe[role])).lineage():
                stages.append(stage | {"included": stage["included"] and role != "teacher"})
        recipe |= {
            k: Path(recipe[k]).name for k in _PLACES if recipe.get(k) and Path(recipe[k]).exists()
        }
        return [*stages, {"recipe": recipe, "sets": self.read("data")["sets"], "included": True}]

    def read(self, name: str) -> Any:
        return json.loads(self._existing(f"{name}.json").read_text(encoding="utf-8"))

    def write(self, name: str, content: Any) -> None:
        partial = self.folder / f"{name}.partial"
        partial.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")
        partial.replace(self.folder / f"{name}.json")

    def load(self, name: str) -> dict[str, Any]:
        return torch.load(self._existing(f"{name}.pt"), map_location="cpu", weights_only=True)

    def save(self, name: str, state: dict[str, Any]) -> None:
        partial = self.folder / f"{name}.partial"
        torch.save(state, partial)
        partial.replace(self.folder / f"{name}.pt")

    def _existing(self, name: str) -> Path:
        if not (self.folder / name).is_file():
            raise InputError(f"{self.folder} is not a finished training run: it has no {name}.")
        return self.folder / name
