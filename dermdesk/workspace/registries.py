"""Imported registries, kept encrypted with the records."""

import datetime as dt
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dermdesk.errors import InputError
from dermdesk.workspace.store import Connection, Store, moment, now, update

if TYPE_CHECKING:
    from dermdesk.registry.registry import Registry


@dataclass(frozen=True)
class StoredRegistry:
    id: int
    name: str
    saved: dt.datetime


class Registries:
    def __init__(self, store: Store) -> None:
        self._store = store

    def save(self, registry: Registry) -> StoredRegistry:
        """Store a registry, in place of any that has the same name."""
        name, content, saved = registry.name, registry.to_bytes(), now()
        with self._store.changing() as db:
            query = "REPLACE INTO registries (name, saved, content) VALUES (?, ?, ?)"
            registry_id = db.execute(query, (name, saved, content)).lastrowid
            self._store.log(db, "changed", f"registry {registry_id} stored")
        return StoredRegistry(registry_id, name, moment(saved))

    def all(self) -> list[StoredRegistry]:
        """The one saved last comes first."""
        with self._store.connection() as db:
            rows = db.execute("SELECT id, name, saved FROM registries ORDER BY id DESC").fetchall()
        return [StoredRegistry(row["id"], row["name"], moment(row["saved"])) for row in rows]

    def load(self, registry_id: int) -> Registry:
        with self._store.connection() as db:
            query = "SELECT content FROM registries WHERE id = ?"
            row = db.execute(query, (registry_id,)).fetchone()
        if row is None:
            raise InputError("This registry has been removed from the workspace.")
        if not self._store.read_only:
            with self._store.changing() as db:
                self._store.log(db, "viewed", f"registry {registry_id}")
        return _registry(row["content"])

    def erase(self, registry_id: int) -> None:
        with self._store.changing() as db:
            db.execute("DELETE FROM registries WHERE id = ?", (registry_id,))
            self._store.log(db, "erased", f"registry {registry_id}")
        self._store.finish_erasures()


def erase_from_registries(db: Connection, code: str) -> None:
    for row in db.execute("SELECT id, content FROM registries").fetchall():
        registry = _registry(row["content"])
        kept = registry.frame["id"].str.casefold() != code.casefold()
        if not kept.all():
            update(db, "registries", row["id"], content=registry.where(kept.to_numpy()).to_bytes())


def _registry(content: bytes) -> Registry:
    # Importing pandas would hold up the patient list.
    from dermdesk.registry.registry import Registry

    return Registry.from_bytes(content)
