"""Prints the time, the estimate, the true error and the verdict of typed equations.

Run benchmarks/equations/run. The exit status is 1 if a run converged to a wrong answer.
"""

import argparse
import json
import math
import resource
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from references import REFERENCES, measurements

Json = dict[str, Any]

EXAMPLES = Path(__file__).resolve().parents[2] / "examples/equations"
TOLERANCES = {
    "burgers": (1e-3, 1e-5, 1e-6),
    "allen-cahn": (2e-4, 2e-5),
    "kdv": (2e-4,),
    "schrodinger": (2e-4,),
    "wave": (1e-7,),
    "helmholtz": (1e-7,),
    "kovasznay": (1e-6,),
    "cavity": (1e-3,),
    "heat-5d": (1e-5,),
    "inverse-burgers": (1e-5,),
    "inverse-burgers-noisy": (1e-2,),
    "inverse-field": (2e-2,),
    "eigenvalue": (1e-9,),
}
TRUE_PARAMETERS = {
    "inverse-burgers": {"c": 1, "nu": 0.01 / math.pi},
    "inverse-burgers-noisy": {"c": 1, "nu": 0.01 / math.pi},
    "eigenvalue": {"lambda": 5.783185962946785},
}


@dataclass
class Case:
    name: str
    problem: Json
    tolerance: float
    parameters: dict[str, float] = field(default_factory=dict)  # The true ones.
    no_answer: bool = False  # It has no solution, or many.


@dataclass
class Outcome:
    case: Case
    result: Json
    cpu_seconds: float

    @property
    def estimate(self) -> float | None:
        return self.result.get("estimated_error")

    @property
    def error(self) -> float | None:
        return self.result.get("relative_l2")

    def parameter_misses(self) -> list[tuple[str, float, float]]:
        """For each trained constant, its relative error and that error over its deviation."""
        misses = []
        for name, found in self.result.get("parameters", {}).items():
            if name in self.case.parameters:
                miss = abs(found["value"] - self.case.parameters[name])
                deviations = miss / (found.get("deviation") or math.nan)
                misses.append((name, miss / abs(self.case.parameters[name]), deviations))
        return misses

    @property
    def verdict(self) -> str:
        if not self.result["converged"]:
            return "not converged"
        is_noisy = any("noise" in data for data in self.case.problem.get("data", []))
        is_off = any(
            deviations > 3 if is_noisy else miss > self.case.tolerance
            for _, miss, deviations in self.parameter_misses()
        )
        is_wrong = self.case.no_answer or is_off or (self.error or 0) > self.case.tolerance
        return "WRONG" if is_wrong else "converged"


def example(name: str) -> Json:
    problem: Json = json.loads((EXAMPLES / f"{name}.json").read_text())
    for data in problem.get("data", []):
        data["file"] = str(EXAMPLES / data["file"])
    return problem


def example_cases() -> list[Case]:
    cases = []
    for name, tolerances in TOLERANCES.items():
        problem = example(name)
        cases += [Case(name, problem, each, TRUE_PARAMETERS.get(name, {})) for each in tolerances]
    return cases


def cases_in(path: Path) -> list[Case]:
    """The file maps names to problems, each of which may say what to "expect" of it."""
    cases = []
    for name, problem in json.loads(path.read_text()).items():
        if data := measurements(name):
            problem["data"] = [data]
        tolerance = problem.get("solver", {}).get("tolerance", 1e-3)
        cases.append(Case(name, problem, tolerance, **problem.pop("expect", {})))
    return cases


@cache
def checked_reference(name: str) -> tuple[Json, float]:
    """With its relative change from a coarser one."""
    coarse, fine = REFERENCES[name](1), REFERENCES[name](2)
    fields = [key for key in fine if key not in ("x", "y", "t")]
    change = np.linalg.norm([fine[key] - coarse[key] for key in fields])
    size = np.linalg.norm([fine[key] for key in fields])
    return {key: values.tolist() for key, values in fine.items()}, float(change / size)


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def solve(case: Case, seed: int, options: argparse.Namespace) -> Outcome:
    problem = dict(case.problem)
    limits = {"tolerance": case.tolerance, "max_seconds": options.seconds, "seed": seed}
    problem["solver"] = problem.get("solver", {}) | limits
    if case.name in REFERENCES:
        problem["reference"], change = checked_reference(case.name)
        if change > case.tolerance / 4:
            sys.exit(f"The reference of {case.name} is only good to {change:.1e}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "problem.json")
        path.write_text(json.dumps(problem))
        command = [options.program, "solve", str(path), "--out", f"{folder}/out", "--json"]
        command += ["--quiet", "--device", "cpu", "--threads", str(options.threads)]
        before = children_cpu_seconds()
        run = subprocess.run(command, stdout=subprocess.PIPE, check=False)
        seconds = children_cpu_seconds() - before
    # A refusal has printed its cause.
    result = json.loads(run.stdout or "{}")
    return Outcome(case, {"converged": False} | result, seconds)


def print_row(*cells: object) -> None:
    print("|", " | ".join("–" if cell is None else str(cell) for cell in cells), "|", flush=True)


def print_outcome(outcome: Outcome) -> None:
    notes = [
        f"{name} is off by {miss:.1e}, or {deviations:.1f} deviations"
        for name, miss, deviations in outcome.parameter_misses()
    ]
    errors = (outcome.case.tolerance, outcome.estimate, outcome.error)
    print_row(
        outcome.case.name,
        f"{outcome.result.get('seconds', 0):.1f}",
        f"{outcome.cpu_seconds:.1f}",
        *(error and f"{error:.1e}" for error in errors),
        outcome.verdict,
        "; ".join([*notes, *filter(None, [outcome.result.get("reason")])]),
    )


def print_summary(outcomes: list[Outcome]) -> None:
    verdicts = [outcome.verdict for outcome in outcomes]
    counts = [f"{verdicts.count(each)} {each}" for each in ("converged", "not converged", "WRONG")]
    print(f"\nOf {len(outcomes)} runs: {', '.join(counts)}.")
    ratios = [each.estimate / each.error for each in outcomes if each.estimate and each.error]
    if ratios:
        print(
            f"The estimate was {min(ratios):.2g} to {max(ratios):.2g} times the true error, with a "
            f"median of {statistics.median(ratios):.2g}. Of {len(ratios)}, "
            f"{sum(ratio < 1 for ratio in ratios)} were too low, and "
            f"{sum(ratio > 5 for ratio in ratios)} more than 5 times too high."
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the biritz program")
    parser.add_argument("names", nargs="*", help="the problems to run; by default all")
    parser.add_argument("--set", type=Path, help="a file of problems, in place of the examples")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seconds", type=float, default=120, help="the limit on each run")
    parser.add_argument("--seeds", type=int, default=1, help="the runs of each problem")
    options = parser.parse_intermixed_args()

    cases = cases_in(options.set) if options.set else example_cases()
    if unknown := set(options.names) - {case.name for case in cases}:
        parser.error(f"there is no problem named {', '.join(sorted(unknown))}")
    heads = ("Problem", "Seconds", "Of CPU", "Tolerance", "Estimate", "Error", "Verdict", "Notes")
    print_row(*heads)
    print_row(*["---"] * len(heads))
    outcomes = []
    for case in cases:
        for seed in range(options.seeds if case.name in (options.names or [case.name]) else 0):
            outcomes.append(solve(case, seed, options))
            print_outcome(outcomes[-1])
    print_summary(outcomes)
    sys.exit(any(outcome.verdict == "WRONG" for outcome in outcomes))


if __name__ == "__main__":
    main()
