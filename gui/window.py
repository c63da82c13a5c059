"""The main window: pages in the middle, settings at the side, progress below."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMenu, QSizePolicy, QTabWidget

from engine.market.bars import Bars
from engine.market.series import PriceSeries
from engine.settings import Settings
from engine.studies.analysis import SHORT_FILE, Request, Update, analyse
from engine.studies.memo import Memo
from engine.studies.prices import JumpAnswers
from gui.jobs import JobRunner, plain_message
from gui.opening import FILE_FILTER, Opener
from gui.pages.components import ComponentsPage
from gui.pages.direction import DirectionPage
from gui.pages.forecasts import ForecastsPage
from gui.pages.outlook import OutlookPage
from gui.pages.prices import PricesPage
from gui.pages.reality import RealityPage
from gui.pages.trading import TradingPage
from gui.settings_panel import SettingsPanel
from gui.status import StatusBar
from gui.theme import apply_theme
from gui.widgets import Banner, Text, column, holder, row

PAGES = (OutlookPage, PricesPage, ComponentsPage, ForecastsPage, DirectionPage, TradingPage, RealityPage)
_SETTLE_MS = 200


class MainWindow(QMainWindow):
    def __init__(self, preferences: QSettings) -> None:
        super().__init__()
        dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        apply_theme("dark" if dark else "light")
        self.setWindowTitle("Siftcast")
        self.setAcceptDrops(True)
        self.resize(1280, 720)

        self.request: Request | None = None
        self._shown: Request | None = None
        self._memo = Memo()
        self.jobs = JobRunner(self)
        self.opener = Opener(self, self.jobs, preferences)
        self._settle = QTimer(self, singleShot=True, interval=_SETTLE_MS)

        self.heading, self.problem, self.notice = (
            Text("Siftcast", "title", wrap=False),
            Banner("error"),
            Banner("info"),
        )
        self.heading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.tabs, self.panel, self.status = QTabWidget(), SettingsPanel(), StatusBar()
        self.pages = {kind.study: kind() for kind in PAGES}
        for page in self.pages.values():
            self.tabs.addTab(page, page.title)
        middle = column(self.heading, self.problem, self.notice, self.tabs, gap=4, grow=self.tabs)
        middle.setContentsMargins(16, 10, 16, 10)
        self.setCentralWidget(holder(row(middle, self.panel, gap=0, grow=middle)))
        self.setStatusBar(self.status)
        self._add_menus()

        self.opener.opened.connect(self.show_series)
        self.panel.changed.connect(self._settings_changed)
        self._settle.timeout.connect(self.run)
        self.status.cancel.clicked.connect(self.cancel)
        self.jobs.busy_changed.connect(self.status.set_busy)
        self.jobs.progressed.connect(self.status.show_progress)
        self.jobs.failed.connect(self._failed)

    def _add_menus(self) -> None:
        def add(
            menu: QMenu, text: str, slot: Callable[[], object], keys: QKeySequence.StandardKey | str = ""
        ) -> QAction:
            return menu.addAction(text, QKeySequence(keys), slot)

        file = self.menuBar().addMenu("&File")
        add(file, "&Open…", self._choose_files, QKeySequence.StandardKey.Open)
        add(file, "Open the &sample", self.opener.open_sample)
        file.addSeparator()
        add(file, "&Quit", self.close, "Ctrl+Q")
        study = self.menuBar().addMenu("&Study")
        add(study, "&Run again", self.run, "F5")
        add(study, "&Cancel", self.cancel, "Esc")
        view = self.menuBar().addMenu("&View")
        add(view, "&Light theme", partial(apply_theme, "light"))
        add(view, "&Dark theme", partial(apply_theme, "dark"))

    def start(self, paths: Sequence[Path]) -> None:
        if paths:
            self.opener.open(paths)
        else:
            self.opener.open_sample()

    def show_series(self, series: PriceSeries) -> None:
        # Dates chosen for one series mean nothing for the next.
        settings = self.panel.settings
        self.panel.load(settings.changed(bars={}, scoring=settings.scoring.changed(test_from=None)))
        self.request = Request(series, JumpAnswers(), self.panel.settings)
        self.run()

    def run(self) -> None:
        self._settle.stop()
        if self.request:
            self.problem.say("")
            for page in self.pages.values():
                page.expect()
            self.jobs.start(partial(analyse, self.request, self._memo), on_partial=self._receive)

    def cancel(self) -> None:
        self._settle.stop()
        self.jobs.cancel()
        for page in self.pages.values():
            page.give_up()

    def _settings_changed(self, settings: Settings) -> None:
        if self.request:
            self.jobs.cancel()
            self.request = Request(self.request.series, self.request.jumps, settings)
            self._settle.start()

    def _receive(self, update: Update) -> None:
        if isinstance(update.result, Bars):
            self._bars_arrived(update.result)
        self.pages[update.study].receive(update)

    def _bars_arrived(self, bars: Bars) -> None:
        assert self.request
        if not self._shown or self._shown.series is not self.request.series:
            for page in self.pages.values():
                page.clear()
                page.expect()
        self._shown = self.request
        self.heading.setText(bars.rows.name)
        self.setWindowTitle(f"{bars.rows.name} – Siftcast")
        self.notice.say(next((found.message for found in bars.findings if found.kind == SHORT_FILE), ""))

    def _failed(self, error: Exception) -> None:
        self.cancel()
        self.problem.say(plain_message(error))

    def _choose_files(self) -> None:
        names, _ = QFileDialog.getOpenFileNames(self, "Open prices", "", FILE_FILTER)
        if names:
            self.opener.open([Path(name) for name in names])

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.opener.open([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        self._settle.stop()
        self.hide()
        self.jobs.shut_down()
        event.accept()
