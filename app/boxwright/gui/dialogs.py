"""The questions that the window asks."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QMessageBox, QWidget

from boxwright.gui.panels.banner import sentence
from boxwright.gui.panels.form import Form
from boxwright_core.errors import Unsettled
from boxwright_core.formats.labels import READABLE_FORMATS, LabelFormat
from boxwright_core.formats.scenes import SCENE_FORMATS

Button = QMessageBox.StandardButton


def ask_for_scan(parent: QWidget, start: Path) -> Path | None:
    everything = " ".join(f"*{entry.suffix}" for entry in SCENE_FORMATS)
    filters = [f"Scans ({everything})", *(f"{e.title} (*{e.suffix})" for e in SCENE_FORMATS)]
    return _path(
        QFileDialog.getOpenFileName(parent, "Open scan", str(start), ";;".join(filters))[0]
    )


def ask_for_weights(parent: QWidget) -> Path | None:
    filters = "Weights (*.safetensors *.tar *.pth *.pt);;All files (*)"
    return _path(QFileDialog.getOpenFileName(parent, "Open weights", "", filters)[0])


def ask_for_labels(parent: QWidget, title: str, start: Path) -> Path | None:
    endings = " ".join(sorted({f"*{entry.suffix}" for entry in READABLE_FORMATS}))
    filters = f"Labels ({endings});;All files (*)"
    return _path(QFileDialog.getOpenFileName(parent, title, str(start), filters)[0])


def ask_for_calibration(parent: QWidget, start: Path) -> Path | None:
    title = "These labels need the scan's calibration file"
    return _path(QFileDialog.getOpenFileName(parent, title, str(start))[0])


def ask_to_settle(parent: QWidget, question: Unsettled, answers: Sequence[str]) -> str | None:
    """No answer is chosen beforehand, so that none is taken by accident."""
    form, choices = Form(parent, "A question", sentence(question.args[0])), QComboBox()
    choices.addItems(list(answers))
    choices.setCurrentIndex(-1)
    choices.currentIndexChanged.connect(lambda: form.confirm.setEnabled(True))
    form.confirm.setEnabled(False)
    form.rows.addRow(question.setting.capitalize(), choices)
    return choices.currentText() if form.ask() else None


def ask_for_folder(parent: QWidget, title: str, start: Path) -> Path | None:
    return _path(QFileDialog.getExistingDirectory(parent, title, str(start)))


def ask_for_export(parent: QWidget, scan: Path, label_format: LabelFormat) -> Path | None:
    usual = scan.with_name(label_format.name_for(scan))
    return ask_to_save(parent, usual, f"{label_format.title} (*{label_format.suffix})")


def ask_to_save(parent: QWidget, usual: Path, kind: str) -> Path | None:
    return _path(QFileDialog.getSaveFileName(parent, "Save as", str(usual), kind)[0])


def ask_for_stages(parent: QWidget, titles: Mapping[str, str]) -> list[str]:
    form = Form(parent, "Save an animation", "These stages are played in turn.", "Save…")
    boxes = {key: QCheckBox(title) for key, title in titles.items()}
    for box in boxes.values():
        box.setChecked(True)
        form.rows.addRow(box)
    return [key for key, box in boxes.items() if box.isChecked()] if form.ask() else []


def ask_about_unsaved(parent: QWidget) -> Button:
    """Save, Discard or Cancel."""
    text = "The labels of this scan could not be saved. Save them in another folder?"
    buttons = Button.Save | Button.Discard | Button.Cancel
    return QMessageBox.warning(parent, "Unsaved labels", text, buttons, Button.Save)


def ask_to_stop_learning(parent: QWidget) -> bool:
    text = "Learning is not finished, and closing discards it. Close anyway?"
    buttons = Button.Close | Button.Cancel
    return (
        QMessageBox.warning(parent, "Still learning", text, buttons, Button.Cancel) == Button.Close
    )


def _path(answer: str) -> Path | None:
    return Path(answer) if answer else None
