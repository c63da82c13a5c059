"""Small building blocks that keep the pages alike."""

from collections.abc import Sequence
from html import escape

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

GAP = 10


def tooltip(text: str) -> str:
    """Text as a tooltip that wraps and is never taken for markup."""
    return f"<p>{escape(text)}</p>" if text else ""


class Text(QLabel):
    """A plain-text label, styled by its role in `style.qss`."""

    def __init__(self, text: str = "", role: str = "", wrap: bool = True) -> None:
        super().__init__(text)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wrap)
        self.setProperty("role", role)


class Title(Text):
    """One line, which ends in an ellipsis where it does not fit."""

    def __init__(self) -> None:
        super().__init__(role="title", wrap=False)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        fitted = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, fitted)


class Banner(Text):
    """A line that takes no room while it has nothing to say."""

    def __init__(self, role: str) -> None:
        super().__init__(role=role)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.hide()

    def say(self, text: str) -> None:
        self.setText(text)
        self.setVisible(bool(text))


class Switch(QWidget):
    """A row of small buttons of which one is down."""

    changed = Signal()

    def __init__(self, *labels: str) -> None:
        super().__init__()
        self._group = QButtonGroup(self)
        buttons = [button(label, "small") for label in labels]
        for index, option in enumerate(buttons):
            option.setCheckable(True)
            option.setChecked(index == 0)
            self._group.addButton(option, index)
        self.setLayout(row(*buttons, gap=4))
        self._group.idClicked.connect(self.changed)

    @property
    def chosen(self) -> str:
        return self._group.checkedButton().text()

    def choose(self, label: str) -> None:
        next(option for option in self._group.buttons() if option.text() == label).click()


def button(label: str, role: str = "") -> QPushButton:
    made = QPushButton(label)
    made.setProperty("role", role)
    return made


Part = QWidget | QLayout | None
"""None stands for stretchable space."""


def _fill(layout: QBoxLayout, parts: Sequence[Part], gap: int, grow: Part) -> QBoxLayout:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(gap)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, part is grow)
        else:
            layout.addWidget(part, part is grow)
    return layout


def row(*parts: Part, gap: int = GAP, grow: Part = None) -> QBoxLayout:
    return _fill(QHBoxLayout(), parts, gap, grow)


def column(*parts: Part, gap: int = GAP, grow: Part = None) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts, gap, grow)


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def card(*parts: Part, grow: Part = None) -> QFrame:
    frame = QFrame()
    frame.setProperty("role", "card")
    layout = column(*parts, gap=4, grow=grow)
    layout.setContentsMargins(12, 8, 12, 8)
    frame.setLayout(layout)
    return frame


def scrolling(content: QWidget) -> QScrollArea:
    content.setProperty("role", "clear")
    area = QScrollArea()
    area.setWidget(content)
    area.setWidgetResizable(True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area


def stacked(upper: QWidget, lower: QWidget, lower_height: int) -> QSplitter:
    """Two parts with a movable border. The upper one takes any spare height."""
    splitter = QSplitter(Qt.Orientation.Vertical)
    splitter.setChildrenCollapsible(False)
    splitter.setHandleWidth(GAP)
    splitter.addWidget(upper)
    splitter.addWidget(lower)
    splitter.setStretchFactor(0, 1)
    splitter.setSizes([1, lower_height])
    return splitter


def tab_stops(*areas: QWidget) -> list[QWidget]:
    """Area by area in reading order. Qt's own order is that of creation, and pages make widgets as they fill."""

    def place(widget: QWidget) -> tuple[int, int]:
        corner = widget.mapToGlobal(widget.rect().topLeft())
        return corner.y(), corner.x()

    def takes_focus(widget: QWidget) -> bool:
        by_tab = widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy()
        return (
            bool(by_tab) and widget.isVisible() and widget.isEnabled() and not isinstance(widget, QScrollArea)
        )

    return [
        stop for area in areas for stop in sorted(filter(takes_focus, area.findChildren(QWidget)), key=place)
    ]
