"""Times `Solution::evaluate`, `solution(points)` and `biritz eval`. benchmarks/python runs it."""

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
    time_span = [solution.problem["time"]] if "time" in solution.problem else []
    low, high = np.transpose([*zip(box["min"], box["max"], strict=True), *time_span])
    drawn = np.random.default_rng(0).uniform(low, high, (count, len(low)))
    inside = drawn[np.isfinite(solution(drawn))]
    return np.resize(inside, drawn.shape)


def best_seconds(solution: biritz.Solution, options: argparse.Namespace) -> tuple[float, ...]:
    """Of C++, of Python and of the command, which take turns. The command reads and writes text."""
    points = points_inside(solution, options.points)
    cpp = python = command = math.inf
    with tempfile.TemporaryDirectory() as folder:
        model, table = Path(folder, "model.safetensors"), Path(folder, "points")
        solution.save(model)
        points.tofile(table)
        np.savetxt(f"{table}.csv", points, fmt="%.9g", delimiter=",")
        arguments = ["eval", str(model), f"--points={table}.csv", f"--threads={options.threads}"]
        for _ in range(options.repeats):
            printed = subprocess.check_output([options.program, model, table, str(options.threads)])
            seconds, total = map(float, printed.split())
            cpp = min(cpp, seconds)

            start = time.perf_counter()
            u = solution(points, threads=options.threads)
            python = min(python, time.perf_counter() - start)
            np.testing.assert_allclose(u.sum(), total, rtol=1e-6)

            start = time.perf_counter()
            subprocess.run([options.command, *arguments], stdout=subprocess.DEVNULL, check=True)
            command = min(command, time.perf_counter() - start)
    return cpp, python, command


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", required=True, help="built from evaluate.cpp")
    parser.add_argument("--command", required=True, help="the biritz program")
    parser.add_argument("--points", type=int, default=1_000_000)
    parser.add_argument("--threads", type=int, default=0, help="0 means all cores")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    # A network costs as much to evaluate after two steps as when it is trained.
    warnings.simplefilter("ignore", biritz.ConvergenceWarning)
    solutions = {
        "Steel plate": biritz.solve(EXAMPLES / "gallery/steel-plate.json", quiet=True),
        "Burgers": biritz.solve(EXAMPLES / "equations/burgers.json", quiet=True),
        "Example 1, FCDNN": biritz.solve(
            EXAMPLES / "example1.json", method="fcdnn", steps=2, quiet=True
        ),
    }
    print(f"| {options.points:,} points | C++ | Python | Command |\n| --- | --- | --- | --- |")
    for name, solution in solutions.items():
        print(f"| {name} |", *(f"{seconds:.3f} s |" for seconds in best_seconds(solution, options)))


if __name__ == "__main__":
    main()
