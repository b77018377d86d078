import threading

import pytest

from storyforge.events import ChangeNotifier
from storyforge.plugins.tasks import MAX_HUNG_CALL_COUNT, Task, TaskQueue, TaskState
from tests.plugins.support import wait_for_result, wait_until


@pytest.fixture
def release():
    event = threading.Event()
    yield event
    event.set()


def test_submit_runs_queued_tasks_by_raised_priority(release):
    order = []
    with TaskQueue("test", ChangeNotifier(), 1, 60) as queue:
        queue.submit(Task("blocker", release.wait))
        for key, priority in (("a", 2), ("b", 1), ("c", 2), ("c", 0), ("b", 3)):
            queue.submit(Task(key, lambda key=key: order.append(key), (priority,)))
        release.set()
        wait_until(lambda: len(order) == 3)

    assert order == ["c", "b", "a"]


def test_submit_runs_next_task_after_timeout(release):
    with TaskQueue("test", ChangeNotifier(), 1, 0.02) as queue:
        queue.submit(Task("hung", release.wait))
        has_run = threading.Event()
        queue.submit(Task("next", has_run.set))
        wait_until(has_run.is_set)

        assert isinstance(queue.get_state("hung").error, TimeoutError)


def test_submit_starts_no_thread_past_hung_limit(release):
    started = []
    with TaskQueue("test", ChangeNotifier(), 1, 0.01) as queue:
        for index in range(MAX_HUNG_CALL_COUNT + 2):
            queue.submit(Task(str(index), lambda: started.append(None) or release.wait()))
        state = wait_for_result(lambda: queue.get_state(str(MAX_HUNG_CALL_COUNT + 1)))
        wait_until(lambda: len(started) >= MAX_HUNG_CALL_COUNT)

    assert isinstance(state.error, TimeoutError)
    assert len(started) == MAX_HUNG_CALL_COUNT


def test_submit_after_close_does_nothing():
    queue = TaskQueue("test", ChangeNotifier(), 1, 60)
    queue.close()

    assert queue.submit(Task("late", pytest.fail)) == TaskState()
