from pathlib import Path

from PySide6.QtGui import QFileOpenEvent

from gui.finder import FinderFiles


def test_files_from_the_finder_arrive_before_and_after_the_window_is_ready(qapp):
    finder, opened = FinderFiles(), []
    qapp.sendEvent(qapp, QFileOpenEvent("early.siftcast"))
    finder.deliver_to(opened.extend)
    qapp.sendEvent(qapp, QFileOpenEvent("late.csv"))
    qapp.removeEventFilter(finder)
    assert opened == [Path("early.siftcast"), Path("late.csv")]
