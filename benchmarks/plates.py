"""Times the least_squares method and prints Markdown tables. Run it through benchmarks/plates."""

import argparse
import json
import math
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import plates_fem as fem
import skfem

Json = dict[str, Any]
Array = fem.Array

ROOT = Path(__file__).resolve().parent.parent
CASES: list[Json] = json.loads((ROOT / "tests/plate/cases.json").read_text())
# Biritz's default tolerance, and the least relative error that is asked of scikit-fem.
ACCURACY = 1e-6
FINEST = 1e-9
REPEATS = 3
PERFORATED: list[Json] = [{"on": "outer", "type": "clamped"}, {"type": "free"}]


@dataclass
class Rival:
    """A problem for Biritz, and the same in scikit-fem."""

    name: str
    problem: Json
    # Of the first value, from another method.
    digits: str
    meshes: fem.Meshes
    # Takes a mesh and an element.
    solve: Callable[[Any, Any], Array]


class Biritz:
    def __init__(self, program: str, threads: int) -> None:
        self.command = [program, "solve", "--json", "--quiet", "--device", "cpu"]
        self.command += ["--threads", str(threads)]

    def solve(self, problem: Json, repeats: int = 1) -> Json:
        """The result of the fastest run. Its `seconds` are the solve's, and `command` all."""
        results: list[Json] = []
        for _ in range(repeats):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "problem.json")
                path.write_text(json.dumps(problem))
                command = [*self.command, str(path), "--out", str(Path(folder, "out"))]
                start = time.perf_counter()
                run = subprocess.run(command, capture_output=True, text=True, check=False)
                if run.returncode not in (0, 3):
                    raise SystemExit(run.stderr)
                results.append({"command": time.perf_counter() - start, **json.loads(run.stdout)})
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
    times = [f"{result[key]:.3f}" for key in ("seconds", "command")]
    print_row(name, *times, result["steps"], estimate + note)


def values_of(result: Json) -> Array:
    """The frequencies, or else the deflection at the probe."""
    if "modes" in result:
        return np.array([mode["frequency"] for mode in result["modes"]])
    return np.array([result["probes"][0]["u"]])


def error_of(values: Array, truth: Array) -> float:
    return float(np.max(np.abs(values / truth - 1)))


def compare(biritz: Biritz, rival: Rival) -> None:
    ours = biritz.solve(rival.problem, REPEATS)
    # The independent reference has too few digits, so it vouches for a finer solve.
    finer = {"tolerance": ours["estimated_error"] / 10}
    truth = values_of(biritz.solve({**rival.problem, "solver": finer}))
    if abs(truth[0] - float(rival.digits)) > 2 * 10.0 ** -len(rival.digits.partition(".")[2]):
        raise SystemExit(f"{rival.name}: {truth[0]} is not the reference value {rival.digits}")

    def time_fem(label: str, element: type = fem.LocalArgyris) -> tuple[float, float]:
        """The seconds, without meshing, and the relative error."""
        start = time.perf_counter()
        values = rival.solve(rival.meshes[label], element())
        return time.perf_counter() - start, error_of(values, truth)

    runs = {label: time_fem(label) for label in rival.meshes}

    def best_for(error: float) -> str:
        """The fastest mesh that is accurate enough, or else the most accurate."""
        return min(runs, key=lambda label: (max(runs[label][1], error), runs[label][0]))

    error = error_of(values_of(ours), truth)
    labels = [best_for(ACCURACY), best_for(max(error, FINEST))]
    timings = [min(runs[label], time_fem(label), time_fem(label)) for label in labels]
    cells = [f"{took:.3f} s, {missed:.0e}" for took, missed in [(ours["seconds"], error), *timings]]
    try:
        cells.append("{:.3f} s, {:.0e}".format(*time_fem(labels[0], skfem.ElementTriArgyris)))
    except np.linalg.LinAlgError:
        cells.append("singular")
    ratios = " and ".join(f"{seconds / ours['seconds']:.1f}" for seconds, _ in timings)
    triangles = " and ".join(str(rival.meshes[label].nelements) for label in labels)
    print_row(rival.name, *cells, ratios, triangles)


def loaded_plate(domain: Json, boundary: list[Json], **more: Any) -> Json:
    equation = {"type": "plate", "rigidity": 1, "load": 1, **more}
    return {"domain": domain, "equation": equation, "boundary": boundary}


def box(low: list[float], high: list[float]) -> Json:
    return {"type": "box", "min": low, "max": high}


def slab_with_opening() -> Json:
    (left, right), (bottom, top) = fem.OPENING_X, fem.OPENING_Y
    return loaded_plate(
        {**box([0, 0], [19, 13]), "holes": [box([left, bottom], [right, top])]},
        [{"type": "free"}],
        poisson_ratio=0.2,
        supports=[{"at": pin} for pin in fem.SLAB_PINS],
    )


def rivals() -> Iterator[Rival]:
    def bent(
        name: str, problem: Json, at: list[float], digits: str, plate: fem.Plate, meshes: fem.Meshes
    ) -> Rival:
        problem = {**problem, "probes": [at]}
        return Rival(name, problem, digits, meshes, partial(plate.deflection, at=at))

    for name, supports, meshes in [
        ("clamped square", fem.clamped, fem.square_meshes()),
        ("L shape", fem.simply_supported, fem.l_shape_meshes()),
    ]:
        case = next(case for case in CASES if case["name"] == name)
        value = case["values"][0]
        yield bent(name, case["problem"], value["at"], value["is"], fem.Plate(supports), meshes)

    slab, plate = slab_with_opening(), fem.Plate(fem.on_pins, 0.2)
    yield bent("slab on twelve pins", slab, [3.5, 3.5], "16.15", plate, fem.slab_meshes())

    half = fem.HALF
    outline = [[-half, -half], [half, -half], {"through": [2 * half, 0]}]
    outline += [[half, half], [-half, half], {"through": [-2 * half, 0]}]
    stadium = loaded_plate({"type": "polygon", "vertices": outline}, [{"type": "simply_supported"}])
    plate = fem.Plate(fem.on_stadium_edge, 0.3)
    yield bent("stadium", stadium, [0, 0], "0.01064935", plate, fem.stadium_meshes())

    frequencies = partial(fem.Plate(fem.clamped).frequencies, count=6)
    yield Rival("six modes", vibrating_square(6), "5.727221", fem.square_meshes(), frequencies)


def vibrating_square(modes: int) -> Json:
    return {
        "domain": box([0, 0], [1, 1]),
        "equation": {"type": "plate", "rigidity": 1, "mass": 1},
        "boundary": [{"type": "clamped"}],
        "analysis": {"type": "vibration", "modes": modes},
    }


def gear(corners: int) -> Json:
    """A clamped polygon whose every other vertex is drawn in, which soon makes it re-entrant."""
    vertices = []
    for index in range(corners):
        radius = 1 - (index % 2) * 2 / corners
        angle = 2 * math.pi * index / corners
        vertices.append([radius * math.cos(angle), radius * math.sin(angle)])
    return loaded_plate({"type": "polygon", "vertices": vertices}, [{"type": "clamped"}])


def tube_sheet(rings: int) -> Json:
    """A clamped disc with free holes on a triangular grid, in rings about the middle one."""
    span = range(-rings, rings + 1)
    centers = [[i + j / 2, j * math.sqrt(3) / 2] for i in span for j in span if abs(i + j) <= rings]
    holes = [{"type": "ball", "center": center, "radius": 12.5 / 32} for center in centers]
    domain = {"type": "ball", "center": [0, 0], "radius": rings + 1.25, "holes": holes}
    return loaded_plate(domain, PERFORATED)


def grating(cells: int) -> Json:
    """A clamped square with a free rectangular hole in each cell."""
    span = range(cells)
    holes = [box([i + 0.3, j + 0.35], [i + 0.7, j + 0.65]) for i in span for j in span]
    return loaded_plate({**box([0, 0], [cells, cells]), "holes": holes}, PERFORATED)


def flat_slab(bays: int) -> Json:
    """A free square on a grid of pins."""
    pins = [{"at": [1 + 6 * i, 1 + 6 * j]} for i in range(bays + 1) for j in range(bays + 1)]
    side = 2 + 6 * bays
    return loaded_plate(box([0, 0], [side, side]), [{"type": "free"}], supports=pins)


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


def time_cases(biritz: Biritz) -> None:
    """Ten cases against the slowest of them alone."""
    start_table("One load case and ten, on the slab", "Loads", "Solve, s", "Command, s")
    bays = [box([x, y], [x + 6, y + 6]) for x in (0.5, 6.5, 12.5) for y in (0.5, 6.5)]
    smooth = [{"load": f"1 + {n}*x/19 - y*y/{100 + n}"} for n in range(10)]
    mixed: list[Json] = [{"load": 1}, {"load": "x/19"}]
    mixed += [{"patch_loads": [{"region": bay, "load": 1}]} for bay in bays]
    mixed += [{"point_loads": [{"at": [3, 4], "force": 1}]}]
    mixed += [{"line_loads": [{"from": [15, 8], "to": [15, 11], "load": 1}]}]
    for name, loads in [("smooth", smooth), ("even, by bay, at a point, on a line", mixed)]:
        slab = slab_with_opening()
        del slab["equation"]["load"]
        alone = [{**slab, "equation": slab["equation"] | load} for load in loads]
        singles = [biritz.solve(problem, 2) for problem in alone]
        slab["equation"]["cases"] = {f"case {n}": load for n, load in enumerate(loads)}
        ten = biritz.solve(slab, REPEATS)
        times = [(max(one[key] for one in singles), ten[key]) for key in ("seconds", "command")]
        print_row(name, *(f"{one:.2f} and {all_ten:.2f}" for one, all_ten in times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the biritz program")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--theories", action="store_true", help="time the networks' plates instead")
    parser.add_argument("--quick", action="store_true", help="leave out 91 and 217 holes")
    options = parser.parse_args()
    biritz = Biritz(options.program, options.threads)
    if options.theories:
        time_theories(biritz)
        return

    columns = [f"scikit-fem to {ACCURACY:g}", "To Biritz's error", "As shipped"]
    title = "The time and the error of a deflection, or of the worst frequency"
    start_table(title, "Plate", "Biritz", *columns, "Ratios", "Triangles")
    for rival in rivals():
        compare(biritz, rival)

    columns = ["Solve, s", "Command, s", "Levels", "Estimated error"]
    start_table("The 2-D reference cases", "Case", *columns)
    for case in CASES:
        if len(case["values"][0]["at"]) == 2:
            print_result(case["name"], biritz.solve(case["problem"]))

    start_table("Growth", "Plate", *columns)
    print_result("slab on twelve pins", biritz.solve(slab_with_opening(), REPEATS))
    print_result("100 pins", biritz.solve(flat_slab(9)))
    for modes in (6, 50):
        print_result(f"{modes} modes", biritz.solve(vibrating_square(modes), REPEATS))
    for corners in (10, 20, 40):
        print_result(f"{corners} corners", biritz.solve(gear(corners)))
    print_result("9 rectangular holes", biritz.solve(grating(3)))
    for rings in (1, 3) if options.quick else (1, 3, 5, 8):
        sheet = tube_sheet(rings)
        print_result(f"{len(sheet['domain']['holes'])} round holes", biritz.solve(sheet))
    time_cases(biritz)

    start_table("The paper's examples", "Example", "Seconds", "REL")
    for number in (1, 2, 3):
        result = biritz.solve(json.loads((ROOT / f"examples/example{number}.json").read_text()))
        print_row(number, f"{result['seconds']:.3f}", f"{result['rel']:.0e}")


if __name__ == "__main__":
    main()
