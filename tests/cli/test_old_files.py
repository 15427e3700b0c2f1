"""Files that earlier releases wrote must still open. Never write these fixtures again.

Beside each model lie the values that `eval` gave for it when it was made.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from support import CHECKPOINT, columns, run, save

FIXTURES = Path(__file__).with_name("fixtures")


@pytest.mark.parametrize("name", ["format-1/network", "format-1/plate", "format-1/beam"])
def test_a_model_gives_the_same_values(name: str) -> None:
    recorded = FIXTURES / f"{name}.csv"
    model = recorded.with_suffix(".safetensors")

    done = run("eval", model, "--points", recorded, "--fields", "u,laplacian")

    values = columns(done.stdout)
    for key, expected in columns(recorded.read_text()).items():
        np.testing.assert_allclose(values[key], expected, atol=1e-5 * np.nanmax(np.abs(expected)))


def test_a_checkpoint_resumes() -> None:
    Path("run").mkdir()
    shutil.copy(FIXTURES / "format-1" / CHECKPOINT, "run")
    with safe_open(f"run/{CHECKPOINT}", "numpy") as file:
        problem = json.loads(file.metadata()["problem"])
    del problem["solver"]["max_seconds"]  # It stopped the run that made the fixture.

    done = run("solve", save(problem), "--out", "run", "--resume", "--json", status=(0, 3))

    result = json.loads(done.stdout)
    assert "Resuming" in done.stderr
    assert result["steps"] == problem["solver"]["steps"]
    assert result["rel"] < 0.1


def test_a_gauss_newton_checkpoint_resumes_to_a_tighter_tolerance() -> None:
    Path("run").mkdir()
    shutil.copy(FIXTURES / "format-1" / f"gauss-newton-{CHECKPOINT}", f"run/{CHECKPOINT}")
    with safe_open(f"run/{CHECKPOINT}", "numpy") as file:
        problem = json.loads(file.metadata()["problem"])
        earlier_history = file.get_tensor("history")
    problem["solver"]["tolerance"] = 1e-4

    done = run("solve", save(problem), "--out", "run", "--resume", "--json")

    assert json.loads(done.stdout)["relative_l2"] < 1e-4
    losses = columns(Path("run/history.csv").read_text())["loss"]
    np.testing.assert_array_equal(losses[: len(earlier_history)], earlier_history[:, 2])
