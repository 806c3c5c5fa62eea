"""Everything that the user can do, as one table. Menus, keys and the toolbars come from it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from boxwright_core.formats.labels import LABEL_FORMATS, LabelFormat
from boxwright_core.formats.training_sets import LAYOUTS, Layout
from boxwright_core.models.table import MODELS, Model, Task, models_for

if TYPE_CHECKING:
    from boxwright.gui.viewport.pointer import Tool
    from boxwright.gui.window import MainWindow

type Use = Callable[[MainWindow], object]
ASSISTANCE: dict[Task, tuple[str, str]] = {
    "classify": ("Suggest the box's class", "C"),
    "parts": ("Colour the box's parts", "P"),
    "scene": ("Colour the scan by class", "Shift+C"),
}


@dataclass(frozen=True)
class Action:
    id: str
    title: str
    run: Use
    keys: str = ""
    """Alternatives are separated by `; `."""
    icon: str = ""
    enabled: Use = lambda window: True
    submenu: str = ""
    checked: Use | None = None
    in_views: bool = False
    """Its keys work only in the views, since lists and fields need them too."""
    repeats: bool = False
    """While its key is held, as those in the views do."""


def _when(enabled: Use, *actions: Action, submenu: str = "") -> tuple[Action, ...]:
    return tuple(replace(a, enabled=enabled, submenu=submenu or a.submenu) for a in actions)


def _has_scan(window: "MainWindow") -> bool:
    return window.session.scan is not None


def _may_edit(window: "MainWindow") -> bool:
    return window.session.may_edit


def _is_idle(window: "MainWindow") -> bool:
    return not window.runner.job.is_busy


def _can_run(window: "MainWindow") -> bool:
    return _has_scan(window) and _is_idle(window)


def _can_track(window: "MainWindow") -> bool:
    return window.sequence.is_in_order and not window.sequence.reading.is_busy


def _export(target: LabelFormat) -> Action:
    keys, icon = ("Ctrl+E", "export-variant") if target.id == "openpcdet" else ("", "")
    return Action(
        f"export-{target.id}",
        f"{target.title}…",
        lambda w: w.exchange.ask_and_export(target),
        keys,
        icon,
    )


def _export_set(layout: Layout) -> Action:
    return Action(
        f"export-set-{layout.id}",
        f"{layout.title}…",
        lambda w: w.exchange.ask_and_export_set(layout, w.folder),
    )


def _assist(model: Model) -> Action:
    submenu, keys = ASSISTANCE[model.task]
    return Action(
        f"assist-{model.id}",
        model.title,
        lambda w: w.assist(model),
        keys if model is models_for(model.task)[0] else "",
        enabled=lambda w: _can_run(w) and (model.task == "scene" or len(w.session.selection) == 1),
        submenu=submenu,
    )


def _tool(action_id: str, tool: "Tool", title: str, keys: str, icon: str) -> Action:
    return Action(
        action_id,
        title,
        lambda w: w.pointer.toggle(tool),
        keys,
        icon,
        _has_scan,
        checked=lambda w: w.pointer.tool == tool,
    )


def _toggle(name: str, title: str, keys: str = "", icon: str = "") -> Action:
    return Action(
        name,
        title,
        lambda w: w.looks.toggle(name),
        keys,
        icon,
        checked=lambda w: getattr(w.looks.now, name),
    )


def _nudge(title: str, keys: str, *way: int) -> Action:
    return Action(title.lower(), title, lambda w: w.editing.nudge(*way), keys, in_views=True)


def _resize(title: str, keys: str, *way: int) -> Action:
    return Action(title.lower(), title, lambda w: w.editing.resize(*way), keys, in_views=True)


def _class(number: int) -> Action:
    title = f"Class {number}" if number else "Guess for new boxes"
    return Action(f"class-{number}", title, lambda w: w.editing.take_class(number), str(number))


def _look_from(name: str, keys: str, azimuth: float, elevation: float, icon: str = "") -> Action:
    return Action(
        f"from-{name}", f"The {name}", lambda w: w.view.look_from(azimuth, elevation), keys, icon
    )


def _panel(name: str) -> Action:
    return Action(
        f"panel-{name}",
        name,
        lambda w: w.toggle_panel(name),
        submenu="Panels",
        checked=lambda w: w.panels[name].isVisible(),
    )


# fmt: off
MENUS: dict[str, tuple[Action, ...]] = {
    "&File": (
        Action("open", "Open scan…", lambda w: w.filing.ask_and_open_scan(w.folder), "Ctrl+O",
               "file-outline"),
        Action("open-folder", "Open folder…", lambda w: w.filing.ask_and_open_folder(w.folder),
               "Ctrl+Shift+O", "folder-outline"),
        *_when(
            _has_scan,
            Action("save", "Save labels", lambda w: w.filing.save(), "Ctrl+S"),
            Action("save-in", "Save labels in another folder…",
                   lambda w: w.filing.ask_and_save_elsewhere()),
            Action("restore", "Restore earlier labels…", lambda w: w.filing.ask_and_restore()),
            Action("scan-frame", "Frame of the scan…", lambda w: w.filing.ask_and_set_frame()),
            Action("import", "Import labels…", lambda w: w.exchange.ask_and_import(), "Ctrl+I"),
        ),
        *_when(_has_scan, *map(_export, LABEL_FORMATS), submenu="Export labels as"),
        *_when(lambda w: _has_scan(w) and not w.exchange.writer.is_busy,
               *map(_export_set, LAYOUTS), submenu="Export the folder as a training set"),
        Action("quit", "Quit", lambda w: w.close(), "Ctrl+Q"),
    ),
    "&Edit": (
        Action("undo", "Undo", lambda w: w.session.undo(), "Ctrl+Z", "undo",
               lambda w: w.session.history.can_undo, repeats=True),
        Action("redo", "Redo", lambda w: w.session.redo(), "Ctrl+Shift+Z; Ctrl+Y", "redo",
               lambda w: w.session.history.can_redo, repeats=True),
        _tool("add", "click", "Add boxes by one click", "N", "plus-box-outline"),
        _tool("rectangle", "rectangle", "Add boxes by a rectangle", "B", "selection-drag"),
        _tool("corners", "corners", "Add boxes by three corners", "Shift+B", "vector-polyline"),
        *_when(
            lambda w: w.session.selection,
            Action("copy", "Copy", lambda w: w.editing.copy(), "Ctrl+C"),
            Action("lock", "Lock or unlock", lambda w: w.editing.toggle_lock(), "L"),
            Action("hide", "Hide", lambda w: w.editing.hide(), "H"),
        ),
        *_when(
            _has_scan,
            Action("paste", "Paste", lambda w: w.editing.paste(), "Ctrl+V"),
            Action("show-all", "Show hidden boxes", lambda w: w.editing.show_all(), "Shift+H"),
            Action("select-all", "Select all", lambda w: w.editing.select_all(), "Ctrl+A"),
            Action("classes", "Classes of this folder…",
                   lambda w: w.filing.ask_and_set_classes(w.folder)),
        ),
        Action("back-out", "Deselect", lambda w: w.pointer.back_out(), "Esc"),
    ),
    "&Box": (
        *_when(
            _may_edit,
            Action("refit", "Fit to its points", lambda w: w.making.refit(), "R",
                   "arrow-collapse-all"),
            Action("snap", "Snap to the floor", lambda w: w.editing.snap_to_floor(), "S"),
            Action("flip", "Flip the front", lambda w: w.editing.flip(), "G"),
            Action("quarter", "Front to the next side", lambda w: w.editing.quarter_turn(), "T"),
            Action("turn-left", "Turn left", lambda w: w.editing.turn(1), "Q", repeats=True),
            Action("turn-right", "Turn right", lambda w: w.editing.turn(-1), "E", repeats=True),
            Action("delete", "Delete", lambda w: w.editing.delete(), "Del; Backspace"),
        ),
        *_when(
            _may_edit,
            _nudge("Forward", "Up", 1, 0, 0), _nudge("Back", "Down", -1, 0, 0),
            _nudge("Left", "Left", 0, 1, 0), _nudge("Right", "Right", 0, -1, 0),
            _nudge("Up", "Ctrl+Up", 0, 0, 1), _nudge("Down", "Ctrl+Down", 0, 0, -1),
            submenu="Move",
        ),
        *_when(
            _may_edit,
            _resize("Longer", "Shift+Up", 1, 0, 0), _resize("Shorter", "Shift+Down", -1, 0, 0),
            _resize("Wider", "Shift+Right", 0, 1, 0), _resize("Narrower", "Shift+Left", 0, -1, 0),
            _resize("Taller", "Ctrl+Shift+Up", 0, 0, 1),
            _resize("Lower", "Ctrl+Shift+Down", 0, 0, -1),
            submenu="Make it",
        ),
        *_when(_has_scan, *map(_class, range(10)), submenu="Set the class"),
        _toggle("tilting", "Pitch and roll"),
    ),
    "&Review": (
        *_when(
            _may_edit,
            Action("accept", "Accept and go on", lambda w: w.reviewing.accept(), "A", "check"),
            Action("reject", "Reject and go on", lambda w: w.reviewing.reject(), "X", "close"),
        ),
        *_when(
            _has_scan,
            Action("next-box", "Next box", lambda w: w.reviewing.step(1), "Space"),
            Action("previous-box", "Previous box", lambda w: w.reviewing.step(-1), "Shift+Space"),
            Action("accept-all", "Accept all boxes", lambda w: w.session.accept_all(), "Shift+A"),
            Action("finish", "Accept all, and go to the next scan", lambda w: w.sequence.finish(),
                   "Ctrl+Return"),
            Action("compare", "Compare with other labels…", lambda w: w.toggle_comparison(),
                   checked=lambda w: w.reviewing.others is not None),
        ),
        Action("next-scan", "Next scan", lambda w: w.sequence.step(1), "PgDown",
               enabled=lambda w: w.sequence.neighbour(1)),
        Action("previous-scan", "Previous scan", lambda w: w.sequence.step(-1), "PgUp",
               enabled=lambda w: w.sequence.neighbour(-1)),
        Action("carry", "Carry boxes to the next scan", lambda w: w.sequence.carry(),
               "Shift+PgDown",
               enabled=lambda w: _can_track(w) and w.sequence.neighbour(1)),
        Action("interpolate", "Interpolate between key frames", lambda w: w.sequence.interpolate(),
               "I",
               enabled=_can_track),
    ),
    "&View": (
        *_when(
            _has_scan,
            Action("frame-scan", "Show the whole scan", lambda w: w.view.frame_scan(), "Home",
                   "fit-to-screen-outline"),
            Action("frame-box", "Go to the selection", lambda w: w.view.frame_selection(), "F"),
            Action("ceiling", "Cut the ceiling away", lambda w: w.toggle_ceiling(), "K",
                   "box-cutter", checked=lambda w: w.looks.now.cuts_ceiling),
        ),
        *_when(
            _has_scan,
            _look_from("top", "Alt+1", -90, 90, "arrow-collapse-down"),
            _look_from("front", "Alt+2", 0, 0), _look_from("side", "Alt+3", -90, 0),
            _look_from("back", "Alt+4", 180, 20), _look_from("corner", "Alt+5", -55, 40),
            submenu="Look from",
        ),
        _tool("ruler", "ruler", "Ruler", "M", "ruler"),
        _toggle("grid", "Ground grid", "Ctrl+G", "grid"),
        _toggle("shading", "Depth shading", "", "box-shadow"),
        _toggle("trajectories", "Trajectories"),
        Action("larger", "Larger points", lambda w: w.looks.scale_points(1), "+; ="),
        Action("smaller", "Smaller points", lambda w: w.looks.scale_points(-1), "-"),
        Action("light", "Light theme", lambda w: w.toggle_theme(), checked=lambda w: w.is_light),
        *map(_panel, ("Scans", "Objects", "Box views", "Camera")),
    ),
    "&Model": (
        Action("detect", "Detect", lambda w: w.modelling.detect(), "Ctrl+D", "play", _can_run),
        Action("batch", "Detect in a folder…", lambda w: w.offer_batch(),
               "Ctrl+Shift+D", "folder-play-outline"),
        Action("cancel", "Cancel", lambda w: w.modelling.cancel(), "Ctrl+.", "stop",
               lambda w: w.runner.job.is_busy and not w.is_learning),
        *(_assist(model) for model in MODELS if model.task in ASSISTANCE),
        *_when(
            _is_idle,
            Action("open-weights", "Open weights…", lambda w: w.modelling.ask_and_choose_weights()),
            Action("download", "Download weights…", lambda w: w.modelling.ask_and_download()),
        ),
        Action("settings", "Detector's settings…", lambda w: w.modelling.ask_and_change_settings(),
               enabled=lambda w: _is_idle(w) and w.modelling.has_settings),
        Action("learn", "Learn from my labels", lambda w: w.learn(), "", "school-outline",
               lambda w: _can_run(w) or w.is_learning),
    ),
    "&Stages": (
        *_when(
            lambda w: w.explorer.trace,
            Action("next-stage", "Next stage", lambda w: w.explorer.step(1), "]; ."),
            Action("previous-stage", "Previous stage", lambda w: w.explorer.step(-1), "[; ,"),
            Action("play", "Play or pause", lambda w: w.explorer.toggle_playing(), "/"),
        ),
        Action("why", "Why this box?", lambda w: w.questioning.about_selection(), "W",
               enabled=lambda w: w.session.selection),
        *_when(lambda w: w.explorer.has_detections,
               _tool("why-not", "why", "Why not here?", "Shift+W", "")),
        Action("side-by-side", "Compare two models…", lambda w: w.compare_models(),
               enabled=_has_scan),
        *_when(
            lambda w: w.explorer.stage,
            Action("save-picture", "Save a picture…",
                   lambda w: w.keepsakes.save_picture(w.view.camera)),
            Action("save-stage", "Save the stage as PLY…", lambda w: w.keepsakes.save_stage()),
        ),
        *_when(
            lambda w: w.explorer.trace,
            Action("save-film", "Save an animation…",
                   lambda w: w.keepsakes.save_film(w.view.camera)),
            Action("save-trace", "Save the trace as NPZ…", lambda w: w.keepsakes.save_trace()),
        ),
    ),
    "&Help": (
        Action("palette", "Find a command…", lambda w: w.menus.ask_and_run(), "Ctrl+K", "magnify"),
        Action("keys", "Keys…", lambda w: w.menus.ask_and_assign(), "F1"),
    ),
}
# fmt: on
ACTIONS = tuple(action for menu in MENUS.values() for action in menu)
