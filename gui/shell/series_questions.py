"""What the user is asked about the selected series: its name, its jumps, and whether to undo its update."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QDialog, QInputDialog, QWidget

from engine.market.jumps import Jump, JumpAnswers, find_jumps
from engine.presentation.undoing import undo_detail
from gui.importing.jumps_dialog import JumpsDialog
from gui.shell.series_view import SeriesView
from gui.state.session import Session
from gui.widgets.dialogs import ask
from gui.widgets.questions import put_question


class SeriesQuestions(QObject):
    """Opens each dialog, and saves its answer."""

    noted = Signal(str)

    def __init__(self, window: QWidget, session: Session, view: SeriesView) -> None:
        super().__init__(window)
        self._window, self._session, self._view = window, session, view
        self._open_jumps: Sequence[Jump] = ()
        view.question.buttons[0].clicked.connect(self.ask_open_jumps)

    def rename(self) -> None:
        assert self._session.request
        dialog = QInputDialog(self._window)
        dialog.setWindowTitle("Rename")
        dialog.setLabelText("Name of the series")
        dialog.setTextValue(self._session.request.series.name)
        dialog.resize(400, dialog.sizeHint().height())
        dialog.textValueSelected.connect(self.rename_to)
        ask(dialog)

    def rename_to(self, name: str) -> None:
        if name.strip() and (request := self._session.request):
            self._session.change(series=replace(request.series, name=name.strip()))

    def undo_update(self) -> None:
        opened, request = self._session.opened, self._session.request
        assert opened and request
        question = f"Undo the last update of {request.series.name}?"
        detail = undo_detail(request, opened.before_update() or request)
        choices = {"Undo the update": self._session.undo_update}
        put_question(self._window, "Undo an update", question, detail, choices)

    def review_jumps(self) -> None:
        assert self._session.request
        if jumps := find_jumps(self._session.request.series):
            self._ask_about(jumps)
        else:
            self.noted.emit("This series has no jumps.")

    def note_open_jumps(self, jumps: Sequence[Jump]) -> None:
        self._open_jumps = jumps
        self._view.wait_for_answers(len(jumps))

    def ask_open_jumps(self) -> None:
        self._ask_about(self._open_jumps)

    def _ask_about(self, jumps: Sequence[Jump]) -> None:
        request = self._session.request
        assert request
        dialog = JumpsDialog(request.series, jumps, request.jumps.by_date, self._window)

        def answered(result: int) -> None:
            if result == QDialog.DialogCode.Accepted and self._session.request is request:
                self._session.change(jumps=JumpAnswers(dialog.answers()))

        ask(dialog, answered)
