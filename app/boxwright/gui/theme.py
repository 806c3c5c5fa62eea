"""Colours, icons and the style sheet."""

import html
from functools import cache
from typing import NamedTuple

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QLabel

from boxwright_core.pictures import colours
from boxwright_resources import ICON

ACCENT, WARNING, FAINT = colours.ACCENT, colours.WARNING, "#7b8494"


class Shades(NamedTuple):
    panel: str
    field: str
    line: str
    text: str
    muted: str
    disabled: str
    chosen: str
    banner: str


DARK = Shades(
    colours.PANEL, "#262c36", "#353d4a", "#e4e8ee", "#929cab", "#5d6674", "#24456e", "#4a3510"
)
LIGHT = Shades(
    "#eef0f4", "#ffffff", "#cdd2db", "#1b2028", "#59626f", "#a3aab5", "#bcd7fa", "#fbe9c0"
)

STYLE = """
QToolBar {{ border: none; border-bottom: 1px solid {line}; padding: 5px 6px; spacing: 4px; }}
QToolBar::separator {{ background: {line}; width: 1px; margin: 4px 6px; }}
QToolButton, QPushButton {{ border: none; border-radius: 5px; padding: 5px 9px; }}
QPushButton {{ background: {field}; padding: 6px 14px; }}
QToolButton:hover, QPushButton:hover {{ background: {line}; }}
QToolButton:checked {{ background: {chosen}; }}
#qt_toolbar_ext_button {{ padding: 0; }}
#boxed {{ background: {field}; padding: 5px 2px; }}
#boxed:hover {{ background: {line}; }}
#boxed:checked {{ background: {chosen}; }}
#qt_toolbar_ext_button, QFileDialog QToolButton {{ background: {muted}; }}
#primary {{ background: #2a72d4; color: white; font-weight: 600; }}
#primary:hover {{ background: #3c84e6; }}
#primary:disabled {{ background: {field}; color: {muted}; }}
QComboBox, QAbstractSpinBox {{ min-height: 24px; }}
QTreeView, QListWidget {{ background: {panel}; border: none; outline: none; }}
QTreeView::item, QListWidget::item {{ padding: 3px; }}
QTreeView::item:selected, QListWidget::item:selected {{ background: {chosen}; color: {text}; }}
QListWidget::indicator:unchecked {{ border: 1px solid {disabled}; border-radius: 2px; }}
QListWidget::indicator:checked {{ background: {WARNING}; border-radius: 2px; }}
QHeaderView::section {{ background: {panel}; color: {muted}; border: none; padding: 4px; }}
QProgressBar {{ background: {field}; border: none; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {ACCENT}; border-radius: 3px; }}
QSplitter::handle {{ background: {line}; }}
QStatusBar {{ border-top: 1px solid {line}; }}
QStatusBar::item {{ border: none; }}
QStatusBar QLabel {{ padding: 0 8px; }}
#quiet {{ color: {muted}; padding: 2px 8px; }}
#muted {{ color: {muted}; }}
QDockWidget {{ color: {muted}; }}
QDockWidget::title {{ background: {panel}; padding: 6px 10px 2px; }}
QMainWindow::separator {{ background: {line}; width: 1px; height: 1px; }}
QToolBar QToolButton {{ padding: 5px 6px; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
#heading {{ font-weight: 600; padding: 2px 0; }}
#banner {{ background: {banner}; border-bottom: 1px solid {WARNING}; }}
"""


def apply_theme(*, light: bool = False) -> None:
    shades = LIGHT if light else DARK
    role = QPalette.ColorRole
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    palette = QPalette(QColor(shades.field), QColor(shades.panel))
    for part in (role.WindowText, role.Text, role.ButtonText, role.ToolTipText):
        palette.setColor(part, QColor(shades.text))
        palette.setColor(QPalette.ColorGroup.Disabled, part, QColor(shades.disabled))
    for part, color in (
        (role.Base, shades.field),
        (role.ToolTipBase, shades.field),
        (role.Highlight, "#2a72d4"),
        (role.PlaceholderText, shades.muted),
    ):
        palette.setColor(part, QColor(color))
    application.setStyle("Fusion")
    application.setPalette(palette)
    application.setStyleSheet(STYLE.format(**shades._asdict(), ACCENT=ACCENT, WARNING=WARNING))
    application.setWindowIcon(QIcon(str(ICON)))


def icon(name: str, color: str | None = None) -> QIcon:
    return _icon(name, color or QApplication.palette().text().color().name())


@cache
def _icon(name: str, color: str) -> QIcon:
    made: QIcon = qtawesome.icon(
        f"mdi6.{name}", color=color, color_disabled=QColor(123, 132, 148, 130)
    )
    return made


def plain_label(text: str = "", style: str = "", *, wrap: bool = False) -> QLabel:
    """Qt takes text that looks like HTML as HTML, unless told not to."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    label.setObjectName(style)
    return label


def as_text(words: str) -> str:
    """For a tooltip, which cannot be told not to."""
    return f"<p style='white-space: pre'>{html.escape(words)}</p>"
