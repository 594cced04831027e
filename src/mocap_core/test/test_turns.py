import threading

from harness.processes import wait_for
from mocap_core.turns import Turn


def test_a_thread_that_waits_goes_before_the_one_that_just_had_its_turn():
    turn, order = Turn(), []

    def wait():
        with turn:
            order.append("waited")

    other = threading.Thread(target=wait)
    with turn:
        other.start()
        wait_for(turn._queue.locked, "the other thread to wait")
    with turn:
        order.append("came back")
    other.join()
    assert order == ["waited", "came back"]
