"""Learn from my labels: fine-tuning, watched as it goes."""

import itertools
from datetime import timedelta
from functools import partial
from pathlib import Path

import pyqtgraph
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QHBoxLayout, QProgressBar, QPushButton, QVBoxLayout, QWidget

from boxwright.gui import preferences, theme
from boxwright.gui.panels.banner import sentence
from boxwright.gui.runner import Runner
from boxwright_core.engine import tasks
from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.labels import NATIVE
from boxwright_core.models.cards import SUFFIX, user_weights_folder
from boxwright_core.pictures.colours import CANVAS, ON_CANVAS
from boxwright_core.training import plan


class Curve(pyqtgraph.PlotWidget):  # type: ignore[misc]
    def __init__(self, title: str, color: str, symbol: str | None = None) -> None:
        super().__init__(background=CANVAS, enableMenu=False)
        self.setTitle(title, color=ON_CANVAS)
        self.setLabel("bottom", "step")
        self.getAxis("bottom").enableAutoSIPrefix(False)
        self.showGrid(y=True, alpha=0.2)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.points: list[tuple[int, float]] = []
        pen = pyqtgraph.mkPen(color, width=2 if symbol else 1)
        self._line = self.plot(pen=pen, symbol=symbol, symbolBrush=color, symbolSize=7)

    def show_points(self, points: list[tuple[int, float]]) -> None:
        self.points = points
        self._line.setData([step for step, _ in points], [value for _, value in points])


class LearningDialog(QDialog):
    """It is not modal: labelling can go on, and closing it only hides it."""

    learnt = Signal(Path)
    chosen = Signal(Path)

    def __init__(self, runner: Runner, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Learn from my labels")
        self.resize(780, 420)
        self.recipe_changes: dict[str, float] = {}
        self.is_learning = False
        self._runner = runner
        self._job: plan.Job | None = None
        self.status = theme.plain_label(wrap=True)
        self.loss = Curve("Loss", theme.ACCENT)
        self.score = Curve("mAP@0.25 on held-out scans", theme.WARNING, "o")
        self.score.setYRange(0, 100)
        self._bar = QProgressBar(textVisible=False, maximum=1000)
        self.stop, self.use = QPushButton("Stop"), QPushButton("Use the new weights")
        self.use.setObjectName("primary")

        curves, footer, column = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        curves.addWidget(self.loss)
        curves.addWidget(self.score)
        footer.addWidget(self.status, stretch=1)
        footer.addWidget(self.stop)
        footer.addWidget(self.use)
        column.addLayout(curves, stretch=1)
        column.addWidget(self._bar)
        column.addLayout(footer)
        self.stop.clicked.connect(runner.cancel)
        self.use.clicked.connect(self._use)
        runner.job.busy_changed.connect(self._notice_the_end)

    def start(self, folder: Path, labels: Path | None, choice: tasks.Choice) -> None:
        self.show()
        if self.is_learning:
            return
        self._job = plan.Job(
            folder,
            _unused_path(folder.name),
            self.recipe_changes,
            None,
            choice.weights,
            labels,
            description=f"{choice.weights.stem}, fine-tuned on {folder.name}",
            label_format=NATIVE.id,  # the labels that the window shows
            read=preferences.reader(folder),
            settings=dict(choice.settings),
        )
        for curve in (self.loss, self.score):
            curve.show_points([])
            curve.setXRange(0, 100)
        self.status.setText("Looking for labelled scans…")
        self._bar.setValue(0)
        self.use.hide()
        self.stop.show()
        self.is_learning = True
        self._runner.start(partial(tasks.learn, self._job), self._finish, self._advance, self._fail)

    def _advance(self, progress: plan.Progress) -> None:
        match progress:
            case plan.Reading(done, total):
                self.status.setText(f"Reading scan {done:,} of {total:,}…")
            case plan.Validated(step, score):
                self.score.show_points([*self.score.points, (step, 100 * score)])
            case plan.Stepped(step, fraction, loss, _, seconds_left):
                self.loss.show_points([*self.loss.points, (step, loss)])
                for curve in (self.loss, self.score):
                    curve.setXRange(0, step / fraction)
                self._bar.setValue(int(1000 * fraction))
                self.status.setText(f"Learning: {timedelta(seconds=round(seconds_left))} left")

    def _notice_the_end(self) -> None:
        """A result or a failure, if there is one, arrives just after this."""
        if self._job is not None and self.is_learning and not self._runner.job.is_busy:
            self.is_learning = False
            self.stop.hide()
            self.status.setText("Stopped. No weights were added or changed.")
            self._job.checkpoint.unlink(missing_ok=True)

    def _finish(self, outcome: plan.Outcome) -> None:
        self.status.setText(f"Saved as {outcome.path.stem}. {sentence(outcome.summary)}")
        self.use.show()
        self.show()
        self.learnt.emit(outcome.path)

    def _fail(self, error: BoxwrightError) -> None:
        self.status.setText(sentence(str(error)))
        self.show()

    def _use(self) -> None:
        assert self._job is not None
        self.chosen.emit(self._job.out)
        self.hide()


def _unused_path(name: str) -> Path:
    folder = user_weights_folder()
    taken = {path.stem for path in folder.glob("*")}  # checkpoints of other windows too
    stem = next(stem for n in itertools.count(1) if (stem := f"{name}-{n}") not in taken)
    return folder / f"{stem}{SUFFIX}"
