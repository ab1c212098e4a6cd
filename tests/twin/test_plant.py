import threading
import time

import pytest

from twin import paced
from twin.plant import Plant


def test_two_tasks_keep_their_own_pace():
    plant, times_s = Plant(), {3: [], 5: []}

    def tick(period_s):
        for _ in range(3):
            plant.sleep(period_s)
            times_s[period_s].append(plant.now_s())

    plant.run([lambda: tick(3), lambda: tick(5)])
    assert times_s == {3: [3, 6, 9], 5: [5, 10, 15]}


def test_a_failure_unwinds_the_other_task_which_may_still_wait():
    plant, cleaned_at_s = Plant(), []

    def fail():
        plant.sleep(2.5)
        raise KeyError("first")

    def work():
        try:
            for _ in range(100):
                plant.sleep(1)
        finally:
            plant.sleep(1)
            cleaned_at_s.append(plant.now_s())

    with pytest.raises(KeyError, match="first"):
        plant.run([work, fail])
    assert cleaned_at_s == [4]


def test_only_a_task_may_wait():
    with pytest.raises(RuntimeError, match="only a task"):
        Plant().sleep(1)


def test_a_paced_plant_is_woken_for_what_a_caller_makes_due(monkeypatch):
    monkeypatch.setattr(paced, "IDLE_S", 600)
    origin_s, failures, has_happened = time.monotonic(), [], threading.Event()
    plant = paced.PacedPlant(lambda: time.monotonic() - origin_s, failures.append, lambda: None)
    plant.start()
    for _ in range(2):  # by the second time it is asleep for certain
        has_happened.clear()
        with plant.entered():
            plant.env.timeout(0.01).callbacks.append(lambda _: has_happened.set())
        assert has_happened.wait(60)
    monkeypatch.undo()
    with plant.entered():
        plant.env.timeout(0)
    plant.close()
    assert not failures
