"""The open workspace, the selected series and the work on it. No widgets: they follow its signals."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from engine.settings import Settings
from engine.storage.database import StorageError
from engine.storage.refresh import refresh, refresh_others
from engine.storage.workspace import ChangedElsewhere, Listed, StoredMemo, Watched, Workspace
from engine.studies.analysis import AUTOMATIC, Request, Study, Update
from gui.jobs import JobRunner

_SETTLE_MS = 200
_UNSAVED = -1


class Session(QObject):
    listing_changed = Signal()
    selected = Signal()
    """Another series, or none, or the same one with other prices."""
    changed = Signal()
    """The request is new, and results for it are on their way."""
    updated = Signal(object)
    stopped = Signal()
    failed = Signal(object)

    workspace: Workspace
    memo: StoredMemo

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.listing: list[Listed] = []
        self.last_removed: Listed | None = None
        self.saved: Watched | None = None
        self.request: Request | None = None
        """Ahead of `saved` only where saving failed."""
        self.jobs = JobRunner(self)
        self.jobs.failed.connect(self._job_failed)
        self._asked: list[Study] = []
        self._in_background = False
        self._undoable: tuple[str, Mapping[int, Request]] | None = None
        self._settle = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settle.timeout.connect(self._study)

    @property
    def selected_id(self) -> int | None:
        return self.saved.id if self.saved else None

    @property
    def busy(self) -> bool:
        return self.jobs.busy or self._settle.isActive()

    def use(self, workspace: Workspace, selected: int | None = None) -> None:
        self.workspace, self._undoable = workspace, None
        self.select(selected)

    def select(self, id: int | None) -> None:
        """Load this series afresh, or the first one if it is not on the list."""
        self.cancel()
        self.saved = self.request = None
        with self._reporting():
            self.listing, self.last_removed = self.workspace.listing(), self.workspace.last_removed()
            if ids := [listed.id for listed in self.listing]:
                self.saved = self.workspace.load(id if id in ids else ids[0])
                self.request, self.memo = self.saved.request, StoredMemo(self.workspace, self.saved.id)
        self.selected.emit()
        self.listing_changed.emit()
        self.run()

    def change(self, **parts: Any) -> None:
        """Replace parts of the request, save it, and study it once the user pauses."""
        if not self.saved or not self.request:
            return
        self.jobs.cancel()
        self.request, self._asked, self._undoable = replace(self.request, **parts), [], None
        self._settle.start()
        self.changed.emit()
        with self._reporting():
            try:
                self.saved = self.workspace.save(self.saved, self.request)
            except ChangedElsewhere:
                self.select(self.saved.id)
                raise
        self._reload_listing()

    def run(self) -> None:
        if self.request:
            self._asked = []
            self._study()
            self.changed.emit()

    def ask_for(self, study: Study) -> None:
        """Run one of the studies that wait to be asked for, after the work in hand."""
        if self.request and study not in self._asked:
            self._asked.append(study)
            if not self.busy or (self.jobs.busy and self._in_background):
                self._go_on()

    def cancel(self) -> None:
        self._settle.stop()
        self.jobs.cancel()
        self._asked = []
        self.stopped.emit()

    def remove(self) -> None:
        if self.saved:
            with self._reporting():
                self.workspace.remove(self.saved.id)
                self._undoable = None
                self.select(None)

    def replace_settings(self, settings: Settings) -> None:
        """All at once, so it can be undone."""
        if self.saved and (before := self.request):
            self.change(settings=settings)
            self.offer_undo("the change of settings", {self.saved.id: before})

    def offer_undo(self, what: str, before: Mapping[int, Request]) -> None:
        """Until the next change, which an undo would otherwise take with it."""
        self._undoable = (what, before)
        self.listing_changed.emit()

    @property
    def undoable(self) -> str:
        if self._undoable:
            return self._undoable[0]
        return f"removing {self.last_removed.name}" if self.last_removed else ""

    def undo(self) -> None:
        undoable, self._undoable = self._undoable, None
        with self._reporting():
            if undoable:
                for id, request in undoable[1].items():
                    self.workspace.save(self.workspace.load(id), request)
                self.select(id)
            elif removed := self.workspace.last_removed():
                self.workspace.restore(removed.id)
                self.select(removed.id)

    def save_as(self, path: Path) -> Workspace:
        """A copy, with any change that could not be saved here."""
        copy = self.workspace.save_as(path)
        if self.saved and self.request and self.request is not self.saved.request:
            copy.save(self.saved, self.request)
        return copy

    def close(self) -> None:
        self._settle.stop()
        self.jobs.shut_down()

    def _study(self, studies: Collection[Study] = AUTOMATIC) -> None:
        assert self.saved and self.request
        self._settle.stop()
        watched = self.saved
        if watched.request is not self.request:
            watched = replace(watched, request=self.request, revision=_UNSAVED)
        self._in_background = False
        work = partial(refresh, self.workspace, watched, self.memo, studies=studies)
        self.jobs.start(work, self._go_on, self._receive)

    def _go_on(self, _: object = None) -> None:
        if self._asked:
            self._study(["forecasts", self._asked.pop(0)])
        elif any(listed.glance is None and listed.id != self.selected_id for listed in self.listing):
            self._in_background = True
            self.jobs.start(partial(refresh_others, self.workspace), on_partial=self._reload_listing)

    def _receive(self, update: Update) -> None:
        self.updated.emit(update)
        if update.study == "outlook" and update.final:
            self._reload_listing()

    def _job_failed(self, error: Exception) -> None:
        self._asked = []
        self.stopped.emit()
        self._reload_listing()
        if not self._in_background:
            self._go_on()
        self.failed.emit(error)

    def _reload_listing(self, _: object = None) -> None:
        with self._reporting():
            self.listing = self.workspace.listing()
            self.listing_changed.emit()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except StorageError as error:
            self.failed.emit(error)
