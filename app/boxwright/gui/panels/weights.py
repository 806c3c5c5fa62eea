"""Questions about weights: their settings, and which published ones to fetch."""

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from boxwright.gui.panels.form import Form
from boxwright.gui.theme import plain_label
from boxwright_core.models import downloads
from boxwright_core.models.cards import Card
from boxwright_core.models.table import find_model


def ask_for_settings(parent: QWidget, card: Card) -> dict[str, str]:
    """Those that the user changed."""
    model = find_model(card.model)
    form = Form(parent, f"{model.title} settings", "They hold until you choose other weights.")
    fields = {name: QLineEdit(str(card.architecture[name])) for name in model.settings}
    for name, field in fields.items():
        form.rows.addRow(name.replace("_", " ").capitalize(), field)
    typed = {name: field.text().strip() for name, field in fields.items()} if form.ask() else {}
    return {name: text for name, text in typed.items() if text != str(card.architecture[name])}


def ask_for_download(parent: QWidget) -> downloads.Published | None:
    entries = downloads.PUBLISHED
    form = Form(parent, "Download weights", "Published checkpoints.", "Accept and download")
    names, terms = QComboBox(), plain_label(wrap=True)
    terms.setMinimumHeight(5 * terms.fontMetrics().height())

    def describe(row: int) -> None:
        entry = entries[row]
        source = f"They come from {entry.url.split('/')[2]}."
        terms.setText(f"{entry.licence} {'They are installed.' if entry.path.exists() else source}")
        form.confirm.setEnabled(not entry.path.exists())

    names.currentIndexChanged.connect(describe)
    names.addItems([entry.name for entry in entries])
    form.rows.addRow("Weights", names)
    form.rows.addRow("Licence", terms)
    return entries[names.currentIndex()] if form.ask() else None
