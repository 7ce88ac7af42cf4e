"""The status bar: who is signed in, which model, and the device that it really runs on."""

from PySide6.QtWidgets import QStatusBar

from ui.active_model import ActiveModel
from ui.widgets.text import ElidedLabel, Label

_MESSAGE_MS = 8000


class StatusBar(QStatusBar):
    def __init__(self, model: ActiveModel) -> None:
        super().__init__()
        self.setSizeGripEnabled(False)
        self.setContentsMargins(8, 0, 8, 0)
        self._model = model
        self.signed_in = ElidedLabel(role="muted")
        self.device = ElidedLabel("Loading the model…", "muted")
        self.device.setAccessibleName("Model and device")
        self.addWidget(self.signed_in, 1)
        self.addPermanentWidget(self.device)
        self.addPermanentWidget(Label("·  Research use only", "muted"))
        model.changed.connect(self._show_model)

    def announce(self, message: str) -> None:
        self.showMessage(message, _MESSAGE_MS)

    def _show_model(self) -> None:
        analyzer = self._model.loaded
        if analyzer is None:
            self.device.setText(f"No model: {self._model.problem}")
            return
        model = analyzer.model
        name = f"{'TRIAL model' if model.trial else 'Model'} {model.name} {model.version}"
        device = "GPU (CUDA)" if analyzer.device == "cuda" else "CPU"
        why = f": {analyzer.device_note.rstrip('.')}" if analyzer.device_note else ""
        self.device.setText(f"{name}  ·  {device}{why}")
