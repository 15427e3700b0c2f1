"""Files that earlier releases wrote must still open. Never write these fixtures again.

Beside each model lie the values that `eval` gave for it when it was made.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from support import CHECKPOINT, columns, refusal, run, save

FIXTURES = Path(__file__).with_name("fixtures")


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("network", "u,laplacian"),
        ("plate", "u,laplacian"),
        ("beam", "u,laplacian"),
        ("windows", "u,laplacian"),
        ("lifted", "u,laplacian"),
        ("cases", "u,moments"),  # Their envelope, which reads them all.
        ("modes", "modes"),
        ("buckling", "modes"),
        ("supports", "u,moments"),  # With an arc, a fillet and a line load too.
    ],
)
def test_a_model_gives_the_same_values(name: str, fields: str) -> None:
    recorded = FIXTURES / "format-1" / f"{name}.csv"
    model = recorded.with_suffix(".safetensors")

    done = run("eval", model, "--points", recorded, "--fields", fields)

    values = columns(done.stdout)
    for key, expected in columns(recorded.read_text()).items():
        np.testing.assert_allclose(values[key], expected, atol=1e-5 * np.nanmax(np.abs(expected)))


@pytest.mark.parametrize(
    ("name", "warning"),
    [
        ("strip", '"poisson_ratio"'),
        ("no-section", '"width"'),
        ("index", "x[1] has two readings"),
        ("rough-exact", '"reference"'),
        ("chords", '"smooth"'),
        ("unjudged", "did not converge"),
    ],
)
def test_a_model_with_a_guessed_meaning_keeps_it_and_says_so(name: str, warning: str) -> None:
    recorded = FIXTURES / "format-1" / f"{name}.csv"
    expected = columns(recorded.read_text())
    # Moments show that a beam keeps its rigidity. At a plate's corners they are now set apart.
    fields = "u" if "y" in expected else "u,moments"

    done = run(
        "eval", recorded.with_suffix(".safetensors"), "--points", recorded, "--fields", fields
    )

    assert warning in done.stderr
    for key, values in columns(done.stdout).items():
        np.testing.assert_allclose(values, expected[key], atol=1e-5 * np.nanmax(np.abs(values)))


def test_a_stored_plate_withholds_the_shear_that_had_not_converged() -> None:
    # Its u is (x - 1.03)/((x - 1.03)^2 + y^2) on the unit disc, so the true shear is 0.
    model = FIXTURES / "format-1" / "rough-shear.safetensors"
    Path("points.csv").write_text("x,y\n1,0\n0,0\n")

    done = run("eval", model, "--points", "points.csv", "--fields", "moments,shear")

    values = columns(done.stdout)
    assert np.isnan(values["qx"][0])
    assert values["mx"][1] == pytest.approx(0.7 * 2 / 1.03**3, rel=1e-2)
    assert "have not converged" in done.stderr


def test_a_checkpoint_with_a_guessed_meaning_resumes() -> None:
    Path("run").mkdir()
    shutil.copy(FIXTURES / "format-1" / f"index-{CHECKPOINT}", f"run/{CHECKPOINT}")
    with safe_open(f"run/{CHECKPOINT}", "numpy") as file:
        path = save(json.loads(file.metadata()["problem"]))

    assert "two readings" in refusal("solve", path, "--out", "new")
    assert "no checkpoint" in refusal("solve", path, "--out", "new", "--resume")
    result = json.loads(run("solve", path, "--out", "run", "--resume", "--json").stdout)

    assert result["probes"][0]["u"] == pytest.approx(0.25, abs=0.02)
    assert [warning["name"] for warning in result["warnings"]] == ["two_readings"]


def test_a_checkpoint_resumes_with_the_defaults_that_it_began_with() -> None:
    Path("run").mkdir()
    shutil.copy(FIXTURES / "format-1" / CHECKPOINT, "run")
    with safe_open(f"run/{CHECKPOINT}", "numpy") as file:
        problem = json.loads(file.metadata()["problem"])
    del problem["solver"]["max_seconds"]  # It stopped the run that made the fixture.

    done = run("solve", save(problem), "--out", "run", "--resume", "--json", status=(0, 3))

    result = json.loads(done.stdout)
    assert "Resuming" in done.stderr
    assert result["steps"] == problem["solver"]["steps"]
    assert result["rel"] == pytest.approx(0.0244844, rel=1e-2)  # As release 0.2 ends this run.


def test_reproduce_resumes_with_the_recipe_that_it_began_with() -> None:
    Path("run").mkdir()
    checkpoint = "run/checkpoint-fcdnn.safetensors"
    shutil.copy(FIXTURES / "format-1" / f"example2-{CHECKPOINT}", checkpoint)
    again = ["reproduce", "--example", 2, "--method", "fcdnn", "--out", "run", "--resume"]
    for setting in ["widths=[8,8]", "interior_points=40", "boundary_points=20"]:
        again += ["--set", f"solver.{setting}"]

    assert "solver.steps" in refusal(*again)
    again += ["--steps", 3000]
    assert "solver.learning_rate" in refusal(*again, "--set", "solver.learning_rate=1e-3")
    done = run(*again, "--json")

    (result,) = json.loads(done.stdout)
    assert "Resuming" in done.stderr
    assert result["steps"] == 3000
    assert result["rel"] < 0.06  # Where the fixture stopped.
    with safe_open(checkpoint, "numpy") as file:
        solver = json.loads(file.metadata()["problem"])["solver"]
    assert solver["learning_rate"] == 2e-4
    assert "normalize" not in solver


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
