from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from engine import progress
from engine.progress import Cancelled, Progress, TimeLeft, Workload


def test_stages_weigh_as_much_as_they_turn_out_to_take(monkeypatch):
    clock = iter([0, 1, 1, 4, 4, 94])
    monkeypatch.setattr(progress, "perf_counter", lambda: next(clock))
    workload = Workload(sifting=100, fitting=10, spared=0)
    with workload.doing("sifting", 10):
        pass
    assert workload.share() == 0
    with workload.doing("fitting", 1):
        pass
    assert workload.share() == pytest.approx((1 + 3) / (10 + 30))
    with workload.doing("fitting", 9):
        pass
    assert workload.share() == pytest.approx((1 + 93) / (10 + 93))


def test_time_left_forgets_a_slow_start():
    marks = [(0, 0), *((10 + second, second / 100) for second in range(1, 26))]
    clock = iter(now for now, _ in marks)
    time_left = TimeLeft(lambda: next(clock))
    guesses = [time_left.seconds_after(done) for _, done in marks]
    assert guesses[0] is None
    assert guesses[-1] == pytest.approx(75)


@pytest.mark.parametrize("cancel", [False, True])
def test_paused_work_waits_until_it_is_resumed_or_cancelled(cancel):
    whole = Progress()
    whole.paused.set()
    with ThreadPoolExecutor(1) as worker:
        inner = worker.submit(whole.split(1, 1)[0].muted().check)
        waited = not wait([inner], 0.05).done
        (whole.cancelled.set if cancel else whole.paused.clear)()
    assert waited
    assert isinstance(inner.exception(), Cancelled) == cancel
