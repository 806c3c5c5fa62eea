"""Overriding what was worked out about a scan's frame."""

from PySide6.QtWidgets import QCheckBox, QComboBox, QHBoxLayout, QWidget

from boxwright.gui.panels.fields import FARTHEST, NumberField
from boxwright.gui.panels.form import Form
from boxwright_core.frame.units import NAMES
from boxwright_core.scene import Scene
from boxwright_core.transforms import AXES

LISTS: dict[str, tuple[str, dict[object, str]]] = {
    "units": ("Unit", dict(NAMES.items())),
    "up": ("Up axis", {axis: axis for axis in AXES}),
    "level": ("Tilt", {True: "take it out", False: "leave it"}),
}
NUMBERS = {"floor": "Floor, along the up axis", "walls": "Walls, in degrees"}


def ask_for_frame(parent: QWidget, scene: Scene) -> dict[str, object] | None:
    text = f"The scan is read as: {scene.frame}. Labels stay in its own coordinates."
    form, lists, numbers = Form(parent, "Frame of the scan", text), {}, {}
    for name, (title, options) in LISTS.items():
        box = lists[name] = QComboBox()
        for value, words in {None: "work it out", **options}.items():
            box.addItem(words, value)
            if value == getattr(scene.choices, name):
                box.setCurrentText(words)
        form.rows.addRow(title, box)
    for name, title in NUMBERS.items():
        automatic, field = numbers[name] = (
            QCheckBox("work it out"),
            NumberField(-FARTHEST, FARTHEST, 0.1, 2),
        )
        automatic.toggled.connect(field.setDisabled)
        automatic.setChecked(getattr(scene.choices, name) is None)
        field.show_value(getattr(scene.choices, name) or 0)
        row = QHBoxLayout()
        row.addWidget(automatic)
        row.addWidget(field, stretch=1)
        form.rows.addRow(title, row)
    if not form.ask():
        return None
    typed = {
        name: None if auto.isChecked() else field.value() for name, (auto, field) in numbers.items()
    }
    return {name: box.currentData() for name, box in lists.items()} | typed
