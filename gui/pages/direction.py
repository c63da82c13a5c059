"""The Direction page: the accuracy grid beside its baselines, and the details of one cell."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.studies.direction import DirectionBoard
from engine.summaries import direction as summary
from gui.direction.details import CellDetails
from gui.direction.grid import AccuracyGrid
from gui.pages.page import Page
from gui.widgets import Banner, card, column, holder, row

# Fixed beforehand, since opening on the best cell would show off the luckiest.
_OPENS_ON = (("forest", "both"), ("forest", "technical"), ("tree", "technical"))


class DirectionPage(Page):
    study, title = "direction", "Direction"
    add_macro_requested = Signal()

    def build(self) -> QWidget:
        self._clicked: tuple[tuple[str, str], ...] = ()
        self.notes, self.grid, self.details = Banner("info"), AccuracyGrid(), CellDetails()
        self.grid.chosen.connect(self._choose)
        self.grid.add_macro_requested.connect(self.add_macro_requested)
        cards = row(card(self.grid), card(self.details))
        cards.setStretch(0, 9)
        cards.setStretch(1, 10)
        return holder(column(self.notes, cards, gap=8, grow=cards))

    def present(self, result: DirectionBoard) -> None:
        self.warning.say(summary.warning(result))
        self.finding.setText(summary.finding(result))
        self.notes.say("\n".join(result.notes))
        self.grid.fill(result)
        cell = next(filter(None, (result.cell(*key) for key in self._clicked + _OPENS_ON)), None)
        if cell:
            self.grid.tiles[cell.model, cell.inputs].setChecked(True)
        self.details.fill(result, cell)

    def _choose(self, model: str, inputs: str) -> None:
        self._clicked = ((model, inputs),)
        self.invalidate()
