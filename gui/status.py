"""The status bar: progress, time left and Cancel."""

from PySide6.QtWidgets import QProgressBar, QStatusBar

from gui.widgets import Text, button

_STEPS = 1000


class StatusBar(QStatusBar):
    def __init__(self) -> None:
        super().__init__()
        self.setSizeGripEnabled(False)
        self.setFixedHeight(30)
        self.setContentsMargins(12, 0, 10, 0)
        self.doing, self.cancel = Text(role="note", wrap=False), button("Cancel", "small")
        self._bar = QProgressBar(maximum=_STEPS, textVisible=False)
        self._bar.setFixedWidth(160)
        self._bar.setAccessibleName("Progress")
        self.addWidget(Text("For research. Not investment advice.", "note", wrap=False))
        for widget in (self.doing, self._bar, self.cancel):
            self.addPermanentWidget(widget)
        self.set_busy(False)

    def set_busy(self, busy: bool) -> None:
        self._bar.setVisible(busy)
        self.cancel.setVisible(busy)
        self.show_progress(0, "")

    def show_progress(self, done: float, doing: str) -> None:
        self._bar.setValue(round(done * _STEPS))
        self.doing.setText(doing)
