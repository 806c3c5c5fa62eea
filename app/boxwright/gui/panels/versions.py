"""Choosing an earlier version of a scan's labels."""

import contextlib
from pathlib import Path

from PySide6.QtWidgets import QListWidget, QWidget

from boxwright.gui.panels.form import Form
from boxwright_core.annotation.document import Document
from boxwright_core.annotation.store import read_document
from boxwright_core.annotation.versions import versions_of
from boxwright_core.errors import BoxwrightError
from boxwright_core.words import counted


def ask_for_version(parent: QWidget, path: Path) -> Document | None:
    form = Form(parent, "Earlier versions", "These labels have no earlier versions yet.", "Restore")
    rows, documents = QListWidget(), []
    for version in versions_of(path):
        with contextlib.suppress(BoxwrightError):  # one that is damaged cannot be restored
            documents.append(document := read_document(version.path))
            when = f"{version.replaced_at.astimezone():%Y-%m-%d %H:%M:%S}"
            rows.addItem(f"Until {when}:  {counted(len(document.visible), 'box')}")
    if documents:
        form.text.setText("The labels that you have now are kept as a version too.")
        form.rows.addRow(rows)
        rows.setCurrentRow(0)
    form.confirm.setEnabled(bool(documents))
    return documents[rows.currentRow()] if form.ask() else None
