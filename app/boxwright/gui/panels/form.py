"""A question with a few fields."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QVBoxLayout, QWidget

from boxwright.gui.theme import plain_label

Standard = QDialogButtonBox.StandardButton


class Form(QDialog):
    def __init__(self, parent: QWidget, title: str, text: str, verb: str = "OK") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(460)
        self.text, self.rows = plain_label(text, wrap=True), QFormLayout()
        buttons = QDialogButtonBox(Standard.Ok | Standard.Cancel)
        self.confirm = buttons.button(Standard.Ok)
        self.confirm.setText(verb)
        self.confirm.setObjectName("primary")
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        column.setSpacing(12)
        column.addWidget(self.text)
        column.addLayout(self.rows)
        column.addWidget(buttons)

    def ask(self) -> bool:
        """The fields can be read until control returns to the event loop."""
        accepted = self.exec() == QDialog.DialogCode.Accepted
        self.deleteLater()
        return accepted
