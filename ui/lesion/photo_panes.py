"""The two photos, with the controls that belong to each."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QStackedLayout

from dermdesk.checklist.criteria import CRITERIA
from dermdesk.imaging.overlay import heat_layer, outline_layer
from dermdesk.inference.prediction import Evidence
from dermdesk.progress import Progress
from ui.photos.incoming import DropTarget
from ui.photos.loaded import LoadedPhoto
from ui.photos.view import PhotoView
from ui.tasks import TaskRunner
from ui.widgets import dialogs
from ui.widgets.controls import Choice, action, icon_button, link
from ui.widgets.layout import column, row
from ui.widgets.notices import EmptyState
from ui.widgets.pictures import to_qimage
from ui.widgets.text import ElidedLabel, Label

_HEAT_MAPS = {"diagnosis": "Diagnosis"} | {each.key: each.name for each in CRITERIA}


class PhotoPane(DropTarget):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.setObjectName("card")
        self.loaded: LoadedPhoto | None = None
        self.view = PhotoView(f"{title} photo")
        self.file_name = ElidedLabel(role="caption")
        self.header = row(Label(title, "heading"), self.file_name, spacing=6, grow=self.file_name)
        self.header.setContentsMargins(6, 0, 0, 0)
        self.content = QStackedLayout()
        self.content.addWidget(self.view)
        self.setLayout(column(self.header, self.content, spacing=4, margin=6, grow=self.content))

    def show_photo(self, loaded: LoadedPhoto | None) -> None:
        if loaded is not self.loaded:
            self.loaded = loaded
            self.view.show_photo(loaded)
            self.file_name.setText(loaded.photo.name if loaded else "")


class DermoscopicPane(PhotoPane):
    def __init__(self) -> None:
        super().__init__("Dermoscopic")
        self._evidence: Evidence | None = None
        self._runner = TaskRunner(self)
        self.heat_map = Choice("Heat map", {})
        self.heat_map.setMinimumWidth(125)
        self.heat_map.setMaximumWidth(190)
        self.heat_map.view().setMinimumWidth(230)
        self.heat_map.setToolTip("Brighter areas weigh more in the model's answer")
        self.heat_map.activated.connect(self._draw_layers)
        self.next_heat_map = action(self, "Next &heat map", self._step_heat_map, "Ctrl+H")
        self.outline = action(self, "Lesion &outline", self._draw_layers, "Ctrl+U", "outline")
        self.outline.setCheckable(True)
        self.fit = action(self, "&Fit the photo", self.view.fit, "Ctrl+0", "fit")
        self.lesion_size = Label(role="strong")
        self.lesion_size.setToolTip("Longest diameter and width of the model's outline")
        for control in (
            self.lesion_size,
            self.heat_map,
            icon_button(self.outline),
            icon_button(self.fit),
        ):
            self.header.addWidget(control)
        self.show_evidence(None)

    def show_evidence(self, evidence: Evidence | None) -> None:
        self._evidence = evidence
        maps = evidence.heat_maps if evidence else {}
        self.heat_map.set_options(
            {None: "No heat map"} | {key: name for key, name in _HEAT_MAPS.items() if key in maps}
        )
        self.heat_map.choose(None)
        self.heat_map.setEnabled(bool(maps))
        self.next_heat_map.setEnabled(bool(maps))
        self.outline.setEnabled(evidence is not None and evidence.lesion_mask is not None)
        self._draw_layers()

    def _step_heat_map(self) -> None:
        self.heat_map.setCurrentIndex((self.heat_map.currentIndex() + 1) % self.heat_map.count())
        self._draw_layers()

    def _draw_layers(self) -> None:
        self._runner.cancel()
        self.view.set_layers(())
        if not self._evidence or not self.loaded:
            return
        heat = self._evidence.heat_maps.get(self.heat_map.key)
        mask = self._evidence.lesion_mask if self.outline.isChecked() else None
        size = self.loaded.photo.image.size

        def draw(_: Progress) -> list[tuple[QImage, float]]:
            layers = [] if heat is None else [heat_layer(heat, size)]
            layers += [] if mask is None else [outline_layer(mask, size)]
            return [(to_qimage(layer), 1.0) for layer in layers]

        self._runner.start(draw, self.view.set_layers)


class ClinicalPane(PhotoPane):
    removed = Signal()

    def __init__(self) -> None:
        super().__init__("Clinical")
        self.choose = action(self, "Open &clinical photo…", self._choose, "Ctrl+Shift+O")
        self.remove = action(self, "Remove clinical photo", self.removed.emit, icon_name="close")
        self.header.addWidget(icon_button(self.remove))
        opener = link("Open…", self.choose.trigger)
        opener.setAccessibleName("Open a clinical photo")
        self.content.addWidget(EmptyState("photo", "", "Optional: drop a close-up here.", opener))
        self.show_photo(None)

    def show_photo(self, loaded: LoadedPhoto | None) -> None:
        super().show_photo(loaded)
        self.content.setCurrentIndex(0 if loaded else 1)
        self.remove.setEnabled(loaded is not None)

    def _choose(self) -> None:
        if path := dialogs.choose_photo(self, "Open a clinical photo"):
            self.dropped.emit([path])
