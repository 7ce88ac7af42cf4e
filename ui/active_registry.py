"""The registry that is open, for the pages that need it without loading the registry page."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

if TYPE_CHECKING:
    from dermdesk.registry.registry import Registry
    from dermdesk.registry.score import PatientScore


class ActiveRegistry(QObject):
    changed = Signal()
    scored_changed = Signal()

    registry: "Registry | None" = None
    # The patient typed into the registry page.
    scored: "PatientScore | None" = None

    def set_registry(self, registry: "Registry | None") -> None:
        if registry is not self.registry:
            self.registry = registry
            self.changed.emit()

    def set_scored(self, scored: "PatientScore | None") -> None:
        if scored is not self.scored:
            self.scored = scored
            self.scored_changed.emit()
