"""From files or pasted text into the workspace, off the UI thread, asking only where there is a doubt."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QDialog, QWidget

from engine.errors import InputError
from engine.market.reading.choices import ImportChoices, ImportDoubt
from engine.market.series import PriceSeries
from engine.progress import Progress
from engine.storage import arrivals
from engine.storage.arrivals import Arrival, Target
from engine.studies.analysis import Request
from gui.dialogs import ask
from gui.importing.import_dialog import ImportDialog
from gui.importing.remembered import RememberedAnswers
from gui.importing.update_dialog import UpdateDialog
from gui.jobs import JobRunner
from gui.session import Session

FILE_FILTER = "Price files (*.csv *.tsv *.txt *.xlsx *.xls *.ods);;All files (*)"
Source = Path | str
"""A file, or pasted text."""


@dataclass
class _Batch:
    """Sources that came together, and how far they have come."""

    sources: deque[Source]
    target: Target | None = None
    as_macros: bool = False
    with_options: bool = False
    parts: list[tuple[PriceSeries, ImportChoices]] = field(default_factory=list)
    doubtful: deque[Arrival] = field(default_factory=deque)
    """Downloads that wait for the user's word."""
    show: int | None = None
    news: list[str] = field(default_factory=list)
    replaced: dict[int, Request] = field(default_factory=dict)
    errors: list[Exception] = field(default_factory=list)


class Opener(QObject):
    """Takes one step at a time: read a source, place what was read, or ask about one update."""

    finished = Signal(str)
    failed = Signal(object)

    def __init__(self, window: QWidget, session: Session, preferences: QSettings) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self._batches: deque[_Batch] = deque()
        self.files: list[Path] = []
        self.remembered = RememberedAnswers(preferences)
        self.jobs = JobRunner(self)
        self.jobs.failed.connect(self._step_failed)

    @property
    def busy(self) -> bool:
        return bool(self._batches) or self.jobs.busy

    def open(
        self,
        sources: Sequence[Source],
        target: Target | None = None,
        as_macros: bool = False,
        with_options: bool = False,
    ) -> None:
        """Without a target, each series goes where it belongs. `as_macros` adds them to the selected one."""
        self.files += [source for source in sources if isinstance(source, Path)]
        was_idle = not self.busy
        self._batches.append(_Batch(deque(sources), target, as_macros, with_options))
        if was_idle:
            self._step()

    def open_sample(self) -> None:
        if not self.busy:
            workspace = self._session.workspace
            self.jobs.start(lambda _: arrivals.add_sample(workspace), self._sample_added)

    def cancel(self) -> None:
        if self.jobs.busy:
            self.jobs.cancel()
            self._batches.clear()

    def _sample_added(self, id: int) -> None:
        self._session.select(id)
        self._step()

    def _step(self) -> None:
        if not self._batches:
            return
        batch = self._batches[0]
        if batch.sources and batch.with_options:
            self._ask_how_to_read(ImportChoices(), "")
        elif batch.sources:
            self.jobs.start(partial(_read, batch.sources[0], self.remembered.recall()), self._was_read)
        elif batch.parts and not batch.as_macros:
            parts, batch.parts = batch.parts, []
            session = self._session
            self.jobs.start(
                partial(arrivals.place, session.workspace, parts, batch.target, session.selected_id),
                self._placed,
            )
        elif batch.doubtful:
            self._ask_about_update(batch.doubtful.popleft())
        else:
            self._finish(self._batches.popleft())

    def _was_read(self, series: PriceSeries | None, choices: ImportChoices | None = None) -> None:
        batch = self._batches[0]
        batch.sources.popleft()
        if series:
            batch.parts.append((series, choices or ImportChoices()))
        self._step()

    def _step_failed(self, error: Exception) -> None:
        if not self._batches:
            self.failed.emit(error)
        elif isinstance(error, ImportDoubt):
            self._ask_how_to_read(error.choices, str(error))
        else:
            batch = self._batches[0]
            batch.errors.append(error)
            if batch.sources:
                batch.sources.popleft()
            self._step()

    def _ask_how_to_read(self, choices: ImportChoices, doubt: str) -> None:
        dialog = ImportDialog(self._batches[0].sources[0], choices, doubt, self._window)

        def answered(result: int) -> None:
            accepted = result == QDialog.DialogCode.Accepted
            if accepted:
                self.remembered.remember(dialog.layout_answers())
            self._was_read(dialog.series() if accepted else None, dialog.choices())

        ask(dialog, answered)

    def _placed(self, placed: Sequence[Arrival]) -> None:
        batch = self._batches[0]
        for arrival in placed:
            if arrival.match:
                batch.doubtful.append(arrival)
            else:
                batch.show = batch.show or arrival.id
                batch.news.append(arrival.news)
                if arrival.before and arrival.id:
                    batch.replaced.setdefault(arrival.id, arrival.before)
        self._step()

    def _ask_about_update(self, arrival: Arrival) -> None:
        assert arrival.match
        workspace = self._session.workspace

        def answered(result: int) -> None:
            if result == QDialog.DialogCode.Rejected:
                self._step()
            else:
                settle = arrivals.accept if result == QDialog.DialogCode.Accepted else arrivals.add
                self.jobs.start(lambda _: [settle(workspace, arrival)], self._placed)

        ask(UpdateDialog(arrival.match, arrival.download.name, self._window), answered)

    def _finish(self, batch: _Batch) -> None:
        request = self._session.request
        if batch.parts and request:
            self._session.change(
                macros=arrivals.with_macros(request.macros, [series for series, _ in batch.parts])
            )
        elif batch.show:
            self._session.select(batch.show)
        if batch.replaced:
            self._session.offer_undo("the update", batch.replaced)
        self.finished.emit(" ".join(filter(None, batch.news)))
        refusals = [str(error) for error in batch.errors if isinstance(error, InputError)]
        faults = [error for error in batch.errors if not isinstance(error, InputError)]
        if batch.errors:
            self.failed.emit(faults[0] if faults else InputError(" ".join(refusals[:3])))
        self._step()


def _read(source: Source, remembered: dict[str, ImportChoices], progress: Progress) -> PriceSeries:
    progress.report(0, "Reading")
    from engine.market.reading.reader import read_prices  # Loads pandas.

    return read_prices(source, progress=progress, remembered=remembered)
