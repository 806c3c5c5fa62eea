"""Everything that the user can do, as one table. Menus, keys and the toolbar come from it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence

from boxwright.gui.theme import icon
from boxwright_core.formats.labels import LABEL_FORMATS, LabelFormat
from boxwright_core.formats.training_sets import LAYOUTS, Layout
from boxwright_core.models.table import MODELS, Model, Task, models_for

if TYPE_CHECKING:
    from boxwright.gui.window import MainWindow

Test = Callable[["MainWindow"], object]
ASSISTANCE: dict[Task, tuple[str, str]] = {
    "classify": ("Suggest the box's class", "C"),
    "parts": ("Colour the box's parts", "P"),
    "scene": ("Colour the scan by class", "Shift+C"),
}


@dataclass(frozen=True)
class Action:
    id: str
    title: str
    run: Callable[["MainWindow"], object]
    keys: str = ""
    """Alternatives are separated by `; `."""
    icon: str = ""
    enabled: Test = lambda window: True
    submenu: str = ""


def _has_scan(window: "MainWindow") -> bool:
    return window.session.scan is not None


def _has_selection(window: "MainWindow") -> bool:
    return window.session.selected is not None


def _has_trace(window: "MainWindow") -> bool:
    return window.session.trace is not None


def _is_idle(window: "MainWindow") -> bool:
    return not window.runner.job.is_busy


def _can_detect(window: "MainWindow") -> bool:
    return _has_scan(window) and _is_idle(window)


def _export(label_format: LabelFormat) -> Action:
    is_usual = label_format.id == "openpcdet"
    return Action(
        f"export-{label_format.id}",
        f"{label_format.title}…",
        lambda window: window.filing.ask_and_export(label_format),
        "Ctrl+E" if is_usual else "",
        "export-variant" if is_usual else "",
        _has_scan,
        "Export labels as",
    )


def _export_set(layout: Layout) -> Action:
    return Action(
        f"export-set-{layout.id}",
        f"{layout.title}…",
        lambda window: window.filing.ask_and_export_set(layout),
        enabled=lambda window: _has_scan(window) and not window.filing.writer.is_busy,
        submenu="Export the folder as a training set",
    )


def _assist(model: Model) -> Action:
    submenu, keys = ASSISTANCE[model.task]
    return Action(
        f"assist-{model.id}",
        model.title,
        lambda window: window.assist(model),
        keys if model is models_for(model.task)[0] else "",
        enabled=lambda window: (
            _can_detect(window) and (model.task == "scene" or _has_selection(window))
        ),
        submenu=submenu,
    )


# fmt: off
MENUS: dict[str, tuple[Action, ...]] = {
    "&File": (
        Action("open", "Open scan…", lambda w: w.filing.ask_and_open_scan(), "Ctrl+O",
               "file-outline"),
        Action("open-folder", "Open folder…", lambda w: w.filing.ask_and_open_folder(),
               "Ctrl+Shift+O", "folder-outline"),
        Action("next-scan", "Next scan", lambda w: w.scans.step(1), "PgDown",
               enabled=lambda w: w.scans.folder),
        Action("previous-scan", "Previous scan", lambda w: w.scans.step(-1), "PgUp",
               enabled=lambda w: w.scans.folder),
        Action("save", "Save labels", lambda w: w.filing.save(), "Ctrl+S", "content-save-outline",
               _has_scan),
        Action("save-in", "Save labels in another folder…",
               lambda w: w.filing.ask_and_save_elsewhere(), enabled=_has_scan),
        Action("restore", "Restore earlier labels…", lambda w: w.filing.ask_and_restore(),
               enabled=_has_scan),
        Action("import", "Import labels…", lambda w: w.filing.ask_and_import(), "Ctrl+I",
               enabled=_has_scan),
        *map(_export, LABEL_FORMATS),
        *map(_export_set, LAYOUTS),
        Action("scan-frame", "Frame of the scan…", lambda w: w.filing.ask_and_set_frame(),
               enabled=_has_scan),
        Action("quit", "Quit", lambda w: w.close(), "Ctrl+Q"),
    ),
    "&Edit": (
        Action("undo", "Undo", lambda w: w.session.undo(), "Ctrl+Z", "undo",
               lambda w: w.session.history.can_undo),
        Action("redo", "Redo", lambda w: w.session.redo(), "Ctrl+Shift+Z; Ctrl+Y", "redo",
               lambda w: w.session.history.can_redo),
        Action("add", "Add box", lambda w: w.pointer.set_placing(not w.pointer.is_placing), "N",
               "plus-box-outline", _has_scan),
        Action("delete", "Delete box", lambda w: w.session.delete_selected(), "Del; Backspace",
               "trash-can-outline", _has_selection),
        Action("accept", "Accept box", lambda w: w.session.edit_selected(), "A", "check",
               _has_selection),
        Action("accept-all", "Accept all boxes",
               lambda w: w.session.commit(w.session.document.accepting_all()), "Shift+A",
               "check-all", _has_scan),
        Action("back-out", "Deselect", lambda w: w.pointer.back_out(), "Esc"),
    ),
    "&View": (
        Action("frame-scan", "Show whole scan", lambda w: w.view.frame_scan(), "Home",
               "fit-to-screen-outline", _has_scan),
        Action("frame-box", "Go to selected box", lambda w: w.view.frame_selection(), "F",
               enabled=_has_selection),
        Action("next-stage", "Next stage", lambda w: w.session.step_stage(1), "]; .",
               enabled=_has_trace),
        Action("previous-stage", "Previous stage", lambda w: w.session.step_stage(-1), "[; ,",
               enabled=_has_trace),
    ),
    "&Model": (
        Action("detect", "Detect", lambda w: w.modelling.detect(), "Ctrl+D", "play", _can_detect),
        Action("cancel", "Cancel", lambda w: w.modelling.cancel(), "Ctrl+.", "stop",
               lambda w: w.runner.job.is_busy and not w.is_learning),
        *(_assist(model) for model in MODELS if model.task in ASSISTANCE),
        Action("open-weights", "Open weights…", lambda w: w.modelling.ask_and_choose_weights(),
               enabled=_is_idle),
        Action("download", "Download weights…", lambda w: w.modelling.ask_and_download(),
               enabled=_is_idle),
        Action("settings", "Detector's settings…", lambda w: w.modelling.ask_and_change_settings(),
               enabled=lambda w: _is_idle(w) and not w.runner.warming.is_busy
               and w.chooser.model.settings),
        Action("learn", "Learn from my labels", lambda w: w.learn(), "", "school-outline",
               lambda w: _can_detect(w) or w.is_learning),
    ),
}
# fmt: on
ACTIONS = tuple(action for menu in MENUS.values() for action in menu)


def _trigger(action: Action, window: "MainWindow") -> None:
    window.view.setFocus()  # which enters whatever is still being typed
    action.run(window)


def build_menus(window: "MainWindow") -> dict[str, QAction]:
    built = {}
    for title, actions in MENUS.items():
        menus = {"": window.menuBar().addMenu(title)}
        for action in actions:
            if action.submenu not in menus:
                menus[action.submenu] = menus[""].addMenu(action.submenu)
            made = built[action.id] = menus[action.submenu].addAction(action.title)
            made.setShortcuts(QKeySequence.listFromString(action.keys))
            keys = made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            made.setToolTip(
                f"{action.submenu} {action.title}".strip(" …") + (f" ({keys})" if keys else "")
            )
            if action.icon:
                made.setIcon(icon(action.icon))
            made.triggered.connect(lambda _=False, action=action: _trigger(action, window))
    return built
