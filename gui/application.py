"""Starts the window and takes it down again."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import QEvent, QSettings, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QWidget

from gui.window import MainWindow

_COLLECT_MS = 500


def dispose(widget: QWidget) -> None:
    """Free a window now. Charts that are still alive when Python exits crash it."""
    widget.close()
    widget.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def collect_garbage_on_this_thread(window: MainWindow) -> None:
    """Python collects on whichever thread happens to run, and Qt objects must not be freed on a worker."""

    def collect() -> None:
        # A full collection stalls the window, so it waits until enough has aged and no job is running.
        gc.collect(2 if gc.get_count()[2] > 60 and not window.jobs.busy else 1)

    gc.disable()
    timer = QTimer(window, interval=_COLLECT_MS)
    timer.timeout.connect(collect)
    timer.start()


def open_window(paths: Sequence[Path]) -> int:
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"} & set(os.environ):
        print(
            "siftcast: There is no display for the window. The commands need none: see --help.",
            file=sys.stderr,
        )
        return 2
    application = QApplication(sys.argv[:1])
    application.setApplicationName("Siftcast")
    application.setOrganizationName("Siftcast")
    application.setWindowIcon(QIcon(str(files("resources") / "icon.svg")))
    window = MainWindow(QSettings())
    collect_garbage_on_this_thread(window)
    signal.signal(signal.SIGINT, lambda *_: application.closeAllWindows())
    window.show()
    window.start(paths)
    status = application.exec()
    dispose(window)
    return status
