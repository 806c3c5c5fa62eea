"""A problem or a suggestion, shown on the view until it is dismissed. It never blocks."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QToolButton, QVBoxLayout, QWidget

from boxwright.gui.theme import FAINT, icon, plain_label


class Banner(QFrame):
    """It lies over the view, so that nothing moves under the cursor when it comes."""

    def __init__(self, view: QWidget) -> None:
        super().__init__()
        column = QVBoxLayout(view)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self, alignment=Qt.AlignmentFlag.AlignBottom)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.setObjectName("banner")
        self.message = plain_label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.offer = QPushButton()
        self._remedy: Callable[[], object] | None = None
        self.offer.clicked.connect(self._take_offer)
        dismiss = QToolButton()
        dismiss.setIcon(icon("close", FAINT))
        dismiss.setToolTip("Dismiss")
        dismiss.clicked.connect(self.hide)
        row = QHBoxLayout(self)
        row.addWidget(self.message, stretch=1)
        row.addWidget(self.offer)
        row.addWidget(dismiss)
        self.hide()

    def tell(self, news: str, offer: str = "", remedy: Callable[[], object] | None = None) -> None:
        self.message.setText(sentence(news))
        self._remedy = remedy
        self.offer.setText(offer)
        self.offer.setVisible(remedy is not None)
        self.show()

    def _take_offer(self) -> None:
        self.hide()
        if self._remedy is not None:
            self._remedy()


def sentence(text: str) -> str:
    """With a capital and a full stop, unless it begins with a path."""
    is_word = text.partition(" ")[0].isalpha()
    return f"{text[0].upper() if is_word else text[0]}{text[1:].rstrip('.')}."
