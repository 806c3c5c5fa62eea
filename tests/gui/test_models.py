"""Every model has a use in the window."""

import shutil

import numpy as np
import torch
from PySide6.QtWidgets import QComboBox, QLineEdit

import boxwright
from boxwright.gui import dialogs
from boxwright_core.annotation.document import as_boxes
from boxwright_core.models.table import MODELS, models_for
from tests.gui.user import PATIENCE, changed
from tests.parity.cases import checkpoint_of


def test_the_detector_suits_the_scan_until_one_is_chosen(user, scan, streets, tmp_path):
    chooser, sweep = (
        user.window.chooser,
        shutil.copy(min(streets.rglob("*.bin")), tmp_path / "a.bin"),
    )
    user.open(sweep)
    user.press("Ctrl+D")
    user.wait()
    assert "Car" in user.session.document.boxes().labels
    user.open(scan)
    assert chooser.model.id == "votenet"
    chooser.models.setFocus()
    user.press("Down")
    user.open(sweep)
    assert chooser.model.id == "brnet"


def test_every_stage_of_every_model_is_drawn(user, scan, rooms):
    window, session = user.window, user.session
    user.open(scan)
    truth = boxwright.read_labels(min(rooms.glob("labels/*")), "openpcdet")
    bed = truth[truth.labels.index("bed")]
    session.add(bed.facing(bed.rotations()[..., 1]).changed(labels=["thing"]))
    for model in (model for model in MODELS if model.place == "rooms"):
        if model.task == "detect":
            window.chooser.models.setCurrentIndex(models_for("detect").index(model))
        window.commands["detect" if model.task == "detect" else f"assist-{model.id}"].trigger()
        user.wait()
        before = user.look()
        for stage in session.explorer.trace.stages:
            session.explorer.show(None if stage is session.stage else stage.key)
            assert changed(before, before := user.look()) > 50, (model.id, stage.key)
        if model.id == "rotationnet":
            assert session.selected.label == "thing"
            window.banner.offer.click()
            assert session.selected.label == "bed"
            np.testing.assert_allclose(
                as_boxes([session.selected]).corners(), bed.corners(), atol=1e-6
            )


def test_opened_weights_are_recognised_and_their_heading_is_asked_for(user, tmp_path, monkeypatch):
    window = user.window
    for name in ("mmdet3d_votenet_sunrgbd", "groupfree_scannet_l6_o256"):
        torch.save(checkpoint_of(name), tmp_path / f"{name}.pth")
    monkeypatch.setattr(dialogs, "ask_for_weights", lambda _: max(tmp_path.glob("*.pth")))
    user.will_answer(lambda form: form.findChild(QComboBox).setCurrentText("clockwise"))
    window.commands["open-weights"].trigger()
    user.wait()
    assert window.chooser.weights.currentText() == "mmdet3d_votenet_sunrgbd, heading=clockwise"

    monkeypatch.setattr(dialogs, "ask_for_weights", lambda _: min(tmp_path.glob("*.pth")))
    window.commands["open-weights"].trigger()
    user.wait()
    user.qtbot.waitUntil(window.commands["settings"].isEnabled, timeout=PATIENCE)
    user.will_answer(lambda form: form.findChildren(QLineEdit)[0].setText("512"))
    window.commands["settings"].trigger()
    user.wait()
    assert window.chooser.model.id == "groupfree"
    assert window.chooser.choice.settings == (("candidates", "512"),)
