"""The Components page: the price above its cycles and its trend."""

from PySide6.QtWidgets import QWidget

from engine.studies.components import Components
from engine.summaries import components
from engine.summaries.tables import worded
from gui.charts.layers import Layer, Line, Pane, Shade
from gui.charts.time_chart import TimeChart
from gui.pages.page import Page
from gui.widgets import Text, card, scrolling, tooltip


class ComponentsPage(Page):
    study, title = "components", "Components"

    def build(self) -> QWidget:
        self.chart = TimeChart("Components")
        note = Text(f"{components.HINDSIGHT_NOTE} It is shaded. Percentages are shares of variance.", "note")
        note.setToolTip(
            "".join(tooltip(f"{column.label}: {column.meaning}") for column in components.COLUMNS)
        )
        area = scrolling(self.chart)
        return card(area, note, grow=area)

    def present(self, result: Components) -> None:
        self.finding.setText(components.finding(result))
        bars, count = result.bars, len(result.bars)
        panes = [Pane([Line("", bars.close, "text", 1.3)], weight=3, title="Price")]
        longest = max((part.period or 0 for part in result.parts), default=0)
        for part in result.parts:
            layers: list[Layer] = [
                Shade(count - 1 - (part.period or longest), count + count),
                Line("", part.values, f"{result.method}-ann", 1.3),
            ]
            title = f"{part.name} · {worded(part.variance_share, 'share')}"
            panes.append(Pane(layers, weight=2, title=title, caption=components.caption(part, bars.unit)))
        self.chart.draw(bars.times, panes)
