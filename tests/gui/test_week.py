"""The investor's week, from a fresh start to coming back."""

import re

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QLabel

from gui.portfolio.matching import MatchingDialog
from gui.state.session import Session
from tests.clock import set_clock
from tests.series import business_days, random_walk, write_csv

CLOSES = {name: random_walk(105, seed, 0, 0.01) for seed, name in enumerate(("ACME", "BOLT"))}
CLOSES["ACME"][100:] = CLOSES["ACME"][99] * 1.001
CLOSES["BOLT"][100:] = CLOSES["BOLT"][99] * 0.98 ** (1 + business_days(5).argsort())


def downloads(desk, rows):
    (folder := desk.folder / f"prices {rows}").mkdir()
    for name, close in CLOSES.items():
        write_csv(folder / f"{name}.csv", business_days(rows), close[:rows])
    (folder / "positions.csv").write_text("Symbol,Quantity,Currency\nACME,10,USD\nBOLT,30,USD\n")
    return folder


def worth(row):
    return 10 * CLOSES["ACME"][row] + 30 * CLOSES["BOLT"][row]


def test_open_positions_and_prices_then_come_back_a_week_later(desk, monkeypatch):
    monkeypatch.setattr(Session, "_study", lambda self: None)
    set_clock(monkeypatch, "2000-05-20T09:00Z")
    window = desk.start()
    window.open([downloads(desk, 100)])
    desk.dialog(window, MatchingDialog).ok.click()
    desk.settle(window)
    dip = window.portfolios.valuation.result.joint.risk.horizons["1m"].dips[-1]
    said = f"There is a 1 in 20 chance that your {worth(99):,.0f} USD touches {dip:,.0f} USD within a month."
    assert any(said in each.text() and each.isVisible() for each in window.findChildren(QLabel))
    desk.trigger(window, "This week")
    desk.settle(window)
    desk.close(window)

    set_clock(monkeypatch, "2000-05-27T09:00Z")
    desk.settle(window := desk.start())
    page = window.desk.week_view
    assert page.isVisible() and not window.view.panel.isVisible()
    assert "out of date" in page.stale.text()
    window.open([downloads(desk, 105)])
    desk.settle(window)
    assert page.isVisible() and not page.stale.text()
    assert page.finding.text().startswith(
        f"In the week to 2000-05-26, My portfolio fell {1 - worth(104) / worth(99):.1%} to {worth(104):,.0f} USD "
        "and 1 of 2 series ended outside"
    )
    assert page.series.table.text(0, 0) == "BOLT\nEnded below its range"
    assert page.series.rows[0].move.change == pytest.approx(0.98**5 - 1, abs=1e-6)
    assert "checked 3 outcomes: 33%" in page.record.text()

    window.exports.write_report(report := desk.folder / "week.pdf")
    desk.settle(window)
    assert len(re.findall(rb"/Type /Page\b", report.read_bytes())) == 1

    grid = page.series.grid
    header = grid.horizontalHeader().viewport()
    desk.qtbot.mouseClick(header, Qt.MouseButton.LeftButton, pos=QPoint(30, 10))
    first = grid.visualRect(grid.model().index(0, 0)).center()
    desk.qtbot.mouseClick(grid.viewport(), Qt.MouseButton.LeftButton, pos=first)
    assert window.view.isVisible() and window.view.heading.text() == "ACME"
    window.watchlist.portfolios.week.click()
    assert page.isVisible() and not window.watchlist.rows.selectedItems()
    window.watchlist.rows.setCurrentRow(window.watchlist.rows.currentRow())
    desk.wait(window.view.isVisible)
