"""The status bar: what is happening, whether the labels are safe, and where models run."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar, QToolButton

from boxwright.gui.session import Session
from boxwright.gui.theme import plain_label
from boxwright_core.words import counted

TICKS = 12
QUIET_MILLISECONDS = 300  # showing the progress of a shorter job would only slow it down


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self.activity, self.device = plain_label(), plain_label(style="muted")
        self.activity.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.saved, self._points = plain_label(style="muted"), plain_label(style="muted")
        self.frame = QToolButton()
        self.frame.setToolTip("How the scan is read. Click to change it.")
        self.frame.setText("no scan")
        self.frame.setObjectName("quiet")
        self._bar = QProgressBar(maximum=TICKS, textVisible=False)
        self._bar.setFixedWidth(140)
        self._patience = QTimer(self, interval=QUIET_MILLISECONDS)
        self._patience.timeout.connect(self._tick)
        self._progress = ""
        self.addPermanentWidget(self.activity, 1)
        for widget in (self._bar, self.frame, self.saved, self._points, self.device):
            self.addPermanentWidget(widget)
        session.labels_changed.connect(self._refresh)

    def set_busy(self, is_busy: bool) -> None:
        if not is_busy:
            self._patience.stop()
            self._bar.hide()
            self._progress = ""
        elif not self._patience.isActive():
            self._patience.start()

    def show_progress(self, text: str) -> None:
        self._progress = text

    def _tick(self) -> None:
        """Seldom, since in software each repainting takes a core from the work."""
        self._bar.setValue(self._bar.value() % TICKS + 1)
        self._bar.show()
        self.activity.setText(self._progress or self.activity.text())

    def _refresh(self) -> None:
        session = self._session
        if session.scan is not None:
            scene, count = session.scan.scene, len(session.document.visible)
            self.frame.setText(session.scan.assumed.partition(":")[0])
            dropped = f" ({scene.dropped_points:,} not finite)" if scene.dropped_points else ""
            self._points.setText(f"{len(scene):,} points{dropped}")
            state = ", saved" if session.is_saved else ", NOT SAVED"
            self.saved.setText(
                counted(count, "box") + (state if count or not session.is_saved else "")
            )
