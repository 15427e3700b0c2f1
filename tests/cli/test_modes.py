"""What is reported of vibration and buckling."""

import json
from pathlib import Path

import meshio
import numpy as np
import pytest
from support import Json, assert_pictures, columns, refusal, run, save, solve

GALLERY = Path(__file__).parents[2] / "examples/gallery"
BEAM: Json = {
    "domain": {"type": "box", "min": [0], "max": [1]},
    "equation": {"type": "plate", "rigidity": 4, "mass": 1},
    "boundary": [{"type": "simply_supported"}],
    "analysis": {"type": "vibration", "modes": 7},
    "probes": [[0.25]],
}


def test_the_frequencies_and_shapes_of_a_beam() -> None:
    result = solve(BEAM)

    frequencies = [mode["frequency"] for mode in result["modes"]]
    assert frequencies == pytest.approx(np.pi * np.arange(1, 8) ** 2)
    assert max(mode["estimated_error"] for mode in result["modes"]) == result["estimated_error"]
    assert result["probes"][0]["mode1"] == pytest.approx(0.5**0.5)
    assert_pictures("run", "solution", "modes-7-7", "convergence")
    assert set(meshio.read("run/solution.vtk").point_data) == {f"mode{n}" for n in range(1, 8)}

    found = columns(run("eval", "run", "--grid", 9, "--fields", "mode2").stdout)
    assert np.abs(found["mode2"]) == pytest.approx(np.abs(np.sin(2 * np.pi * found["x"])), abs=1e-5)
    assert "mode7" in columns(run("eval", "run", "--grid", 2).stdout)
    assert "mode1 to mode7" in refusal("eval", "run", "--grid", 2, "--fields", "mode8")


@pytest.mark.parametrize(
    ("name", "key"), [("panel-vibration", "frequency"), ("web-buckling", "load_factor")]
)
def test_the_examples(name: str, key: str) -> None:
    problem = json.loads((GALLERY / f"{name}.json").read_text())

    values = [mode[key] for mode in solve(problem)["modes"]]

    assert len(values) == problem["analysis"]["modes"]
    assert values == sorted(values)
    assert_pictures("run", "solution", "convergence")
    shapes = columns(run("eval", "run", "--grid", 41).stdout)
    assert np.nanmax(np.abs(shapes["mode1"])) == pytest.approx(1, abs=0.02)


def test_check_states_the_eigenproblem() -> None:
    text = run("check", save(BEAM)).stdout
    assert "(2π frequency)² u" in text and "a mass of 1 per length" in text
    assert "load = 0" not in text

    text = run("check", save(BEAM | {"analysis": {"type": "buckling", "nx": -3}})).stdout
    assert "factor nx u_xx" in text and "a compression of 3" in text


def test_a_mass_is_no_load() -> None:
    static = {key: value for key, value in BEAM.items() if key != "analysis"}

    assert "Its weight is not added to the load" in run("check", save(static)).stderr
