"""Which workspace file is open: the one from last time, New, Open and Save As."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from engine.storage.database import StorageError
from engine.storage.workspace import SUFFIX, Workspace
from gui.dialogs import ask
from gui.home import Home
from gui.session import Session

_FILTER = f"Siftcast workspaces (*{SUFFIX})"


class Workspaces(QObject):
    failed = Signal(object)

    def __init__(self, window: QWidget, session: Session, home: Home) -> None:
        super().__init__(window)
        self._window, self._session, self._home = window, session, home
        self._scratch: TemporaryDirectory[str] | None = None

    @property
    def is_temporary(self) -> bool:
        return bool(self._scratch and self._session.workspace.path.parent == Path(self._scratch.name))

    def start(self, wanted: Path | None) -> None:
        """The wanted workspace or last time's; failing that the default one; failing that a temporary one."""
        default, problems = self._home.default_workspace.absolute(), []
        for path in dict.fromkeys([wanted or next(iter(self._home.recent_workspaces()), default), default]):
            try:
                workspace = Workspace.open(path, create=path == default)
            except StorageError as error:
                problems.append(str(error))
            else:
                self._use(
                    workspace,
                    int(selected) if (selected := self._home.text("selected")).isdecimal() else None,
                )
                break
        else:
            self._scratch = TemporaryDirectory(prefix="siftcast-", ignore_cleanup_errors=True)
            self._session.use(Workspace.new(Path(self._scratch.name) / f"Temporary{SUFFIX}"))
        if problems:
            self.failed.emit(StorageError(" ".join(problems)))

    def open(self, path: Path) -> None:
        self._switch(partial(Workspace.open, path))

    def new(self, path: Path) -> None:
        self._switch(partial(Workspace.new, path))

    def save_as(self, path: Path) -> None:
        self._switch(partial(self._session.save_as, path), self._session.selected_id)

    def choose(self, title: str, then: Callable[[Path], None], saving: bool) -> None:
        dialog = QFileDialog(self._window, title, "", _FILTER)
        dialog.setDefaultSuffix(SUFFIX)
        dialog.setAcceptMode(
            QFileDialog.AcceptMode.AcceptSave if saving else QFileDialog.AcceptMode.AcceptOpen
        )
        dialog.fileSelected.connect(lambda name: then(Path(name)))
        ask(dialog)

    def close(self) -> None:
        if self._scratch:
            self._scratch.cleanup()

    def _switch(self, make: Callable[[], Workspace], selected: int | None = None) -> None:
        try:
            self._use(make(), selected)
        except StorageError as error:
            self.failed.emit(error)

    def _use(self, workspace: Workspace, selected: int | None) -> None:
        self._home.note_workspace(workspace.path)
        self._session.use(workspace, selected)
