"""The choice of detector and weights."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QWidget

from boxwright_core.engine.tasks import Choice
from boxwright_core.frame.units import Place
from boxwright_core.models.cards import installed_weights
from boxwright_core.models.table import Model, models_for, usual_model

DETECTORS = models_for("detect")


class ModelChooser(QWidget):
    """Until the user chooses, it follows the scan."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.models, self.weights = QComboBox(), QComboBox()
        self.is_chosen = False
        self._listed: list[Choice] = []
        self._opened: dict[Choice, Model] = {}
        self.models.setToolTip("Detector")
        self.weights.setToolTip("Weights")
        self.weights.setMinimumContentsLength(14)
        self.models.addItems([model.title for model in DETECTORS])
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 4, 0)
        row.addWidget(self.models)
        row.addWidget(self.weights)
        self._list_weights()
        self.models.currentIndexChanged.connect(lambda: self._list_weights())
        self.weights.currentIndexChanged.connect(self.changed)
        for box in (self.models, self.weights):
            box.activated.connect(self._note_choice)

    @property
    def model(self) -> Model:
        return DETECTORS[self.models.currentIndex()]

    @property
    def choice(self) -> Choice:
        return self._listed[self.weights.currentIndex()]

    def suit(self, place: Place) -> None:
        if not self.is_chosen:
            self.show_model(usual_model("detect", place))

    def show_model(self, model: Model) -> None:
        self.models.setCurrentIndex(DETECTORS.index(model))

    def follow(self, other: "ModelChooser") -> None:
        self._opened |= other._opened
        self.choose(other.model, other.choice)

    def choose(self, model: Model, choice: Choice) -> None:
        self._opened[choice] = model
        self._note_choice()
        with QSignalBlocker(self.models):
            self.models.setCurrentIndex(DETECTORS.index(model))
        self._list_weights(choice)

    def list_again(self) -> None:
        self._list_weights(self.choice)

    def _note_choice(self) -> None:
        self.is_chosen = True

    def _list_weights(self, chosen: Choice | None = None) -> None:
        installed = [Choice(weights.path) for weights in installed_weights(self.model.id)]
        opened = [choice for choice, model in self._opened.items() if model is self.model]
        self._listed = list(dict.fromkeys([*installed, *opened]))
        with QSignalBlocker(self.weights):
            self.weights.clear()
            for choice in self._listed:
                settings = (f"{name}={value}" for name, value in choice.settings)
                self.weights.addItem(", ".join([choice.weights.stem, *settings]))
            self.weights.setCurrentText(self.model.default_weights)
            if chosen in self._listed:
                self.weights.setCurrentIndex(self._listed.index(chosen))
        self.changed.emit()
