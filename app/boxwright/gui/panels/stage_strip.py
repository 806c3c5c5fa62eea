"""The stages of the last detection, as a row to step through."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from boxwright.gui.session import Session
from boxwright.gui.theme import plain_label
from boxwright_core.boxes import Boxes
from boxwright_core.trace import Images, Segmentation, Stage, Trace

MOST_IN_A_ROW = 10
HINTS = {
    "select": "Double-click an object to box it. Click a box, and drag it or its dots. "
    "Space: next. A: accept. X: reject. F1: all keys.",
    "click": "Click each object. Esc ends this.",
    "rectangle": "Drag a rectangle round each object. Esc ends this.",
    "corners": "Click a back corner, the front corner on that side, and the other front corner.",
    "ruler": "Click two points. Esc ends this.",
}


class StageStrip(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._hint = HINTS["select"]
        self._trace: Trace | None = None
        self.buttons: dict[Stage | None, QToolButton] = {}
        self.caption = plain_label(HINTS["select"], "muted")
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._row = QGridLayout()
        self._row.setSpacing(0)
        # As high as the buttons, so that the view keeps its size when they come.
        self._placeholder = plain_label("Press Detect to find objects and see each stage.", "muted")
        self._placeholder.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._height = 2 * self.fontMetrics().height() + 14
        self._placeholder.setFixedHeight(self._height)
        self._row.addWidget(self._placeholder, 0, 0, 1, -1)
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 6, 10, 8)
        column.addLayout(self._row)
        column.addWidget(self.caption)
        session.stage_changed.connect(self._refresh)

    def show_hint(self, tool: str) -> None:
        self._hint = HINTS[tool]
        self._refresh()

    def _refresh(self) -> None:
        if self._session.trace is not self._trace:
            self._rebuild(self._session.trace)
        for stage, button in self.buttons.items():
            button.setChecked(stage is self._session.stage)
        self.caption.setText(_caption(self._session.stage) if self._session.stage else self._hint)

    def _rebuild(self, trace: Trace | None) -> None:
        for button in self.buttons.values():
            button.setParent(None)
        self._trace, self.buttons = trace, {}
        self._placeholder.setVisible(trace is None)
        stages = (*trace.stages, None) if trace else ()
        rows = 1 if len(stages) <= MOST_IN_A_ROW else 2
        columns = -(-len(stages) // rows)
        for number, stage in enumerate(stages):
            button = self.buttons[stage] = QToolButton()
            title, below = (
                (stage.title, f"{len(stage.items):,}") if stage else ("Labels", "to edit")
            )
            button.setText(f"{title}\n{below}" if rows == 1 else title)
            button.setObjectName("stage")
            button.setToolTip(f"{title}: {below}")
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            button.setCheckable(True)
            button.setFixedHeight(self._height // rows)
            button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            button.setMinimumWidth(30)
            button.pressed.connect(partial(self._session.show_stage, stage))
            button.released.connect(self._refresh)
            self._row.addWidget(button, *divmod(number, columns))


def _caption(stage: Stage) -> str:
    shown = "score" if isinstance(stage.items, Boxes) else next(iter(stage.values), None)
    shown = None if isinstance(stage.items, Segmentation | Images) else shown
    legend = f" Brightness shows {shown}." if shown else ""
    return f"{stage.caption}{legend}  ({len(stage.items):,} in {stage.seconds * 1000:.1f} ms)"
