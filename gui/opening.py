"""From files to a series, off the UI thread."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QWidget

from engine.market.series import PriceSeries
from engine.progress import Progress
from gui.jobs import JobRunner

FILE_FILTER = "Price files (*.csv *.tsv *.txt *.xlsx *.xls *.ods);;All files (*)"


class Opener(QObject):
    opened = Signal(object)

    def __init__(self, window: QWidget, jobs: JobRunner, preferences: QSettings) -> None:
        super().__init__(window)
        self._jobs = jobs

    def open(self, paths: Sequence[Path]) -> None:
        def read(progress: Progress) -> PriceSeries:
            progress.report(0, "Reading")
            from engine.market.merging import merge_series
            from engine.market.reading.reader import read_prices

            return merge_series([read_prices(path, progress=progress) for path in paths])

        self._jobs.start(read, self.opened.emit)

    def open_sample(self) -> None:
        def read(progress: Progress) -> PriceSeries:
            from engine.studies.sample import load_sample

            return load_sample()

        self._jobs.start(read, self.opened.emit)
