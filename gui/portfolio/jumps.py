"""Answering the jumps of a portfolio's series without leaving it."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QDialog

from engine.market.jumps import Jump
from engine.presentation.portfolio_words import listed, short
from engine.progress import Progress
from engine.storage.workspace import StoredSeries
from gui.importing.jumps_dialog import JumpsDialog
from gui.state.jobs import JobRunner
from gui.state.portfolios import PortfolioSession
from gui.widgets.dialogs import ask
from gui.widgets.questions import Notice


class JumpsNotice(Notice):
    """It names the held series that wait for an answer, and asks about them in turn or takes the suggestions."""

    def __init__(self, portfolios: PortfolioSession, jobs: JobRunner) -> None:
        super().__init__("info", "Check each…", "Take the suggested answers")
        self._portfolios, self._jobs = portfolios, jobs
        self._waiting: list[int] = []
        self._id: int | None = None
        portfolios.valued.connect(self._fill)
        self.buttons[0].clicked.connect(lambda: self._ask_next(self._waiting))
        self.buttons[1].clicked.connect(self._take_suggestions)

    def _fill(self) -> None:
        valuation, earlier, self._id = self._portfolios.valuation, self._id, self._portfolios.shown_id
        if not valuation and earlier == self._id:  # The last words stay, so that the pages do not jump.
            return
        left_out = valuation.request.left_out if valuation else ()
        names = {
            each.series_id: short(each.name) for each in left_out if each.lacks == "answer" and each.series_id
        }
        self._waiting = list(names)
        self.buttons[0].setText("Check each…" if len(names) > 1 else "Check…")
        self.say(f"Jumps in the prices of {listed([*names.values()])} need your answer." if names else "")

    def _ask_next(self, ids: Sequence[int]) -> None:
        store = self._portfolios.store

        def put(found: tuple[StoredSeries, Sequence[Jump]]) -> None:
            stored, jumps = found

            def answered(result: int) -> None:
                if result == QDialog.DialogCode.Accepted:
                    answers = dialog.answers()
                    self._jobs.start(lambda _: store.settle_jumps(stored, answers), go_on)

            if jumps:
                ask(dialog := JumpsDialog(stored.request.series, jumps, {}, self.window()), answered)
            else:
                go_on(None)

        def go_on(_: None) -> None:
            self._portfolios.series_saved()
            self._ask_next(ids[1:])

        if ids:
            self._jobs.start(lambda _: store.open_jumps(ids[0]), put)

    def _take_suggestions(self) -> None:
        def take(ids: Sequence[int], progress: Progress) -> None:
            for done, id in enumerate(ids):
                progress.report(done / len(ids), "Answering the jumps")
                stored, jumps = store.open_jumps(id)
                store.settle_jumps(stored, {jump.date: jump.suggested for jump in reversed(jumps)})

        store = self._portfolios.store
        self._jobs.start(partial(take, self._waiting), lambda _: self._portfolios.series_saved())
