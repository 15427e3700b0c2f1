"""The points on which everyone is judged, and the true solutions there."""

import numpy as np
from measure import TRUE_PARAMETERS, Json
from race import Table, Truth
from references import REFERENCES, Columns, even_points


def kovasznay() -> Columns:
    across, up = even_points()
    x, y = 1.5 * across - 0.5, 2 * up - 0.5
    k = 20 - np.hypot(20, 2 * np.pi)
    wake = np.exp(k * x + 2j * np.pi * y)
    u, v, p = 1 - wake.real, k / (2 * np.pi) * wake.imag, -np.expm1(2 * k * x) / 2
    return {"x": x, "y": y, "u": u, "v": v, "p": p}


def wave() -> Columns:
    x, t = even_points()
    low, high = (np.sin(n * np.pi * x) * np.cos(2 * n * np.pi * t) for n in (1, 4))
    return {"x": x, "t": t, "u": low + high / 2}


def heat_5d() -> Columns:
    share, t = even_points()
    radius = share ** (1 / 5)
    directions = np.random.default_rng(1).normal(size=(5, t.size))
    space = radius * directions / np.linalg.norm(directions, axis=0)
    coordinates = {f"x{axis + 1}": values for axis, values in enumerate(space)}
    return coordinates | {"t": t, "u": np.exp(radius**2 / 2 + t)}


FORMULAS = {"kovasznay": kovasznay, "wave": wave, "heat-5d": heat_5d}


def truth_of(name: str, problem: Json) -> Truth:
    columns = FORMULAS[name]() if name in FORMULAS else REFERENCES[name](2)
    fields = [columns.pop(field) for field in problem.get("fields", ["u"])]
    samples: Table = np.empty(0)
    if "data" in problem:
        samples = np.loadtxt(problem["data"][0]["file"], delimiter=",", skiprows=1)
    constants = np.array(list(TRUE_PARAMETERS.get(name, {}).values()))
    points = np.column_stack(list(columns.values()))
    return Truth(points, np.column_stack(fields), constants, samples)
