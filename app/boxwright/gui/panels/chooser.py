"""The choice of model and weights."""

from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QWidget

from boxwright_core.engine.tasks import Choice
from boxwright_core.models.cards import installed_weights
from boxwright_core.models.table import MODELS


class ModelChooser(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.models, self.weights = QComboBox(), QComboBox()
        self.models.setToolTip("Model")
        self.weights.setToolTip("Weights")
        self.weights.setMinimumContentsLength(14)
        for model in MODELS:
            self.models.addItem(model.title, model.id)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 4, 0)
        row.addWidget(self.models)
        row.addWidget(self.weights)
        self._list_weights()
        self.models.currentIndexChanged.connect(self._list_weights)
        self.weights.currentIndexChanged.connect(self.changed)

    @property
    def choice(self) -> Choice:
        return Choice(self.models.currentData(), Path(self.weights.currentData()))

    def offer(self, path: Path) -> int:
        """Add a weights file to the list, and return its row."""
        if self.weights.findData(str(path)) < 0:
            self.weights.addItem(path.stem, str(path))
        return self.weights.findData(str(path))

    def choose(self, path: Path) -> None:
        self.weights.setCurrentIndex(self.offer(path))

    def _list_weights(self) -> None:
        with QSignalBlocker(self.weights):
            self.weights.clear()
            for weights in installed_weights(self.models.currentData()):
                self.offer(weights.path)
            default = MODELS[self.models.currentIndex()].default_weights
            self.weights.setCurrentText(default)
        self.changed.emit()
