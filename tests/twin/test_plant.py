import pytest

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
