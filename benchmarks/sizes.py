"""Times each feature at a usual size and at a large one. benchmarks/sizes runs it."""

import argparse
import json
import os
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import biritz

Json = dict[str, Any]

ROD: Json = {"type": "box", "min": [0], "max": [1]}
SQUARE: Json = {"type": "box", "min": [0, 0], "max": [1, 1]}


def pendulum(span: int) -> list[Json]:
    equation = "u'' + 0.02*u' + sin(u) = 0"
    return [{"time": [0, span], "equation": equation, "initial": ["u = 2", "u' = 0"]}]


def thermal_wave(days: int) -> list[Json]:
    ends = [{"on": "xmin", "condition": "u = sin(2*pi*t)"}, {"on": "xmax", "condition": "u_x = 0"}]
    heat = {"equation": "u_t = 0.3*u_xx", "initial": "u = 0", "boundary": ends}
    return [{"domain": ROD, "time": [0, days], **heat}]


def decay_chain(count: int) -> list[Json]:
    fields = [f"c{n}" for n in range(count)]
    chain = list(zip(fields, ["0", *fields], strict=False))
    return [
        {
            "fields": fields,
            "domain": ROD,
            "time": [0, 1],
            "equation": [f"{c}_t = 0.1*{c}_xx + 3*({parent} - {c}^2)" for c, parent in chain],
            "initial": [f"{c} = 1 + cos({1 + n % 3}*pi*x)/2" for n, c in enumerate(fields)],
            "boundary": [{"condition": [f"{c}_x = 0" for c in fields]}],
        }
    ]


def diffusivity_from_data(rows: int) -> list[Json]:
    """Writes the data to the current folder."""
    random = np.random.default_rng(0)
    x, t = random.uniform(size=(2, rows))
    u = sum(np.exp(-0.05 * (n * np.pi) ** 2 * t) * np.sin(n * np.pi * x) / n for n in (1, 3))
    table = np.stack([x, t, u + random.normal(0, 0.01, rows)], axis=1)
    np.savetxt("data.csv", table, fmt="%.6f", delimiter=",", header="x,t,u", comments="")
    return [
        {
            "parameters": {"k": 0.1},
            "domain": ROD,
            "time": [0, 1],
            "equation": "u_t = k*u_xx",
            "boundary": [{"condition": "u = 0"}],
            "data": [{"file": "data.csv", "noise": 0.01}],
        }
    ]


def uncertain_rod(count: int) -> list[Json]:
    terms = " + ".join(f"a{n}*cos({n}*pi*x)/{2 * n * n}" for n in range(1, count + 1))
    return [
        {
            "ranges": {f"a{n}": [-1, 1] for n in range(1, count + 1)},
            "domain": ROD,
            "equation": f"-diff(exp({terms})*u_x, x) = 1",
            "boundary": [{"condition": "u = 0"}],
        }
    ]


def plate(domain: Json, edges: str, **more: object) -> Json:
    equation = {"type": "plate", "rigidity": 1, **more}
    return {"domain": domain, "equation": equation, "boundary": [{"type": edges}]}


def slab(count: int) -> list[Json]:
    rows = round(count**0.5)
    pins = [{"at": [1 + 7 * (n // rows), 1 + 5 * (n % rows)]} for n in range(count)]
    corner = [side + 1 for side in pins[-1]["at"]]
    return [plate(SQUARE | {"max": corner}, "free", load=1, supports=pins)]


def modes(count: int) -> list[Json]:
    panel = plate(SQUARE | {"max": [1.7, 1]}, "clamped", mass=1)
    return [panel | {"analysis": {"type": "vibration", "modes": count}}]


def plate_sweep(count: int) -> list[Json]:
    return [plate(SQUARE | {"max": [1 + n / count, 1]}, "clamped", load=1) for n in range(count)]


def equation_sweep(count: int) -> list[Json]:
    logistic = {"time": [0, 5], "initial": "u = 0.1"}
    return [logistic | {"equation": f"u' = {1 + n / count}*u*(1 - u)"} for n in range(count)]


FEATURES: dict[str, tuple[Callable[[int], list[Json]], int, int]] = {
    "pendulum-seconds": (pendulum, 20, 200),
    "heat-cycles": (thermal_wave, 2, 20),
    "fields": (decay_chain, 1, 5),
    "data-rows": (diffusivity_from_data, 10_000, 100_000),
    "ranges": (uncertain_rod, 1, 10),
    "supports": (slab, 9, 100),
    "modes": (modes, 5, 50),
    "plate-sweep": (plate_sweep, 100, 1000),
    "equation-sweep": (equation_sweep, 100, 1000),
}


def time_command(arguments: list[str]) -> tuple[float, float]:
    """Its seconds and its peak of memory, in MB."""
    # The peak of a direct child would count this process's memory too.
    command = ["time", "--quiet", "--format", "%M", "--output", "kilobytes", *arguments]
    start = time.perf_counter()
    run = subprocess.run(command, stdout=subprocess.DEVNULL, check=False)
    seconds = time.perf_counter() - start
    if run.returncode not in (0, 3):
        run.check_returncode()
    return seconds, int(Path("kilobytes").read_text()) / 1000


def measure(problems: list[Json], options: argparse.Namespace) -> list[str]:
    """In the current folder. The command also draws the pictures and writes the report."""
    paths = [f"{index}.json" for index in range(len(problems))]
    for path, problem in zip(paths, problems, strict=True):
        Path(path).write_text(json.dumps(problem))
    threads = str(options.threads)
    cpp = float(subprocess.check_output([options.program, threads, *paths]))

    start = time.perf_counter()
    solutions = (
        biritz.solve(path, threads=options.threads, device="cpu", quiet=True) for path in paths
    )
    missed = sum(not solution.result["converged"] for solution in solutions)
    python = time.perf_counter() - start

    command = [options.command, "solve", "--quiet", "--device", "cpu", "--threads", threads]
    runs = [time_command([*command, path, "--out", Path(path).stem]) for path in paths]
    seconds, memory = zip(*runs, strict=True)
    times = (f"{each:.2f}" for each in (cpp, python, sum(seconds)))
    return [*times, f"{max(memory):.0f}", str(missed)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", required=True, help="built from solve.cpp")
    parser.add_argument("--command", required=True, help="the biritz program")
    parser.add_argument("--features", nargs="+", choices=FEATURES, default=FEATURES)
    parser.add_argument("--threads", type=int, default=0, help="0 means all cores")
    options = parser.parse_args()

    warnings.simplefilter("ignore", biritz.ConvergenceWarning)
    print("| Feature | Size | C++, s | Python, s | Command, s | MB | Not converged |")
    print("| --- " * 7 + "|")
    for name in options.features:
        problems_of, *sizes = FEATURES[name]
        for size in sizes:
            with tempfile.TemporaryDirectory() as folder:
                os.chdir(folder)
                cells = measure(problems_of(size), options)
            print("|", " | ".join([name, f"{size:,}", *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
