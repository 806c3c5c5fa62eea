"""The stage explorer, on a model whose stages the window has never heard of."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QLineEdit

import boxwright
from boxwright.gui import dialogs
from boxwright.gui.panels import chooser
from boxwright.gui.panels.value_plot import ValuePlot
from boxwright_core.models import table
from boxwright_core.models.weights import write_weights
from boxwright_core.training.start import starting_weights
from tests import made_up
from tests.gui.user import LEFT, PATIENCE, PLAIN, changed

KEYS = ["scouts", "hops", "guesses", "boxes"]


@pytest.fixture
def user(user, scan, tmp_path, monkeypatch):
    """With a detection by the made-up model."""
    made_up.install(monkeypatch.setattr)
    monkeypatch.setattr(chooser, "DETECTORS", table.models_for("detect"))
    start = starting_weights(made_up.MODEL, {"thing": np.ones(3)}, None, {}, seed=0)
    write_weights(start, path := tmp_path / "scouts.safetensors")
    user.window.chooser.models.addItem("Scouts")
    user.window.chooser.choose(made_up.MODEL, made_up.MadeUpChoice(path))
    user.open(scan)
    user.press("Ctrl+D")
    user.wait()
    assert user.window.explorer.keys == KEYS
    return user


def panel_at(user, key):
    user.window.explorer.show(key)
    user.window.stage_panel.refresh()
    return user.window.stage_panel


def test_stepping_scrubbing_playing_overlaying_filtering_and_hovering(user):
    window, explorer, track = user.window, user.window.explorer, user.window.timeline.track
    pictures = [user.look()]
    for key in KEYS:
        user.press("]")
        assert explorer.key == key and explorer.stage.caption in window.timeline.caption.text()
        pictures.append(user.look())
    assert all(changed(a, b) > 300 for n, a in enumerate(pictures) for b in pictures[:n])

    cell = track.cell("hops")
    user.drag((cell.left() + 2, 9), (cell.left() + 0.4 * cell.width(), 9), on=track)
    ends = [explorer.trace[key].items.centers for key in ("scouts", "hops")]
    assert explorer.key == "hops" and explorer.progress == pytest.approx(0.5, abs=0.02)
    halfway = explorer.tableau.at(0.5)[0].positions
    np.testing.assert_allclose(np.sort(halfway, 0), np.sort(np.mean(ends, 0), 0), atol=1e-5)
    assert changed(pictures[2], user.look()) > 100

    panel = panel_at(user, "hops")
    plain = user.look()
    user.qtbot.mouseClick(
        track, Qt.MouseButton.RightButton, PLAIN, track.cell("guesses").center().toPoint()
    )
    assert changed(plain, user.look()) > 1000 and "Guesses" in explorer.tableau.legend[1].title
    user.qtbot.waitUntil(lambda: panel.overlays.item(2).checkState() == Qt.CheckState.Checked)
    panel.overlays.item(2).setCheckState(Qt.CheckState.Unchecked)
    assert changed(plain, user.look()) == 0

    lengths = explorer.stage.values["length"]
    panel.plot.region.setRegion((np.median(lengths), lengths.max() + 1))
    (rows,) = (layer.rows for layer in explorer.tableau.layers)
    assert len(rows) == len(lengths) // 2 and lengths[rows].min() >= np.median(lengths)

    pixel = user.pixel_of(ends[1][rows[-1]])
    user.qtbot.mouseMove(user.view, QPoint(*pixel.round().astype(int).tolist()))
    assert user.view.note[1][1].startswith("length: ")
    user.click(pixel)
    assert explorer.ancestry.strengths["scouts"].sum() == 1

    user.press("/")
    assert explorer.is_playing and explorer.key == "guesses"
    user.qtbot.waitUntil(lambda: not explorer.is_playing, timeout=PATIENCE)
    assert explorer.key == "boxes"


def test_a_step_is_announced_once(user):
    explorer, heard = user.window.explorer, []
    explorer.changed.connect(lambda: heard.append("changed"))
    explorer.moved.connect(lambda: heard.append("moved"))
    explorer.show("scouts", None)
    explorer.show("hops", None)
    explorer.show("hops", 0.5)
    assert heard == ["changed", "changed", "moved"]


def test_why_this_box_and_why_not_here(user):
    window, session, explorer = user.window, user.session, user.window.explorer
    session.select(session.shown[0].id)
    user.press("W")
    lit = explorer.ancestry.strengths
    assert explorer.is_playing and [int((lit[key] == 1).sum()) for key in KEYS] == [1] * 4
    assert (lit["guesses"] > 0).sum() > 1 and len(explorer.ancestry.scene_rows) == 1

    user.press("Esc")
    user.press("Esc")
    assert explorer.ancestry is None
    wanted = session.in_file(explorer.trace.boxes[0]).changed(labels=["treasure"])
    window.objects.slider.setValue(100)
    assert not session.shown and len(explorer.trace.boxes) == 0
    window.reviewing.compare_with(wanted)
    window.questioning.about_point(window.reviewing.others.centers[0])
    assert window.banner.message.text().startswith("Low score. Its box, thing at")
    assert explorer.key == "boxes" and explorer.target is not None
    user.qtbot.mouseClick(window.banner.offer, LEFT)
    assert session.selected.label == "treasure"
    np.testing.assert_allclose(session.selected.center, wanted.centers[0], atol=1e-5)

    user.press("Ctrl+Z")
    explorer.show("hops")
    user.press("Shift+W")
    assert window.timeline.caption.text().startswith("Click an object that the detector missed")
    user.view.frame_scan()
    high = session.scan.cloud.sample[session.scan.cloud.sample[:, 2] > 0.4]
    user.click(user.pixel_of(high[0]))
    user.wait()
    assert window.banner.isVisible() and explorer.target is not None


def test_whole_numbers_get_a_bar_each(qtbot):
    qtbot.addWidget(plot := ValuePlot())
    plot.show_values(np.arange(1.0, 17), None, None)
    edges, heights = plot.getPlotItem().items[0].getData()
    assert edges.tolist() == np.arange(0.5, 17).tolist() and heights.tolist() == [1] * 16
    assert plot.region.getRegion() == (1, 16)


def test_what_if(user):
    window, session, explorer = user.window, user.session, user.window.explorer
    panel, before = panel_at(user, "boxes"), session.document
    guesses, seconds = explorer.trace["guesses"].items, explorer.trace["scouts"].seconds
    panel.overlap.setSliderDown(True)
    for percent in (40, 50, 60):
        panel.overlap.setValue(percent)
    user.wait()
    assert session.history.document == before and len(session.shown) > len(before.visible)
    panel.overlap.setSliderDown(False)
    user.wait()
    assert explorer.key == "boxes" and len(explorer.trace.boxes) == len(session.shown)
    assert explorer.trace["scouts"].seconds == seconds
    np.testing.assert_array_equal(explorer.trace["guesses"].items.rows(), guesses.rows())
    user.press("Ctrl+Z")
    assert session.document.annotations == before.annotations
    assert window.what_if.max_overlap == 0.25 and len(explorer.trace.boxes) == len(before.visible)

    explorer.show("hops")
    user.qtbot.waitUntil(window.commands["settings"].isEnabled, timeout=PATIENCE)
    user.will_answer(lambda form: form.findChild(QLineEdit).setText("64"))
    window.commands["settings"].trigger()
    user.wait()
    assert explorer.key == "hops" and len(explorer.stage.items) == 64


def test_two_models_side_by_side(user):
    before = user.session.document
    user.window.commands["side-by-side"].trigger()
    user.wait()
    dialog = user.window.side_by_side
    left, right = dialog.sides
    assert left.explorer.keys == KEYS and "votes" in right.explorer.keys
    rows = [dialog.rows.topLevelItem(row) for row in range(dialog.rows.topLevelItemCount())]
    assert any(row.text(1).startswith("bed") for row in rows)
    picture = user.pixels(right.view.grabFramebuffer())
    user.drag((100, 100), (220, 130), on=left.view)
    assert changed(picture, user.pixels(right.view.grabFramebuffer())) > 5000
    dialog.rows.setCurrentItem(rows[0])
    np.testing.assert_allclose(left.view.camera.target, right.explorer.target.centers[0], atol=0.5)
    assert user.session.document == before


def test_closing_the_comparison_stops_its_work_and_no_other(user):
    window, dialog = user.window, user.window.side_by_side
    worker = window.runner._worker
    window.compare_models()
    window.modelling.detect()
    dialog.close()
    user.wait()
    assert window.runner._worker is worker and window.status.activity.text().startswith("Found")

    window.compare_models()
    assert dialog.leave.text() == "Cancel"
    dialog.leave.click()
    assert not any(side.job.is_busy for side in dialog.sides)
    user.qtbot.waitUntil(lambda: not worker.is_alive, timeout=PATIENCE)


def test_cancelled_settings_leave_no_detection_pending(user):
    window, choice = user.window, user.window.chooser.choice
    user.qtbot.waitUntil(window.commands["settings"].isEnabled, timeout=PATIENCE)
    user.will_answer(lambda form: form.findChild(QLineEdit).setText("64"))
    window.commands["settings"].trigger()
    window.commands["cancel"].trigger()
    trace = window.explorer.whole
    window.modelling.try_weights(choice)
    user.wait()
    assert window.explorer.whole is trace


def test_taking_it_away(user, tmp_path, scan, monkeypatch):
    monkeypatch.setattr(dialogs, "ask_to_save", lambda parent, usual, kind: usual)
    user.window.explorer.show("hops")
    for name in ("picture", "stage", "trace", "film"):
        if name == "film":
            user.will_answer(lambda form: None)
        user.window.commands[f"save-{name}"].trigger()
        user.wait()
    assert Image.open(tmp_path / "room-hops.png").width == user.view.width()
    assert Image.open(tmp_path / "room-stages.gif").n_frames > 30
    hops = boxwright.read_scene(tmp_path / "room-hops.ply").points
    np.testing.assert_allclose(
        np.load(tmp_path / "room-trace.npz")["hops/centers"], hops, atol=1e-5
    )

    monkeypatch.setattr(dialogs, "ask_to_save", lambda *_: scan)
    user.window.commands["save-stage"].trigger()
    user.wait()
    assert "the scan itself" in user.window.banner.message.text()
