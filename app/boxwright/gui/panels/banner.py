"""A problem, shown above the view until it is dismissed. It never blocks the work."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QToolButton

from boxwright.gui.theme import icon, plain_label


class Banner(QFrame):
    elsewhere_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.message = plain_label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._elsewhere = QPushButton("Save in another folder…")
        self._elsewhere.clicked.connect(self.elsewhere_wanted)
        dismiss = QToolButton()
        dismiss.setIcon(icon("close"))
        dismiss.setToolTip("Dismiss")
        dismiss.clicked.connect(self.hide)
        row = QHBoxLayout(self)
        row.addWidget(self.message, stretch=1)
        row.addWidget(self._elsewhere)
        row.addWidget(dismiss)
        self.hide()

    def tell(self, problem: str, *, about_saving: bool = False) -> None:
        self.message.setText(sentence(problem))
        self._elsewhere.setVisible(about_saving)
        self.show()


def sentence(text: str) -> str:
    """With a capital and a full stop, unless it begins with a path."""
    is_word = text.partition(" ")[0].isalpha()
    return f"{text[0].upper() if is_word else text[0]}{text[1:].rstrip('.')}."
