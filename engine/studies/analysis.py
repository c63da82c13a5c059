"""Everything that the window shows for one series, in the order in which it appears."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from engine.errors import InputError
from engine.market.bars import Bars
from engine.market.series import Finding, PriceSeries
from engine.progress import Progress
from engine.settings import Settings
from engine.studies.components import Components, study_components
from engine.studies.forecasts import Scoreboard, bars_needed, make_forecasts, score_forecasts
from engine.studies.memo import Memo, fingerprint
from engine.studies.prices import JumpAnswers, select_bars
from engine.studies.trading import Backtest, backtest_model

Study = Literal["prices", "components", "forecasts", "trading"]
SHORT_FILE = "short-file"


@dataclass(frozen=True)
class Request:
    series: PriceSeries
    jumps: JumpAnswers
    settings: Settings


@dataclass(frozen=True)
class Update:
    """News of one study: a partial result, the final one, or the `InputError` that stopped it."""

    study: Study
    result: object
    final: bool = True


def analyse(request: Request, memo: Memo, progress: Progress) -> None:
    """Publishes an `Update` for every study. It raises only where there are no bars to show at all."""
    bars = choose_bars(request)
    progress.publish(Update("prices", bars))
    analysis = _Analysis(bars, request.settings, memo)
    steps: dict[Study, tuple[float, Callable[[Progress], object]]] = {
        "components": (analysis.cost("components", 1), analysis.components),
        "forecasts": (analysis.cost("forecasts", 100), analysis.scoreboard),
        "trading": (0, analysis.backtest),
    }
    parts = progress.split(*(cost for cost, _ in steps.values()))
    for (study, (_, step)), part in zip(steps.items(), parts, strict=True):
        try:
            result = step(replace(part, on_partial=partial(_publish_partial, progress, study)))
        except InputError as error:
            result = error
        progress.publish(Update(study, result))


def choose_bars(request: Request) -> Bars:
    """The chosen bars, or daily ones where none were chosen and the file has too few weeks for forecasts."""
    settings = request.settings
    bars = select_bars(request.series, settings.bars, request.jumps)
    weeks, needed = len(bars.complete()), bars_needed(settings.forecast)
    if settings.bars.bars or bars.finer_size != "daily" or weeks >= needed:
        return bars
    daily = select_bars(request.series, settings.bars.changed(bars="daily"), request.jumps)
    message = f"Using daily bars: weekly forecasts need {needed} weeks, and these rows make {weeks}."
    return replace(daily, findings=(Finding(SHORT_FILE, None, message), *daily.findings))


def _publish_partial(progress: Progress, study: Study, result: object) -> None:
    progress.publish(Update(study, result, final=False))


class _Analysis:
    """The studies of one run, each computed from the memo where its inputs are unchanged."""

    def __init__(self, bars: Bars, settings: Settings, memo: Memo) -> None:
        self._bars, self._settings, self._memo = bars, settings, memo
        shared = fingerprint(bars, settings.sift, settings.run.seed)
        split = settings.scoring.test_from if settings.forecast.protocol == "hindsight" else None
        self._keys = {
            "components": fingerprint(shared, settings.components),
            "forecasts": fingerprint(shared, settings.forecast, split),
        }

    def cost(self, slot: str, from_scratch: float) -> float:
        return 0 if self._memo.has(slot, self._keys[slot]) else from_scratch

    def components(self, progress: Progress) -> Components:
        settings = self._settings
        compute = partial(
            study_components, self._bars, settings.components.method, settings.sift, settings.run, progress
        )
        return self._memo.get("components", self._keys["components"], compute)

    def scoreboard(self, progress: Progress) -> Scoreboard:
        settings = self._settings
        compute = partial(
            make_forecasts,
            self._bars,
            settings.forecast,
            settings.scoring,
            settings.sift,
            settings.run,
            progress,
        )
        forecasts = self._memo.get("forecasts", self._keys["forecasts"], compute)
        key = fingerprint(self._keys["forecasts"], settings.scoring)
        return self._memo.get("scoreboard", key, partial(score_forecasts, forecasts, settings.scoring))

    def backtest(self, progress: Progress) -> Backtest:
        return backtest_model(self.scoreboard(progress), self._settings.trading.model, self._settings.costs)
