import threading
from contextlib import closing

from deskhand.ui.threads.collector import Collector


def test_garbage_that_a_worker_makes_is_collected_on_the_ui_thread(qtbot):
    threads = []

    class Loop:
        def __init__(self):
            self.itself = self

        def __del__(self):
            threads.append(threading.current_thread())

    def litter():
        for _ in range(5000):
            Loop()

    with closing(Collector()):
        worker = threading.Thread(target=litter)
        worker.start()
        worker.join()
        qtbot.waitUntil(lambda: len(threads) == 5000)
    assert set(threads) == {threading.main_thread()}
