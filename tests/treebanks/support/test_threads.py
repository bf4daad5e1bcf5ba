import gc
import multiprocessing
import threading
import time

import pytest

from treebanks.support.threads import in_turn, ordered_map


def threads_of_a_map():
    both = threading.Barrier(2, timeout=30)
    return set(ordered_map(lambda _: (both.wait(), threading.current_thread())[1], range(2), 2))


def test_the_next_map_uses_the_same_threads():
    assert threads_of_a_map() == threads_of_a_map()


def test_a_map_inside_a_map_has_threads_of_its_own():
    assert list(ordered_map(lambda _: len(threads_of_a_map()), range(4), 2)) == [2] * 4


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_forked_child_starts_its_own_threads():
    threads_of_a_map()
    child = multiprocessing.get_context("fork").Process(target=threads_of_a_map, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_a_map_that_the_garbage_collector_ends_spoils_no_later_one():
    cycle = [ordered_map(abs, range(100), 2)]
    cycle.append(cycle)
    next(cycle[0])
    del cycle
    gc.collect()
    assert len(threads_of_a_map()) == 2


def test_a_closed_map_leaves_no_work_running():
    started, ended = [], []

    def work(number):
        started.append(number)
        time.sleep(0.01)
        ended.append(number)

    results = ordered_map(work, range(1000), 2, ahead=100)
    next(results)
    results.close()
    assert sorted(started) == sorted(ended)


def test_items_finish_in_order_however_long_they_take_to_prepare():
    finished = []
    in_turn(time.sleep, lambda delay, _: finished.append(delay), [0.05, 0.02, 0], 3)
    assert finished == [0.05, 0.02, 0]


def test_a_failure_does_not_leave_later_items_waiting():
    with pytest.raises(ZeroDivisionError):
        in_turn(lambda number: 1 / number, lambda *_: None, [1, 0, 2, 3], 2)
