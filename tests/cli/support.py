"""Runs the program under test, and holds the small problems that the tests share."""

import csv
import io
import json
import os
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

BIRITZ = Path(os.environ.get("BIRITZ", Path(__file__).parents[2] / "build/apps/biritz")).resolve()
BUILD = BIRITZ.parents[1]
EMULATE = BIRITZ.parents[1] / "tests/emulator/emulate"
MODEL = "model.safetensors"
CHECKPOINT = "checkpoint.safetensors"

Json = dict[str, Any]
Completed = subprocess.CompletedProcess[str]

SQUARE: Json = {"type": "box", "min": [0, 0], "max": [1, 1]}
POISSON: Json = {
    "domain": SQUARE,
    "equation": {"type": "poisson"},
    "boundary": [{"type": "dirichlet"}],
    "exact": "exp(x)*cos(y)",
    "probes": [[0.25, 0.5], [1, 1]],
}
HEAT: Json = {
    "fields": ["T"],
    "domain": {"type": "box", "min": [0], "max": [1]},
    "time": [0, 1],
    "equation": "T_t = T_xx/pi^2",
    "initial": "T = sin(pi*x)",
    "boundary": [{"condition": "T = 0"}],
    "reference": "exp(-t)*sin(pi*x)",
    "probes": [[0.5, 0.5]],
}
# A step of this net takes microseconds.
TINY_NET: Json = {
    "domain": {"type": "box", "min": [0] * 4, "max": [1] * 4},
    "equation": {"type": "biharmonic"},
    "boundary": [{"type": "navier"}],
    "exact": "1 + x1^2 - x2*x3",
    "solver": {
        "method": "fcdnn",
        "widths": [4, 8],
        "interior_points": 32,
        "boundary_points": 16,
        "test_points": 50,
        "learning_rate": 0.01,
        "steps": 2000,
    },
}


def command(*arguments: object) -> list[str]:
    return [str(BIRITZ), *map(str, arguments), "--device", "cpu", "--threads", "1"]


def run(*arguments: object, status: int | tuple[int, ...] = 0, **options: Any) -> Completed:
    """Runs biritz in the current folder, and checks its exit status."""
    done = subprocess.run(
        command(*arguments), capture_output=True, text=True, timeout=300, check=False, **options
    )
    assert done.returncode in (status if isinstance(status, tuple) else (status,)), done.stderr
    return done


def refusal(*arguments: object) -> str:
    """The message of a command that must be turned down as bad input."""
    done = run(*arguments, status=2)
    assert done.stdout == ""
    return done.stderr


def save(problem: Json, name: str = "problem.json") -> str:
    Path(name).write_text(json.dumps(problem))
    return name


def solve(problem: Json, *arguments: object, status: int | tuple[int, ...] = 0) -> Json:
    """Solves into the folder `run`, and returns the result."""
    done = run("solve", save(problem), "--out", "run", "--json", *arguments, status=status)
    result: Json = json.loads(done.stdout)
    return result


def columns(text: str) -> dict[str, NDArray[np.float64]]:
    header, *rows = csv.reader(io.StringIO(text))
    return {name: np.array([float(row[i]) for row in rows]) for i, name in enumerate(header)}


def assert_pictures(folder: str, *names: str) -> None:
    """Checks that the folder has just these pictures, and that each shows something."""
    assert {path.stem for path in Path(folder).glob("*.png")} == set(names)
    for name in names:
        with Image.open(Path(folder, f"{name}.png")) as image:
            pixels = np.asarray(image).astype(int)
        assert min(pixels.shape[:2]) >= 300
        assert np.count_nonzero(np.ptp(pixels, axis=2) > 30) > 20, f"{name} has no colour"
