"""`max_seconds`, Ctrl-C and a lack of memory end work that would take minutes."""

import json
import os
import resource
import signal
import subprocess
from pathlib import Path

from support import CHECKPOINT, MODEL, POISSON, SQUARE, Json, command, run, save, solve

HUGE_STEP: Json = POISSON | {"solver": {"method": "fcdnn", "interior_points": 100_000_000}}


def test_time_runs_out_within_a_step() -> None:
    result = solve(HUGE_STEP, "--set", "solver.max_seconds=0.01", status=3)
    assert result["reason"].startswith("solver.max_seconds ran out at step 0")


def test_time_runs_out_within_the_first_level() -> None:
    centres = [[(i + 0.5) / 6, (j + 0.5) / 6] for i in range(6) for j in range(6)]
    problem = {
        "domain": SQUARE
        | {"holes": [{"type": "ball", "center": c, "radius": 0.03} for c in centres]},
        "equation": {"type": "plate", "rigidity": 1, "load": 1},
        "boundary": [{"type": "clamped"}],
        "solver": {"max_seconds": 0.01},
    }
    result = solve(problem, status=3)
    assert result["outcome"] == "not_converged"
    assert "max_seconds ran out" in result["reason"]
    assert Path("run", MODEL).exists() == (result["steps"] > 0)


def test_a_signal_ends_a_step() -> None:
    arguments = command("solve", save(HUGE_STEP), "--out", "run", "--json")
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stderr is not None
        assert b"step 0" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        result = json.loads(process.communicate()[0])
    assert (process.returncode, result["steps"]) == (130, 0)
    assert Path("run", CHECKPOINT).exists()


def test_a_small_address_space_is_refused() -> None:
    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (350_000_000, 350_000_000))

    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    done = run("solve", save(POISSON), status=2, preexec_fn=limit, env=environment)
    assert "ulimit" in done.stderr


def test_a_setting_that_the_method_ignores_is_noted() -> None:
    result = solve(POISSON | {"solver": {"learning_rate": 0.1, "steps": 5, "tolerance": 1e-5}})
    assert result["notes"] == ['least_squares ignores steps and learning_rate in "solver"']
