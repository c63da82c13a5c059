"""What the benchmarks share: invented prices, real files, clocks and memory."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from engine.arrays import Floats
from engine.market.series import PriceSeries

ROOT = Path(__file__).parents[1]


def walk(count: int, seed: int = 0, drift: float = 0.0, volatility: float = 0.01) -> Floats:
    return 100 * np.exp(np.random.default_rng(seed).normal(drift, volatility, count).cumsum())


def series_of(close: Floats, days_apart: int = 1, name: str = "Invented") -> PriceSeries:
    """Closes on business days that end on a Friday."""
    times = np.busday_offset(np.datetime64("2024-12-27"), days_apart * np.arange(1 - len(close), 1))
    missing = np.full(len(close), np.nan)
    return PriceSeries(name, times.astype("datetime64[s]"), missing, missing, missing, close, missing, close)


def write_csv(path: Path, series: PriceSeries) -> Path:
    rows = (f"{str(time)[:10]},{close:.6f}" for time, close in zip(series.times, series.close, strict=True))
    path.write_text("\n".join(["Date,Close", *rows]) + "\n")
    return path


def market(name: str) -> Path:
    if not (folder := os.environ.get("SIFTCAST_TEST_DATA")):
        sys.exit("Set SIFTCAST_TEST_DATA to the folder of real market files.")
    return Path(folder, "markets", name)


def best_seconds(
    work: Callable[[], object], repeats: int = 1, clock: Callable[[], float] = time.perf_counter
) -> float:
    seconds = []
    for _ in range(repeats):
        started = clock()
        work()
        seconds.append(clock() - started)
    return min(seconds)


def run_command(*arguments: object, root: Path = ROOT) -> tuple[float, float]:
    """Seconds by the clock, start-up included, and peak megabytes of one `siftcast` command. Linux only."""
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, root / "main.py", *map(str, arguments)], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"siftcast {arguments[0]} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def own_status(field: str) -> float:
    """This process's VmRSS or VmHWM in megabytes. Linux only."""
    lines = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(lines[field].split()[0]) / 1024


def show(what: str, measured: str, target: str, met: bool) -> None:
    print(f"{what:<58}{measured:>22}   {target:<20}{'met' if met else 'MISSED'}", flush=True)
