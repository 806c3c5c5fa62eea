"""Running models on the open scan, and choosing and fetching their weights."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from boxwright.gui import dialogs
from boxwright.gui.panels.chooser import ModelChooser
from boxwright.gui.panels.weights import ask_for_download, ask_for_settings
from boxwright.gui.runner import Runner
from boxwright.gui.session import OpenScan, Session
from boxwright_core.annotation.document import Annotation, as_boxes
from boxwright_core.boxes import Boxes
from boxwright_core.engine import tasks
from boxwright_core.errors import BoxwrightError, Unsettled
from boxwright_core.frame.assumptions import why_empty
from boxwright_core.models.cards import locate_weights
from boxwright_core.models.table import Model, find_model
from boxwright_core.pictures.camera import Camera
from boxwright_core.words import counted


class Modelling(QObject):
    said = Signal(str)
    told = Signal(str)
    progressed = Signal(str)
    suggested = Signal(str, object)
    """A sentence, and the function that takes the suggestion."""
    detected = Signal(object)
    device_known = Signal(str)

    def __init__(self, session: Session, runner: Runner, camera: Camera, window: QWidget) -> None:
        super().__init__(window)
        self.runner, self.chooser = runner, ModelChooser()
        self._session, self._camera, self._window = session, camera, window
        self._loaded: tasks.Loaded | None = None
        self._assistants: dict[str, tasks.Choice] = {}
        self.runner.loaded.connect(self._note_detector)
        self.chooser.changed.connect(self.prepare)
        session.scan_changed.connect(self._suit_scan)

    @property
    def has_settings(self) -> bool:
        return bool(self.chooser.model.settings) and not self.runner.warming.is_busy

    def prepare(self) -> None:
        self.runner.prepare(self.chooser.choice)

    def cancel(self) -> None:
        self.runner.cancel()
        self.said.emit("Cancelled")

    def detect(self) -> None:
        if (scan := self._session.scan) is not None:
            near = self._session.point_in_file(self._camera.target)
            self.said.emit("Detecting…")
            self.runner.start(
                partial(tasks.detect, tasks.Request(self.chooser.choice, scan.source, near)),
                partial(self._show_detection, scan),
                lambda stage: self.progressed.emit(f"Detecting: {stage} done"),
            )

    def assist(self, model: Model) -> None:
        """On the selected box, or on the whole scan."""
        scan, entry = self._session.scan, None if model.task == "scene" else self._session.selected
        if scan is not None:
            choice = self._assistants.get(model.id) or tasks.Choice(
                locate_weights(model.default_weights)
            )
            self.said.emit(f"Running {model.title}…")
            box = None if entry is None else as_boxes([entry])
            task = partial(tasks.assist, choice, scan.source, box)
            self.runner.start(task, partial(self._show_assistance, scan, entry))

    def ask_and_choose_weights(self) -> None:
        if path := dialogs.ask_for_weights(self._window):
            self.try_weights(tasks.Choice(path))

    def ask_and_change_settings(self) -> None:
        if self._loaded and (settings := ask_for_settings(self._window, self._loaded)):
            before = self.chooser.choice
            choice = replace(before, settings=tuple((dict(before.settings) | settings).items()))
            self.try_weights(choice, then_detect=self._session.explorer.has_detections)

    def ask_and_download(self) -> None:
        if entry := ask_for_download(self._window):
            self.runner.start(
                partial(tasks.install, entry),
                lambda path: self.try_weights(tasks.Choice(path)),
                lambda share: self.said.emit(f"Downloading {entry.name}: {share:.0%}"),
            )

    def try_weights(self, choice: tasks.Choice, *, then_detect: bool = False) -> None:
        """They are chosen once they have loaded, since only that tells which model they are for."""
        self.said.emit(f"Loading {choice.weights.name}…")
        self.runner.start(
            partial(tasks.warm_up, choice),
            partial(self._adopt, then_detect),
            on_failure=partial(self._settle, choice, then_detect),
        )

    def _settle(self, choice: tasks.Choice, then_detect: bool, error: BoxwrightError) -> None:
        if isinstance(error, Unsettled) and (
            answer := dialogs.ask_to_settle(self._window, error, error.choices)
        ):
            settled = replace(choice, settings=(*choice.settings, (error.setting, answer)))
            self.try_weights(settled, then_detect=then_detect)
        else:
            self.told.emit(str(error))

    def _adopt(self, then_detect: bool, loaded: tasks.Loaded) -> None:
        model = find_model(loaded.card.model)
        if model.task == "detect":
            self.chooser.choose(model, loaded.choice)
        else:
            self._assistants[model.id] = loaded.choice
        self.said.emit(f"{model.title} now uses {loaded.choice.weights.stem}")
        if then_detect:
            self.detect()

    def _suit_scan(self) -> None:
        assert self._session.scan is not None
        self.chooser.suit(self._session.scan.scene.frame.place)

    def _note_detector(self, loaded: tasks.Loaded) -> None:
        self._loaded, self._session.model_classes = loaded, loaded.card.classes
        self.device_known.emit(loaded.device)
        if not self._session.is_dragging:
            self._session.announce()

    def _show_detection(self, scan: OpenScan, traced: tasks.Traced) -> None:
        if scan is not self._session.scan:
            self.said.emit("")
            return
        self.detected.emit(traced)
        count = int((traced.trace.boxes.scores >= traced.card.suppression.min_score).sum())
        seconds = sum(stage.seconds for stage in traced.trace.stages)
        self.said.emit(f"Found {counted(count, 'object')} in {seconds * 1000:.0f} ms")
        if not count:
            self.told.emit(why_empty(scan.scene, traced.card.classes))

    def _show_assistance(
        self, scan: OpenScan, entry: Annotation | None, traced: tasks.Traced
    ) -> None:
        self.said.emit("")
        if scan is not self._session.scan:
            return
        *earlier, last = traced.trace.stages
        self._session.explorer.take(traced.trace, scan.scene)
        if entry is None or not isinstance(last.items, Boxes):
            self._session.explorer.show(last.key)
            return
        box = last.items
        self._session.explorer.show(earlier[-1].key)
        is_turned = box.yaws[0] != entry.yaw or tuple(box.tilts[0]) != entry.tilt
        turns = ", turned to face front" if is_turned else ""
        title = find_model(traced.card.model).title
        sentence = f"{title} suggests {box.labels[0]} ({box.scores[0]:.0%}){turns}"
        self.suggested.emit(sentence, partial(self._take, scan, entry, box))

    def _take(self, scan: OpenScan, entry: Annotation, box: Boxes) -> None:
        document = self._session.document
        if scan is self._session.scan and self._session.is_as_it_was(entry):
            reshaped = document.reshaping([entry.id], box)
            self._session.commit(reshaped.editing(entry.id, label=box.labels[0]))
        else:
            self.told.emit(
                "the box has been changed or locked since that suggestion, so it is left as it is"
            )
