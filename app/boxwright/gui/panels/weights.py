"""Questions about weights: their settings, and which published ones to fetch."""

from collections.abc import Callable

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from boxwright.gui.panels.form import Form
from boxwright.gui.theme import plain_label
from boxwright_core.engine.tasks import Loaded
from boxwright_core.models import downloads
from boxwright_core.models.table import find_model


def ask_for_settings(parent: QWidget, loaded: Loaded) -> dict[str, str]:
    """Those that the user changed."""
    title, settings = find_model(loaded.card.model).title, loaded.settings
    form = Form(
        parent,
        f"{title} settings",
        "Lengths are in metres. To go back, choose the plain weights in the toolbar.",
    )
    readers: dict[str, Callable[[], str]] = {}
    for name, (value, choices) in settings.items():
        field: QComboBox | QLineEdit = QComboBox() if choices else QLineEdit(value)
        if isinstance(field, QComboBox):
            field.addItems(choices)
            field.setCurrentText(value)
        readers[name] = field.currentText if isinstance(field, QComboBox) else field.text
        form.rows.addRow(name.replace("_", " ").capitalize(), field)
    typed = {name: read().strip() for name, read in readers.items()} if form.ask() else {}
    return {name: text for name, text in typed.items() if text != settings[name].value}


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
