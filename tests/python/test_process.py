"""Living in Python's process: its streams, signals, threads and forks."""

import contextlib
import io
import multiprocessing
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from support import CHECKPOINT, MODEL, POISSON, TINY_NET

import biritz

pytestmark = pytest.mark.filterwarnings("ignore::biritz.ConvergenceWarning")
ENDLESS = 10**9


class ImpatientTerminal(io.StringIO):
    """Presses Ctrl-C once it has seen progress."""

    def isatty(self) -> bool:
        return True

    def write(self, text: str) -> int:
        count = super().write(text)
        if self.getvalue().count("step ") == 1:
            signal.raise_signal(signal.SIGINT)
        return count


@pytest.fixture(autouse=True)
def with_ctrl_c() -> None:
    # A shell's background jobs ignore it.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def test_progress_goes_to_sys_stderr_and_ctrl_c_stops_the_run() -> None:
    with contextlib.redirect_stderr(ImpatientTerminal()) as shown, pytest.raises(KeyboardInterrupt):
        biritz.solve(TINY_NET, steps=ENDLESS, threads=1)

    assert f"/{ENDLESS}" in shown.getvalue()


def test_other_threads_run_during_training(capfd: pytest.CaptureFixture[str]) -> None:
    def interrupt_once_training() -> None:
        while not Path("run", CHECKPOINT).exists():
            time.sleep(0.01)
        signal.raise_signal(signal.SIGINT)

    threading.Thread(target=interrupt_once_training, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        biritz.solve(TINY_NET, steps=ENDLESS, threads=1, out="run", quiet=True)

    shown = capfd.readouterr().err
    assert "Interrupted at step" in shown
    assert "%" not in shown


def test_an_interrupted_run_resumes_to_the_same_model() -> None:
    options = {"steps": 5000, "device": "cpu", "threads": 1}
    with contextlib.redirect_stderr(ImpatientTerminal()), pytest.raises(KeyboardInterrupt):
        biritz.solve(TINY_NET, out="run", **options)
    assert "interrupted" in biritz.load("run").result["reason"]

    biritz.solve(TINY_NET, out="run", resume=True, **options)

    biritz.solve(TINY_NET, **options).save(MODEL)
    assert Path("run", MODEL).read_bytes() == Path(MODEL).read_bytes()


def test_a_run_needs_no_stderr(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(sys, "stderr", None)
    for _ in range(2):  # The second has an earlier run to tell of.
        assert biritz.solve(POISSON, out="run", threads=1).result["converged"]


def scaled(factor: int) -> biritz.Solution:
    problem = POISSON | {"exact": f"{factor}*exp(x)*cos(y)"}
    return biritz.solve(problem, device="cpu", threads=2)


def test_solves_side_by_side_in_threads() -> None:
    with ThreadPoolExecutor(3) as pool:
        found = [solution([0, 0]) for solution in pool.map(scaled, range(1, 7))]

    np.testing.assert_allclose(found, range(1, 7), rtol=1e-5)


def test_forked_workers_solve_after_their_parent_has() -> None:
    scaled(1)(np.zeros((1000, 2)), threads=2)

    with multiprocessing.get_context("fork").Pool(2) as pool:
        solutions = pool.map_async(scaled, [2, 3]).get(timeout=120)

    np.testing.assert_allclose([s([0, 0]) for s in [*solutions, scaled(4)]], [2, 3, 4], rtol=1e-5)
