"""Prints and draws error against time for Biritz, DeepXDE and JAX. Run benchmarks/peers/run.

Each curve is kept in the results folder, and the tables show all that it holds for these threads.
"""

import argparse
import csv
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from measure import TRUE_PARAMETERS, Json, children_cpu_seconds, example, print_row
from race import Curve, Mark, Truth
from ratios import lead_over, least_error, seconds_to
from truths import truth_of

Curves = dict[str, dict[str, Curve]]  # By problem, then by solver.

HERE = Path(__file__).resolve().parent
PROBLEMS = ("burgers", "allen-cahn", "kovasznay", "wave", "inverse-burgers", "heat-5d")
SOLVERS = {"biritz": "Biritz", "deepxde": "DeepXDE", "jax": "JAX"}
LIMITS = {"biritz": 60, "deepxde": 400, "jax": 60}
TOLERANCES = (1e-1, 3e-2, 1e-2, 3e-3, 1e-3, 3e-4, *(10.0**-power for power in range(4, 13)))
GOALS = (1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-8)


def curve_path(name: str, solver: str, options: argparse.Namespace) -> Path:
    return Path(options.results, f"{name}.{solver}.{options.threads}.json")


def solve(problem: Json, truth: Truth, name: str, options: argparse.Namespace) -> tuple[Mark, bool]:
    """Times the whole command, with its estimates and files. Says also whether it converged."""
    with tempfile.TemporaryDirectory() as folder:
        path, out, points = (f"{folder}/{each}" for each in ("problem.json", "out", "points.csv"))
        Path(path).write_text(json.dumps(problem))
        common = ["--quiet", "--device", "cpu", "--threads", str(options.threads)]
        command = [options.program, "solve", path, "--out", out, "--json", *common]
        wall, cpu = time.perf_counter(), children_cpu_seconds()
        run = subprocess.run(command, stdout=subprocess.PIPE, check=False)
        wall, cpu = time.perf_counter() - wall, children_cpu_seconds() - cpu
        if run.returncode not in (0, 3):
            run.check_returncode()
        np.savetxt(points, truth.points, delimiter=",")
        command = [options.program, "eval", out, "--points", points, *common]
        rows = csv.DictReader(subprocess.check_output(command, text=True).splitlines())
    result = json.loads(run.stdout)
    fields = [[float(row[field]) for field in problem.get("fields", ["u"])] for row in rows]
    constants = [result["parameters"][each]["value"] for each in TRUE_PARAMETERS.get(name, {})]
    return Mark(wall, cpu, truth.error(fields, constants)), result["converged"]


def run_biritz(name: str, problem: Json, truth: Truth, options: argparse.Namespace) -> None:
    """Tightens the tolerance until a solve misses it, or takes over a third of the limit."""
    curve = Curve(options.threads)
    problem = {key: value for key, value in problem.items() if key != "reference"}
    limit = options.biritz_seconds
    for tolerance in TOLERANCES:
        # Biritz limits its wall time, which on a busy machine is more than its CPU time.
        load = curve.marks[-1].wall_seconds / curve.seconds(curve.marks[-1]) if curve.marks else 1
        problem["solver"] = {"tolerance": tolerance, "max_seconds": limit * max(load, 1)}
        mark, has_converged = solve(problem, truth, name, options)
        curve.marks.append(mark)
        curve.note = f"down to a tolerance of {tolerance:.0e}"
        curve.note += "" if has_converged else ", which it missed"
        curve.save(curve_path(name, "biritz", options))
        if not has_converged or curve.seconds(mark) > limit / 3:
            return


def run_peer(name: str, peer: str, truth: Truth, options: argparse.Namespace) -> None:
    settings = {
        "DDE_BACKEND": "tensorflow",
        "CUDA_VISIBLE_DEVICES": "",
        "TF_CPP_MIN_LOG_LEVEL": "3",
        "OMP_NUM_THREADS": str(options.threads),
    }
    with tempfile.NamedTemporaryFile(suffix=".npz") as file:
        np.savez(file.name, **truth._asdict())
        limit = getattr(options, f"{peer}_seconds")
        arguments = (name, file.name, curve_path(name, peer, options), options.threads, limit)
        command = [sys.executable, "-B", str(HERE / f"with_{peer}.py"), *map(str, arguments)]
        run = subprocess.run(
            command, env=os.environ | settings, capture_output=True, text=True, check=False
        )
    if run.returncode != 0:
        sys.exit(f"{run.stderr}\n{SOLVERS[peer]} failed on {name}")


def figures(value: float) -> str | None:
    """To two digits, or three from 100 on."""
    if not math.isfinite(value):
        return None
    return f"{float(f'{value:.3g}'):,.0f}" if value >= 10 else f"{value:.2g}"


def scientific(error: float) -> str | None:
    return f"{error:.1e}".replace("e-0", "e-") if math.isfinite(error) else None


def print_head(*heads: str) -> None:
    print()
    print_row(*heads)
    print_row(*["---"] * len(heads))


def print_times(curves: Curves) -> None:
    goals = (f"{goal:.0e}".replace("e-0", "e-") for goal in GOALS)
    print_head("Problem", "Seconds to", *goals, "Least error", "Run")
    for name, solvers in curves.items():
        for solver, curve in solvers.items():
            times = (figures(seconds_to(goal, curve.history())) for goal in GOALS)
            least = scientific(least_error(curve.history()))
            print_row(f"`{name}`", SOLVERS[solver], *times, least, curve.note)


def print_leads(peer: str, curves: Curves) -> None:
    leads = {
        name: lead_over(solvers[peer].history(), solvers["biritz"].history())
        for name, solvers in curves.items()
        if {peer, "biritz"} <= solvers.keys()
    }
    if not leads:
        return
    theirs = (f"{SOLVERS[peer]}'s error", "Its seconds")
    ours = ("Biritz's seconds to that", "Times sooner", "Biritz's error in that time")
    print_head("Problem", *theirs, *ours, "Times smaller")
    for name, lead in leads.items():
        times = map(figures, (lead.peer_seconds, lead.seconds, lead.sooner))
        errors = scientific(lead.error), figures(lead.closer)
        print_row(f"`{name}`", scientific(lead.peer_error), *times, *errors)
    for label, summary in (("Median", statistics.median), ("Worst", min)):
        sooner = summary([lead.sooner for lead in leads.values()])
        closer = summary([lead.closer for lead in leads.values()])
        print_row(label, "", "", "", f"**{figures(sooner)}**", "", f"**{figures(closer)}**")


def draw(curves: Curves, threads: int, path: Path) -> None:
    columns = min(len(curves), 3)
    rows = math.ceil(len(curves) / columns)
    figure = Figure(figsize=(0.6 + 3.2 * columns, 0.8 + 2.7 * rows), dpi=100, layout="constrained")
    lines = {}
    for place, (name, solvers) in enumerate(curves.items(), 1):
        axes = figure.add_subplot(rows, columns, place, title=name)
        for solver, curve in solvers.items():
            style = f"C{list(SOLVERS).index(solver)}{'o' if solver == 'biritz' else '-'}"
            seconds, errors = zip(*curve.history(), strict=True)
            (lines[SOLVERS[solver]],) = axes.loglog(seconds, errors, style, markersize=4)
        axes.set_xlim(left=0.03)
        axes.grid(alpha=0.3)
    figure.legend(lines.values(), lines.keys(), loc="outside upper center", ncols=len(lines))
    figure.supxlabel("CPU seconds on one core" if threads == 1 else f"Seconds on {threads} cores")
    figure.supylabel("True relative error")
    figure.savefig(path)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, prog="benchmarks/peers/run")
    parser.add_argument("--program", required=True, help="a biritz program, in place of a build")
    parser.add_argument("--problems", nargs="+", choices=PROBLEMS, default=PROBLEMS)
    parser.add_argument(
        "--run", nargs="*", choices=SOLVERS, default=list(SOLVERS), help="with none, only report"
    )
    parser.add_argument("--threads", type=int, default=2, help="1 compares CPU time, not wall time")
    for solver, limit in LIMITS.items():
        parser.add_argument(f"--{solver}-seconds", type=float, default=limit, help="for each run")
    parser.add_argument("--results", type=Path, default=HERE.parents[1] / "out/peers")
    options = parser.parse_args()
    if not 1 <= options.threads <= (cores := len(os.sched_getaffinity(0))):
        parser.error(f"--threads must be from 1 to {cores}, the number of cores")
    return options


def main() -> None:
    options = parse_options()
    # XLA has no thread count to set, so all the solvers inherit the same cores.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-options.threads :])
    options.results.mkdir(parents=True, exist_ok=True)
    for name in options.problems if options.run else ():
        problem = example(name)
        truth = truth_of(name, problem)
        for solver in options.run:
            print(f"Running {SOLVERS[solver]} on {name}", file=sys.stderr)
            if solver == "biritz":
                run_biritz(name, problem, truth, options)
            else:
                run_peer(name, solver, truth, options)

    curves: Curves = {}
    for name in PROBLEMS:
        for solver in SOLVERS:
            if (path := curve_path(name, solver, options)).exists():
                curves.setdefault(name, {})[solver] = Curve.load(path)
    if not curves:
        sys.exit(f"{options.results} has no results for --threads {options.threads}")
    print_times(curves)
    print_leads("deepxde", curves)
    print_leads("jax", curves)
    draw(curves, options.threads, options.results / "peers.png")
    print(f"\nThe plot is {options.results / 'peers.png'}")


if __name__ == "__main__":
    main()
