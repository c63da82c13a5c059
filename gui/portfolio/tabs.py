"""The tabs that show one of a portfolio's sections."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from engine.presentation.charts import Chart, HeatMap
from engine.presentation.sections import KeyFigure, KeyFigures, Prose, Section, Table
from gui.charts.heat_map import HeatMapView
from gui.charts.views import ChartView
from gui.widgets.controls import Switch
from gui.widgets.figures import FigureTile
from gui.widgets.layout import GAP, card, column, give_way, holder, row, scrolling
from gui.widgets.tables import ROW_HEIGHT, TableTabs
from gui.widgets.text import Banner, Text

_SIDE_WIDTH, _TILES, _PAIRS_WIDTH = 244, 3, 390
_AROUND_THE_ROWS, _TAB_BAR = 30, 34


def figures_of(section: Section) -> list[KeyFigure]:
    return [figure for block in section.shown("page", KeyFigures) for figure in block.items]


class Tab(QWidget):
    """A finding above a body. The body is made, and the section worked out, only when the tab is seen."""

    def __init__(self) -> None:
        super().__init__()
        self.section: Section | None = None
        self.horizon = "1m"
        self._due: Callable[[], Section] | None = None
        self._body: QWidget | None = None
        self.finding, self.warning, self.note = Text(role="finding"), Banner("warning"), Banner("note")
        self.switch, self.empty = Switch(), Text(role="muted")
        self.switch.changed.connect(self._switched)
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.empty.setMargin(60)
        top = row(self.finding, grow=self.finding)
        top.addWidget(self.switch, 0, Qt.AlignmentFlag.AlignTop)
        self._column = column(self.warning, top, self.note, gap=6)
        self._column.addStretch(0)
        self._content = scrolling(holder(self._column))
        self._content.hide()
        self.setLayout(column(self.empty, self._content, margins=(0, GAP, 0, 0)))

    def build(self) -> QWidget:
        """Make the tab's own widgets."""
        raise NotImplementedError

    def fill(self, section: Section, detail: Section) -> None:
        """`detail` is that of the chosen horizon, or the section itself if it has none."""
        raise NotImplementedError

    def present(self, section: Callable[[], Section]) -> None:
        self._due = section
        if self.isVisible():
            self.refresh()

    def wait(self, text: str) -> None:
        self.section = self._due = None
        self.empty.setText(text)
        self._content.hide()
        self.empty.show()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        if due := self._due:
            self._due, self.section = None, due()
            if not self._body:
                self._body = self.build()
                self._column.insertWidget(self._column.count() - 1, self._body, 1)
            self._draw()
            self.empty.hide()
            self._content.show()

    def section_of(self, widget: QWidget) -> Section | None:
        """A picture is captioned with the finding of the horizon that it shows."""
        return self.section and replace(self.section, finding=self._detail.finding)

    @property
    def _detail(self) -> Section:
        assert self.section
        details = self.section.details
        return details.get(self.horizon) or next(iter(details.values()), self.section)

    def _draw(self) -> None:
        section, detail = self.section, self._detail
        assert section and self._body
        self.warning.say(section.warning)
        self.finding.setText(detail.finding)
        self.note.say(" ".join(prose.text for prose in detail.shown("page", Prose)))
        self._offer(section)
        self._body.setVisible(bool(section.blocks))
        self.fill(section, detail)

    def _offer(self, section: Section) -> None:
        self.switch.offer([(each.title, "") for each in section.details.values()])
        if section.details:
            self.switch.show_chosen(list(section.details).index(self._detail.id))

    def _switched(self) -> None:
        if self.section and self.section.details:
            self.horizon = list(self.section.details)[self.switch.chosen]
        self._draw()


class ChartTab(Tab):
    """A chart with figures beside it, above tables."""

    def __init__(self, view: Callable[[], ChartView], most_rows: int = 5) -> None:
        super().__init__()
        self._view, self._most_rows = view, most_rows

    def build(self) -> QWidget:
        self.chart, self.tables = self._view(), TableTabs()
        give_way(self.chart, 200)
        self.tiles = [FigureTile() for _ in range(_TILES)]
        self._caption = Banner("note")
        self._chart_card, self._table_card = (
            card(self.chart, self._caption, grow=self.chart),
            card(self.tables),
        )
        side = column(*self.tiles, gap=6)
        for tile in self.tiles:
            tile.setFixedWidth(_SIDE_WIDTH)
            if isinstance(lines := tile.layout(), QBoxLayout):
                lines.insertStretch(0, 1)
        top = row(self._chart_card, side, gap=8, grow=self._chart_card)
        return holder(column(top, self._table_card, gap=8, grow=top))

    def fill(self, section: Section, detail: Section) -> None:
        figures, charts, tables = (
            figures_of(detail),
            detail.shown("page", Chart),
            section.shown("page", Table),
        )
        for index, tile in enumerate(self.tiles):
            tile.setVisible(index < len(figures))
            if index < len(figures):
                tile.fill(figures[index])
        self._chart_card.setVisible(bool(charts))
        for chart in charts:
            self.chart.show_chart(chart)  # type: ignore[arg-type]
            self._caption.say(chart.caption)
        self._table_card.setVisible(bool(tables))
        self.tables.fill(*tables)
        rows = min(self._most_rows, max((len(table.rows) for table in tables), default=0))
        self.tables.setFixedHeight(
            _AROUND_THE_ROWS + _TAB_BAR * (len(tables) > 1) + ROW_HEIGHT * max(3, rows)
        )


class CorrelationsTab(Tab):
    def build(self) -> QWidget:
        self.chart, self.tables = HeatMapView(), TableTabs()
        chart, pairs = card(self.chart), card(self.tables)
        pairs.setFixedWidth(_PAIRS_WIDTH)
        return holder(row(chart, pairs, gap=8, grow=chart))

    def fill(self, section: Section, detail: Section) -> None:
        maps = section.shown("page", HeatMap)
        self.chart.show_chart(maps[self.switch.chosen] if maps else None)
        self.tables.fill(*section.shown("page", Table))

    def _offer(self, section: Section) -> None:
        self.switch.offer([(each.view, each.title) for each in section.shown("page", HeatMap)])


class TablesTab(Tab):
    def build(self) -> QWidget:
        self.tables = TableTabs()
        return card(self.tables)

    def fill(self, section: Section, detail: Section) -> None:
        self.tables.fill(*section.shown("page", Table))
