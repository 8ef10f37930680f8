"""Threads and signals. The endless calls end only if the GIL is free and the signal is heard."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Timer, main_thread

import ecphor
import numpy as np
import pytest

# These have no energy to lower, so a state may go round in a circle.
RESTLESS = {"similarity": "minerva", "competition": "power", "power": 2, "output": "sign"}


def interrupted(call, handler=signal.default_int_handler):
    """Another Python thread sends the signal, which it can do only if the call has let go."""
    previous = signal.signal(signal.SIGINT, handler)
    timer = Timer(0.1, signal.pthread_kill, [main_thread().ident, signal.SIGINT])
    timer.start()
    try:
        call()
    finally:
        timer.cancel()
        timer.join()
        signal.signal(signal.SIGINT, previous)


@pytest.fixture
def endless():
    """A memory, and the arguments of a retrieval from it that goes round in a circle."""
    memory = ecphor.Memory.of([[1, 2], [-3, -1]], threads=2)
    options = RESTLESS | {"steps": 10**15}
    assert not memory.retrieve([1, -1], **RESTLESS).converged
    return memory, [1, -1], options


def test_a_retrieval_and_a_batch_stop_and_the_memory_goes_on(endless):
    memory, cue, options = endless
    with pytest.raises(KeyboardInterrupt):
        interrupted(lambda: memory.retrieve(cue, **options))
    with pytest.raises(KeyboardInterrupt):
        interrupted(lambda: memory.retrieve_each([cue] * 50, **options))
    assert memory.retrieve([-3, -1]).nearest == 1


def test_a_sweep_stops(rng):
    traces = rng.normal(size=(4000, 64))
    with pytest.raises(KeyboardInterrupt):
        interrupted(lambda: ecphor.hierarchy(traces, betas=np.geomspace(0.1, 1, 2000)))


def test_a_batch_of_images_stops(numerals):
    engine, images = ecphor.Engine("digits", threads=2), [numerals[0]] * 20_000
    with pytest.raises(KeyboardInterrupt):
        interrupted(lambda: engine.memorize_each(images, keep=97))
    assert engine.memorize(numerals[0], keep=20).cells == 20


def test_a_handler_that_uses_the_busy_object_gets_an_error(endless):
    memory, cue, options = endless
    with pytest.raises(ecphor.Error, match="handler"):
        interrupted(lambda: memory.retrieve(cue, **options), lambda *_: len(memory))


def test_threads_that_share_an_object_get_the_answers_of_one(rng, numerals):
    traces = rng.normal(size=(400, 64))
    memory, store = ecphor.Memory(400, 64), ecphor.Store(model="digits")

    def use(index):
        id = memory.store(traces[index])
        assert memory.retrieve(traces[index], beta=5).nearest == id
        if index < len(numerals):
            assert store.remember(numerals[index], keep=20).id == store.search(numerals[index]).id
        return id

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(use, range(400))) == list(range(400))


def test_python_exits_cleanly_while_a_daemon_thread_is_calling():
    script = """
import threading, ecphor
memory, started = ecphor.Memory.of([[1.0], [2.0]]), threading.Event()
def loop():
    while True:
        memory.retrieve([1.0])
        started.set()
threading.Thread(target=loop, daemon=True).start()
started.wait()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")
