"""Times `solution(points)` against C++'s `Solution::evaluate`. benchmarks/python runs it."""

import argparse
import math
import subprocess
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import biritz

EXAMPLES = Path(__file__).parents[1] / "examples"


def points_inside(solution: biritz.Solution, count: int) -> NDArray[np.float64]:
    """Python skips the points in a hole, which would favour it."""
    box = solution.problem["domain"]
    drawn = np.random.default_rng(0).uniform(box["min"], box["max"], (count, len(box["min"])))
    inside = drawn[np.isfinite(solution(drawn))]
    return np.resize(inside, drawn.shape)


def best_seconds(solution: biritz.Solution, options: argparse.Namespace) -> tuple[float, float]:
    """Of C++ and of Python, which take turns."""
    points = points_inside(solution, options.points)
    cpp = python = math.inf
    with tempfile.TemporaryDirectory() as folder:
        model, table = Path(folder, "model.safetensors"), Path(folder, "points")
        solution.save(model)
        points.tofile(table)
        for _ in range(options.repeats):
            printed = subprocess.check_output([options.program, model, table, str(options.threads)])
            seconds, total = map(float, printed.split())
            cpp = min(cpp, seconds)

            start = time.perf_counter()
            u = solution(points, threads=options.threads)
            python = min(python, time.perf_counter() - start)
            np.testing.assert_allclose(u.sum(), total, rtol=1e-6)
    return cpp, python


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", required=True, help="built from evaluate.cpp")
    parser.add_argument("--points", type=int, default=1_000_000)
    parser.add_argument("--threads", type=int, default=0, help="0 means all cores")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    # A network costs as much to evaluate after two steps as when it is trained.
    warnings.simplefilter("ignore", biritz.ConvergenceWarning)
    solutions = {
        "Steel plate": biritz.solve(EXAMPLES / "gallery/steel-plate.json", quiet=True),
        "Example 1, FCDNN": biritz.solve(
            EXAMPLES / "example1.json", method="fcdnn", steps=2, quiet=True
        ),
    }
    print(f"| {options.points:,} points | C++ | Python | Ratio |\n| --- | --- | --- | --- |")
    for name, solution in solutions.items():
        cpp, python = best_seconds(solution, options)
        print(f"| {name} | {cpp:.3f} s | {python:.3f} s | {python / cpp:.2f} |")


if __name__ == "__main__":
    main()
