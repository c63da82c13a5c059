from dataclasses import replace

import numpy as np
import pytest

from engine.errors import InputError
from engine.market.reading.choices import ImportChoices
from engine.market.updating import plan_update
from engine.progress import Progress
from engine.storage import arrivals
from engine.storage.arrivals import Target
from engine.storage.workspace import Workspace
from engine.studies.analysis import Request
from engine.studies.direction import Macro
from tests.series import business_days, random_walk, series_of

DAYS = business_days(1010)
CLOSE = random_walk(1010, volatility=0.01).round(2)
INDEX, OIL = series_of(DAYS, CLOSE, name="Index"), series_of(DAYS, random_walk(1010, 7), name="Oil")
OLD = slice(1000)


@pytest.fixture
def workspace(tmp_path):
    made = Workspace.new(tmp_path / "w.siftcast")
    made.add(Request(INDEX.take(OLD), macros=(Macro("oil", OIL.take(OLD), 3),)), ImportChoices())
    return made


def drop(workspace, *downloads, target=None):
    return arrivals.place(workspace, [(each, ImportChoices()) for each in downloads], target, 1, Progress())


def test_a_newer_download_joins_its_series_and_pins_the_test_spans(workspace):
    (arrival,) = drop(workspace, replace(INDEX.take(slice(900, None)), name="download (3)"))
    request = workspace.load(1).request
    assert (arrival.id, arrival.news) == (1, "Index: 10 rows added.")
    assert np.array_equal(request.series.close, CLOSE)
    assert (request.settings.scoring.test_from, request.settings.direction.test_from) == (
        DAYS[704].item(),
        DAYS[800].item(),
    )


def test_a_macro_input_is_updated_in_the_same_drop(workspace):
    drop(workspace, OIL, INDEX)
    request = workspace.load(1).request
    assert (len(request.series), len(request.macros[0].series), request.macros[0].lag_days) == (1010, 1010, 3)
    assert len(workspace.listing()) == 1


def test_revised_history_waits_for_the_users_word(workspace):
    close = CLOSE.copy()
    close[950] += 0.5
    (arrival,) = drop(workspace, series_of(DAYS, close))
    plan = arrival.match.plan
    assert (plan.revised_times, plan.before, plan.after) == (DAYS[950], CLOSE[950], close[950])
    assert len(workspace.load(1).request.series) == 1000
    assert arrivals.accept(workspace, arrival).news == "Index: 10 rows added and 1 row revised."
    assert np.array_equal(workspace.load(1).request.series.close, close)


@pytest.mark.parametrize(("factor", "digits"), [(0.98731, 6), (0.98731, 2), (1 / 3, 2), (10, 2)])
@pytest.mark.parametrize("start", [0, 990])
def test_a_dividend_or_split_is_no_revision(factor, digits, start):
    download = series_of(DAYS, (CLOSE * factor).round(digits)).take(slice(start, None))
    plan = plan_update(INDEX.take(OLD), download)
    assert (len(plan.revised_times), plan.added) == (0, 10)
    ratios = plan.series.close[OLD] / CLOSE[OLD]
    assert ratios == pytest.approx(ratios[0], rel=1e-14)
    assert ratios[0] == pytest.approx(factor, rel=1e-4)


def test_a_correction_that_adds_nothing_is_seen():
    close = CLOSE[990:1000].copy()
    close[-1] += 0.3
    assert plan_update(INDEX.take(OLD), series_of(DAYS[990:1000], close)).after == close[-1]


def test_a_download_without_overlap_is_asked_about_unless_dropped_on_its_row(workspace):
    week = INDEX.take(slice(1000, None))
    assert drop(workspace, week)[0].match.plan.follows
    assert drop(workspace, week, target=Target(1))[0].news == "Index: 10 rows added."


def test_other_series_and_excerpts_get_rows_of_their_own(workspace):
    other = series_of(DAYS, random_walk(1010, 9), name="Other")
    drop(workspace, other.take(slice(500)), INDEX.take(slice(300)), other.take(slice(490, None)))
    assert [
        (listed.name, len(workspace.load(listed.id).request.series)) for listed in workspace.listing()
    ] == [
        ("Index", 1000),
        ("Other", 1010),
        ("Index", 300),
    ]
    with pytest.raises(InputError, match="not one series"):
        drop(workspace, other, target=Target(1))


def test_the_same_file_again_changes_nothing(workspace):
    assert drop(workspace, INDEX.take(OLD))[0].news == "Index: nothing new."
    assert (len(workspace.listing()), workspace.load(1).revision) == (1, 0)
