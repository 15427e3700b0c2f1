"""Typed equations from Python, with arrays in place of files."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from support import HEAT, Json

import biritz

DECAY: Json = {"parameters": {"k": 1}, "time": [0, 1], "equation": "u_t = -k*u"}
TIMES = np.linspace(0, 1, 24)
VALUES = np.exp(-2 * TIMES)


def solve(problem: Json) -> biritz.Solution:
    return biritz.solve(problem, device="cpu", threads=1, quiet=True)


@pytest.mark.parametrize(
    "table",
    [
        {"t": TIMES, "u": VALUES},
        {"t": TIMES[:, np.newaxis], "u": VALUES},
        {"t": TIMES.reshape(4, 6), "u": VALUES.reshape(4, 6)},
        np.rec.fromarrays([VALUES, TIMES], names=["u", "t"]),
        {"file": Path("measured.csv")},
    ],
)
def test_data_come_as_arrays_or_a_path(table: Any) -> None:
    np.savetxt("measured.csv", np.stack([TIMES, VALUES], axis=1), delimiter=",", header="t,u")
    solution = solve(DECAY | {"data": [table]})
    assert solution.result["parameters"]["k"]["value"] == pytest.approx(2, rel=3e-3)
    assert solution([0.5]) == pytest.approx([np.exp(-1)], rel=3e-3)


def test_arrays_that_do_not_match_are_refused() -> None:
    with pytest.raises(ValueError, match=r"data\[0\]"):
        solve(DECAY | {"data": [{"t": TIMES.reshape(4, 6), "u": VALUES.reshape(6, 4)}]})


def test_a_saved_model_keeps_its_table_and_what_training_found() -> None:
    rate = {"t": TIMES, "rate": 1 + TIMES}
    changes = {"tables": {"rate": rate}, "equation": "u_t = -k*rate(t)*u"}
    solution = solve(DECAY | changes | {"data": [{"t": TIMES, "u": np.exp(-2 * TIMES - TIMES**2)}]})
    solution.save("model.safetensors")
    for copy in biritz.load("model.safetensors"), pickle.loads(pickle.dumps(solution)):
        for key in "parameters", "losses", "choices":
            assert copy.result[key] == solution.result[key] != {}
        assert copy.evaluate([0.5], "k*rate(t)")["k*rate(t)"] == pytest.approx([3], rel=3e-3)
        assert copy.picture("fit") == solution.picture("fit")


def test_a_point_is_space_and_then_time() -> None:
    solution = solve(HEAT)
    assert (solution.inputs, solution.fields) == (["x", "t"], ["T"])
    x, t = np.meshgrid([0.25, 0.5], [0, 0.5, 1])
    points = np.stack([x, t], axis=-1)
    assert solution(points) == pytest.approx(np.exp(-t) * np.sin(np.pi * x), abs=3e-3)
    assert list(solution.evaluate(points, ["T_x, min(T, 0)", "residual"])) == [
        "T_x",
        "min(T, 0)",
        "residual",
    ]
    assert solution.picture() == solution.picture("T") != solution.picture("snapshots")
    with pytest.raises(ValueError, match="snapshots"):
        solution.picture("fit")


def test_several_fields_come_along_a_last_axis() -> None:
    solution = solve(
        {
            "fields": ["q", "p"],
            "time": [0, 1],
            "equation": ["q_t = p", "p_t = -q"],
            "initial": ["q = 1", "p = 0"],
        }
    )
    expected = np.stack([np.cos(TIMES), -np.sin(TIMES)], axis=-1)
    assert solution(TIMES) == pytest.approx(expected, abs=3e-3)
