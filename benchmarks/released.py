"""Today's commands against the first release's, turn about: `python -m benchmarks.released`. Needs git's history."""

import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.measuring import ROOT, market, run_command, show

RELEASE, ROUNDS = "d99f284", 3
TWENTY_YEARS = ("--from", "2004-10-11")
# Run in each tree. The release has another name for `window_tails`, and gives it the run settings.
TIME_THE_SIFT = """
import time, timeit, numpy as np
from engine.decomposition.{source}
from engine.decomposition.whole import decompose
from engine.progress import Progress
from engine.settings import RunSettings, SiftSettings

walk, sift, run = np.random.default_rng(0).normal(0, 0.01, 4350).cumsum(), SiftSettings(), RunSettings(threads=1)
for work in (
    lambda: decompose(walk[:435], "eemd", sift, run, Progress()),
    lambda: decompose(walk, "eemd", sift, run, Progress()),
    lambda: window_tails(walk[:203], 103, 104, 11, "eemd", sift, {seed}, Progress()),
    lambda: window_tails(walk[:1103], 103, 104, 11, "emd", sift, {seed}, Progress()),
):
    print(min(timeit.repeat(work, number=1, repeat=8, timer=time.process_time)))
"""
SIFTS = (
    "EEMD of 435 bars",
    "EEMD of 4,350 bars",
    "EEMD of 100 windows of 104",
    "EMD of 1,000 windows of 104",
)


def forecasts(release: Path) -> None:
    nifty = market("nifty50.csv")
    for root in (release, ROOT):
        run_command("forecast", nifty, "--from", "2020-01-01", root=root)  # Compiles the kernel.
    for bars, most in (("weekly", 0.6), ("daily", 0.5)):
        runs = [
            run_command("forecast", nifty, *TWENTY_YEARS, "--bars", bars, root=root)
            for root in (release, ROOT) * ROUNDS
        ]
        (then, held), (now, holds) = (map(median, zip(*runs[side::2], strict=True)) for side in (0, 1))
        what = f"forecast, 20 years {bars}: {now:.1f} s against {then:.1f}"
        show(what, f"{now / then:.2f} times", f"{most} times", now <= most * then)
        show("  its memory", f"{holds:.0f} MB", f"{held:.0f} MB", holds <= held)


def risk() -> None:
    runs = [run_command(name, market("nifty50.csv"))[0] for name in ("inspect", "risk") * 5]
    reading, both = median(runs[::2]), median(runs[1::2])
    what = f"risk against inspect: {both:.2f} s against {reading:.2f}"
    show(what, f"{both / reading:.2f} times", "1.5 times", both <= 1.5 * reading)


def sifts(release: Path) -> None:
    def seconds(root: Path, source: str, seed: str) -> list[float]:
        said = subprocess.check_output(
            [sys.executable, "-c", TIME_THE_SIFT.format(source=source, seed=seed)], cwd=root
        )
        return list(map(float, said.split()))

    sides = (
        (release, "edges import right_edges as window_tails", "run"),
        (ROOT, "tails import window_tails", "run.seed"),
    )
    runs = [seconds(*side) for side in sides * ROUNDS]
    for index, name in enumerate(SIFTS):
        then, now = (min(run[index] for run in runs[side::2]) for side in (0, 1))
        show(
            f"{name}: {now * 1e3:.1f} ms against {then * 1e3:.1f}",
            f"{now / then:.2f} times",
            "1 time",
            now <= then,
        )


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        forecasts(Path(folder))
        risk()
        sifts(Path(folder))
