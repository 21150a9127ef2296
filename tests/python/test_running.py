"""Options, progress, signals, threads and forks."""

import _thread
import ctypes
import io
import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import hpgc

UNARY = np.random.default_rng(0).integers(0, 100, (200, 200, 2))
# Trying all its labellings takes seconds.
SLOW = hpgc.Model(np.random.default_rng(0).random((4, 7, 2)))


class Stop(Exception):
    pass


def stop(*_):
    raise Stop


def answer(threads=2):
    cut = hpgc.cut_grid(UNARY, 20, threads=threads)
    return cut.flow, cut.labels.tobytes()


@pytest.mark.parametrize(
    ("error", "options"),
    [
        (TypeError, {"thread": 2}),
        (TypeError, {"allocator": None}),
        (TypeError, {"threads": 1.5}),
        (ValueError, {"threads": -1}),
        (ValueError, {"scheduler": "fast"}),
        (ValueError, {"pin": "anywhere"}),
        (OverflowError, {"threads": 2**32 + 1}),
        (OverflowError, {"memory_limit": -1}),
        (MemoryError, {"memory_limit": 1000}),
    ],
)
def test_bad_options(error, options):
    with pytest.raises(error):
        hpgc.cut_grid(UNARY, **options)


def test_progress_rises_to_one_on_the_calling_thread():
    seen = []
    hpgc.cut_grid(UNARY, 20, progress=lambda *at: seen.append((*at, threading.get_ident())))
    fractions, stages, threads = zip(*seen, strict=True)
    assert (fractions[0], fractions[-1], stages[-1]) == (0, 1, "done")
    assert list(fractions) == sorted(fractions)
    assert set(threads) == {threading.get_ident()}


@pytest.mark.parametrize("total", [None, 7])
def test_a_tqdm_bar_is_filled(total):
    with pytest.importorskip("tqdm").tqdm(total=total, file=io.StringIO()) as bar:
        hpgc.cut_grid(UNARY, 20, progress=bar)
        assert bar.n == bar.total == (total or 100)


def test_an_exception_from_any_callback_is_raised():
    expected, handler = answer(), signal.getsignal(signal.SIGINT)
    with pytest.raises(Stop):
        hpgc.cut_grid(UNARY, 20, progress=stop)
    with pytest.raises(Stop):
        hpgc.label(hpgc.Model(UNARY), method="expansion", after_cycle=stop)
    with pytest.raises(Stop):
        hpgc.label(hpgc.Model(lambda label: stop() if label else UNARY[..., 0], labels=3))
    assert (answer(), signal.getsignal(signal.SIGINT)) == (expected, handler)


@pytest.mark.filterwarnings("error")  # pytest warns of an exception that ctypes drops
@pytest.mark.parametrize("callbacks", [False, True])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGUSR1])
def test_a_signal_ends_the_call(number, callbacks):
    """The thread that sends it can run only because the call has let go of the GIL."""
    costs = np.random.default_rng(1).integers(0, 100, (8, 300, 300))
    lazy = hpgc.Model(lambda label: costs[label % 8], "linear", labels=4000)
    model, method = (lazy, "expansion") if callbacks else (SLOW, "exhaustive")
    handler = signal.default_int_handler if number == signal.SIGINT else stop
    earlier = signal.signal(number, handler)
    began, stages = threading.Event(), set()
    sender = threading.Thread(
        target=lambda: (began.wait(), time.sleep(0.03), _thread.interrupt_main(number))
    )
    sender.start()
    try:
        with pytest.raises(KeyboardInterrupt if number == signal.SIGINT else Stop):
            hpgc.label(model, method=method, progress=lambda _, at: (stages.add(at), began.set()))
        assert "done" not in stages
    finally:
        sender.join()
        signal.signal(number, earlier)


def test_any_threads_and_any_callers_give_the_same_bytes():
    mask = os.sched_getaffinity(0)
    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(answer, [1, 2, 8] * 3)) == {answer()}
    assert os.sched_getaffinity(0) == mask


def test_after_a_fork_and_beside_the_hosts_openmp():
    openmp, team = ctypes.CDLL("libgomp.so.1"), []
    region = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: team.append(answer()))
    openmp.GOMP_parallel(region, None, 2, 0)
    assert team == [answer()] * 2
    with multiprocessing.get_context("fork").Pool(2) as pool:
        children = pool.map_async(answer, [2, 2])
        assert [answer()] * 2 == children.get(60) == team
