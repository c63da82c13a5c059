"""The Journal page: past outlooks as they were made, scored against what came."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from engine.studies.journal import Scored
from engine.summaries import journal
from gui.pages.page import Page
from gui.tables import TableView
from gui.widgets import card


class JournalPage(Page):
    study, title = "journal", "Journal"

    def build(self) -> QWidget:
        self.table = TableView()
        return card(self.table)

    def present(self, entries: Sequence[Scored]) -> None:
        self.finding.setText(journal.finding(entries))
        self.table.fill(journal.table(entries))
