"""Colours, icons and the style sheet."""

from functools import cache

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QLabel

from boxwright_core.class_sets import class_rgb

CANVAS, PANEL, FIELD, LINE = "#101318", "#1a1e25", "#262c36", "#353d4a"
TEXT, MUTED, ACCENT, WARNING = "#e4e8ee", "#929cab", "#4d9fff", "#f2b544"

STYLE = f"""
QToolBar {{ border: none; border-bottom: 1px solid {LINE}; padding: 5px 6px; spacing: 4px; }}
QToolBar::separator {{ background: {LINE}; width: 1px; margin: 4px 6px; }}
QToolButton, QPushButton {{ border: none; border-radius: 5px; padding: 5px 9px; }}
QPushButton {{ background: {FIELD}; padding: 6px 14px; }}
QToolButton:hover, QPushButton:hover {{ background: {LINE}; }}
QToolButton:checked {{ background: #24456e; }}
#stage, #qt_toolbar_ext_button {{ padding: 0; }}
#qt_toolbar_ext_button, QFileDialog QToolButton {{ background: {MUTED}; }}
#primary {{ background: #2a72d4; color: white; font-weight: 600; }}
#primary:hover {{ background: #3c84e6; }}
#primary:disabled {{ background: {FIELD}; color: {MUTED}; }}
QComboBox, QAbstractSpinBox {{ min-height: 24px; }}
QTreeWidget, QListWidget {{ background: {PANEL}; border: none; outline: none; }}
QTreeWidget::item, QListWidget::item {{ padding: 3px; }}
QTreeWidget::item:selected, QListWidget::item:selected {{ background: #24456e; color: white; }}
QHeaderView::section {{ background: {PANEL}; color: {MUTED}; border: none; padding: 4px; }}
QProgressBar {{ background: {FIELD}; border: none; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {ACCENT}; border-radius: 3px; }}
QSplitter::handle {{ background: {LINE}; }}
QStatusBar {{ border-top: 1px solid {LINE}; }}
QStatusBar::item {{ border: none; }}
QStatusBar QLabel {{ padding: 0 8px; }}
#quiet {{ color: {MUTED}; padding: 2px 8px; }}
#muted {{ color: {MUTED}; }}
#heading {{ font-weight: 600; padding: 2px 0; }}
#banner {{ background: #4a3510; border-bottom: 1px solid {WARNING}; }}
"""


def apply_theme(application: QApplication) -> None:
    role = QPalette.ColorRole
    palette = QPalette(QColor(FIELD), QColor(PANEL))
    for part in (role.WindowText, role.Text, role.ButtonText, role.ToolTipText):
        palette.setColor(part, QColor(TEXT))
        palette.setColor(QPalette.ColorGroup.Disabled, part, QColor("#5d6674"))
    for part, color in (
        (role.Base, FIELD),
        (role.ToolTipBase, FIELD),
        (role.Highlight, "#2a72d4"),
        (role.PlaceholderText, MUTED),
    ):
        palette.setColor(part, QColor(color))
    application.setStyle("Fusion")
    application.setPalette(palette)
    application.setStyleSheet(STYLE)
    application.setWindowIcon(icon("cube-scan", ACCENT))


def icon(name: str, color: str = TEXT) -> QIcon:
    made: QIcon = qtawesome.icon(f"mdi6.{name}", color=color, color_disabled="#5d6674")
    return made


def plain_label(text: str = "", style: str = "", *, wrap: bool = False) -> QLabel:
    """Qt takes text that looks like HTML as HTML, unless told not to."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    label.setObjectName(style)
    return label


@cache
def class_color(name: str) -> QColor:
    return QColor.fromRgbF(*class_rgb(name))
