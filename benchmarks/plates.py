"""Times the least_squares method and prints Markdown tables. Run it through benchmarks/plates."""

import argparse
import json
import math
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import plates_fem

Json = dict[str, Any]

ROOT = Path(__file__).resolve().parent.parent
CASES: list[Json] = json.loads((ROOT / "tests/plate/cases.json").read_text())
# The relative error in the deflection at which the two programs are compared.
ACCURACY = 1e-6
REPEATS = 3


class Biritz:
    def __init__(self, program: str, threads: int) -> None:
        self.command = [program, "solve", "--json", "--quiet", "--device", "cpu"]
        self.command += ["--threads", str(threads)]

    def solve(self, problem: Json, repeats: int = 1) -> Json:
        """The result of the fastest run. Its seconds are those of the solve itself."""
        results: list[Json] = []
        for _ in range(repeats):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "problem.json")
                path.write_text(json.dumps(problem))
                command = [*self.command, str(path), "--out", str(Path(folder, "out"))]
                run = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
                if run.returncode not in (0, 3):
                    run.check_returncode()
                results.append(json.loads(run.stdout))
        return min(results, key=lambda result: result["seconds"])


def start_table(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    print_row(*columns)
    print_row(*["---"] * len(columns))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_result(name: str, result: Json) -> None:
    estimate = f"{result['estimated_error'] or math.nan:.0e}"
    note = "" if result["converged"] else ", not converged"
    print_row(name, f"{result['seconds']:.3f}", result["steps"], estimate + note)


def time_fem(mesh: Any, clamped: bool, at: list[float], truth: float) -> tuple[float, float]:
    """The seconds, without meshing, and the relative error."""
    start = time.perf_counter()
    value = plates_fem.deflection(mesh, clamped, at)
    return time.perf_counter() - start, abs(value / truth - 1)


def compare(biritz: Biritz, name: str, meshes: dict[str, Any], clamped: bool) -> None:
    case = next(case for case in CASES if case["name"] == name)
    at, digits = case["values"][0]["at"], case["values"][0]["is"]
    problem = {**case["problem"], "probes": [at]}
    ours = biritz.solve(problem, REPEATS)
    # The independent reference has too few digits, so it vouches for a finer solve.
    finer = {"tolerance": ours["estimated_error"] / 30}
    truth = biritz.solve({**problem, "solver": finer})["probes"][0]["u"]
    if abs(truth - float(digits)) > 10.0 ** (2 - len(digits)):
        raise SystemExit(f"{name}: {truth} is not the reference value {digits}")
    our_error = abs(ours["probes"][0]["u"] / truth - 1)

    runs = {label: time_fem(mesh, clamped, at, truth) for label, mesh in meshes.items()}
    # The fastest mesh that is accurate enough, or else the most accurate.
    best = min(runs, key=lambda label: (max(runs[label][1], ACCURACY), runs[label][0]))
    seconds, error = min(time_fem(meshes[best], clamped, at, truth) for _ in range(REPEATS))
    cells = [f"{ours['seconds']:.3f}", f"{our_error:.0e}", f"{seconds:.3f}", f"{error:.0e}"]
    print_row(name, *cells, f"{meshes[best].nelements} triangles: {best}")


def loaded_plate(domain: Json, boundary: list[Json]) -> Json:
    equation = {"type": "plate", "rigidity": 1, "load": 1}
    return {"domain": domain, "equation": equation, "boundary": boundary}


def gear(corners: int) -> Json:
    """A clamped polygon whose every other vertex is drawn in, which soon makes it re-entrant."""
    vertices = []
    for index in range(corners):
        radius = 1 - (index % 2) * 2 / corners
        angle = 2 * math.pi * index / corners
        vertices.append([radius * math.cos(angle), radius * math.sin(angle)])
    return loaded_plate({"type": "polygon", "vertices": vertices}, [{"type": "clamped"}])


def perforated(count: int) -> Json:
    """A simply supported rectangle with free round holes."""
    centers = [[1 + index // 2, 1 + index % 2] for index in range(count)]
    holes = [{"type": "ball", "center": center, "radius": 0.25} for center in centers]
    domain = {"type": "box", "min": [0, 0], "max": [6, 3], "holes": holes}
    return loaded_plate(domain, [{"on": "outer", "type": "simply_supported"}, {"type": "free"}])


def time_theories(biritz: Biritz) -> None:
    columns = ["Seconds", "Estimated error", "Error of u", "Error of mx"]
    start_table("The plates that networks solve", "Plate", *columns)
    for case in json.loads((ROOT / "tests/plate/theories.json").read_text()):
        result = biritz.solve({**case["problem"], "probes": [case["at"]]})
        found, known = result["probes"][0], case["values"]
        errors = [f"{abs(found[q] / known[q] - 1):.0e}" if q in known else "" for q in ("u", "mx")]
        note = "" if result["converged"] else ", not converged"
        estimate = f"{result['estimated_error']:.1e}{note}"
        print_row(case["name"], f"{result['seconds']:.1f}", estimate, *errors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the biritz program")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--theories", action="store_true", help="time the networks' plates instead")
    options = parser.parse_args()
    biritz = Biritz(options.program, options.threads)
    if options.theories:
        time_theories(biritz)
        return

    columns = ["Biritz, s", "Error", "scikit-fem, s", "Error", "Its best mesh"]
    start_table(f"The deflection to {ACCURACY:g}", "Plate", *columns)
    compare(biritz, "clamped square", plates_fem.square_meshes(), clamped=True)
    compare(biritz, "L shape", plates_fem.l_shape_meshes(), clamped=False)

    columns = ["Seconds", "Levels", "Estimated error"]
    start_table("The 2-D reference cases", "Case", *columns)
    for case in CASES:
        if len(case["values"][0]["at"]) == 2:
            print_result(case["name"], biritz.solve(case["problem"]))

    start_table("Growth", "Plate", *columns)
    for corners in (6, 10, 20, 40):
        print_result(f"{corners} corners", biritz.solve(gear(corners)))
    for holes in (1, 2, 5, 10):
        print_result(f"{holes} hole{'s' if holes > 1 else ''}", biritz.solve(perforated(holes)))

    start_table("The paper's examples", "Example", "Seconds", "REL")
    for number in (1, 2, 3):
        result = biritz.solve(json.loads((ROOT / f"examples/example{number}.json").read_text()))
        print_row(number, f"{result['seconds']:.3f}", f"{result['rel']:.0e}")


if __name__ == "__main__":
    main()
