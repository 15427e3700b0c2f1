"""What is reported of plates and beams, against closed forms."""

import json
from pathlib import Path

import meshio
import numpy as np
import pytest
from support import SQUARE, Json, assert_pictures, columns, refusal, run, save, solve

NU = 0.3
DISC: Json = {
    "domain": {"type": "ball", "center": [0, 0], "radius": 1},
    "equation": {
        "type": "plate",
        "youngs_modulus": 12 * (1 - NU**2) / 0.1**3,  # So that D = 1.
        "thickness": 0.1,
        "poisson_ratio": NU,
        "load": 1,
    },
    "boundary": [{"type": "clamped"}],
    "probes": [[0, 0], [1, 0]],
}


def near(value: object) -> object:
    return pytest.approx(value, rel=1e-4, abs=1e-6)


def test_a_clamped_disc() -> None:
    result = solve(DISC)

    centre, edge = result["probes"]
    assert (centre["u"], centre["mx"], centre["mxy"]) == near((1 / 64, (1 + NU) / 16, 0))
    assert (edge["mx"], edge["my"], edge["qx"], edge["stress"]) == near((-1 / 8, -NU / 8, -0.5, 75))
    assert result["extremes"]["u"]["max"]["value"] == near(1 / 64)
    assert result["extremes"]["u"]["max"]["at"] == pytest.approx([0, 0], abs=1e-3)
    assert result["extremes"]["stress"]["max"]["value"] == near(75)
    assert (result["total_load"], result["total_reaction"]) == near((np.pi, np.pi))
    assert_pictures("run", "solution", "mx", "my", "mxy", "qx", "qy", "stress", "convergence")

    mesh = meshio.read("run/solution.vtk")
    x, y, _ = mesh.points.T
    np.testing.assert_allclose(mesh.point_data["mxy"], -(1 - NU) * x * y / 8, atol=1e-5)

    table = columns(run("eval", "run", "--grid", 3, "--fields", "moments,shear,stress").stdout)
    assert list(table) == ["x", "y", "mx", "my", "mxy", "qx", "qy", "stress", "inside"]
    assert (table["x"][5], table["mx"][5], table["qx"][5]) == near((1, -1 / 8, -0.5))


def test_no_number_is_given_for_an_unbounded_moment() -> None:
    loads = {"load": 0, "point_loads": [{"at": [0, 0], "force": 1}]}
    done = run("solve", save(DISC | {"equation": DISC["equation"] | loads}), "--out", "run")

    result = json.loads(Path("run/result.json").read_text())
    centre = result["probes"][0]
    assert centre["u"] == near(1 / (16 * np.pi))
    for name in ("mx", "stress"):
        assert result["extremes"][name]["max"] is None
        assert "point load" in result["extremes"][name]["unbounded"][0]["reason"]
        row = next(line for line in done.stdout.splitlines() if line.startswith(f"| {name} "))
        assert "unbounded" in row
        assert not any(letter.isdigit() for letter in row.split("|")[4])
    for name in ("mx", "stress", "laplacian"):
        assert centre[name] is None
        assert name in centre["unbounded"]
    assert "point load at (0, 0)" in done.stdout

    table = columns(run("eval", "run", "--grid", 3, "--fields", "moments").stdout)
    assert table["inside"][4] == 1
    assert np.isnan(table["mx"][4])


def test_no_number_is_given_for_a_shear_that_has_not_converged() -> None:
    # The pole just outside the rim is too much for the few levels that this tolerance takes.
    rough = DISC | {
        "equation": DISC["equation"] | {"load": 0},
        "exact": "(x - 1.03)/((x - 1.03)^2 + y^2)",
        "solver": {"tolerance": 1e-2},
    }
    done = run("solve", save(rough), "--out", "run")

    result = json.loads(Path("run/result.json").read_text())
    edge = result["probes"][1]
    assert edge["qx"] is None
    assert "qx" in edge["unconverged"]
    assert "unbounded" not in edge
    assert result["extremes"]["qx"]["max"] is None
    assert result["extremes"]["qx"]["unconverged"]
    assert "not converged" in done.stdout

    evaluated = run("eval", "run", "--grid", 3, "--fields", "shear")
    assert np.isnan(columns(evaluated.stdout)["qx"][5])
    assert "have not converged" in evaluated.stderr


def test_a_cantilever_beam() -> None:
    result = solve(
        {
            "domain": {"type": "box", "min": [0], "max": [2]},
            "equation": {"type": "plate", "rigidity": 1, "load": 1},
            "boundary": [{"on": "xmin", "type": "clamped"}, {"type": "free"}],
        }
    )

    assert result["extremes"]["u"]["max"] == {"value": near(2), "at": near([2])}
    assert result["extremes"]["mx"]["min"] == {"value": near(-2), "at": near([0])}
    assert_pictures("run", "solution", "mx", "qx")
    assert "thickness" in refusal("eval", "run", "--grid", 2, "--fields", "stress")


def test_a_plate_that_can_move_is_refused() -> None:
    loose = DISC | {"domain": SQUARE, "boundary": [{"type": "free"}]}

    assert "rigid body" in refusal("solve", save(loose))
    assert "rigid body" in refusal("check", save(loose))


def test_other_equations_have_no_number_at_a_singular_corner() -> None:
    outline = [[0, 0], [2, 0], [2, 1], [1, 1], [1, 2], [0, 2]]
    shape = {"domain": {"type": "polygon", "vertices": outline}, "probes": [[1, 1], [0.5, 0.5]]}

    corner, _ = solve(
        shape | {"equation": {"type": "biharmonic", "f": 1}, "boundary": [{"type": "clamped"}]}
    )["probes"]
    assert corner["unbounded"] == ["laplacian"]

    membrane = shape | {
        "equation": {"type": "poisson", "f": 3},
        "boundary": [{"type": "dirichlet"}],
    }
    corner, inside = solve(membrane)["probes"]
    assert (corner["unbounded"], corner["laplacian"]) == (["u_x", "u_y"], -3)
    assert "unbounded" not in inside
    assert np.isnan(
        columns(run("eval", "run", "--grid", 3, "--fields", "gradient").stdout)["u_x"][4]
    )

    network = membrane | {"solver": {"method": "fcdnn", "steps": 2}}
    run("solve", save(network), "--out", "network", status=3)
    corner, _ = json.loads(Path("network/result.json").read_text())["probes"]
    assert corner["unconverged"] == ["u_x", "u_y"]


def test_second_derivatives_of_a_membrane_are_withheld_at_its_corners() -> None:
    outline = [[0, 0], [1, 0], [1.5, 0.8], [0.2, 1]]
    solve(
        {
            "domain": {"type": "polygon", "vertices": outline},
            "equation": {"type": "poisson"},
            "boundary": [{"on": "edge1", "type": "dirichlet"}, {"type": "neumann"}],
            "exact": "sin(x + 2*y)",
        }
    )
    Path("points.csv").write_text("x,y\n1,0\n0.99,0.01\n")

    done = run("eval", "run", "--points", "points.csv", "--fields", "gradient,hessian")

    values = columns(done.stdout)
    assert values["u_x"] == near(np.cos([1, 1.01]))
    assert np.isnan(values["u_xy"][0])
    assert values["u_xy"][1] == near(-2 * np.sin(1.01))
    assert "have not converged" in done.stderr


def test_a_corner_has_a_laplacian_only_where_its_edges_give_one() -> None:
    given = {
        "domain": SQUARE,
        "equation": {"type": "biharmonic"},
        "boundary": [{"on": "xmin", "type": "clamped"}, {"type": "navier"}],
        "exact": "sin(x + 2*y)",
        "probes": [[0, 1], [1, 1]],
    }

    clamped, navier = solve(given)["probes"]

    assert clamped["unconverged"] == ["laplacian"]
    assert navier["laplacian"] == near(-5 * np.sin(3))


NETWORK = {"method": "fcdnn", "steps": 2, "widths": [4, 4], "max_seconds": 5}
GRADIENT = ["u_x", "u_y", "u_z"]


def test_a_network_has_no_gradient_where_the_condition_changes_on_a_straight_edge() -> None:
    outline = [[0, 0], [1, 0], [2, 0], [3, 0], [3, 1], [0, 1]]
    membrane = {
        "domain": {"type": "polygon", "vertices": outline},
        "equation": {"type": "poisson", "f": 1},
        "boundary": [{"on": "edge1", "type": "neumann"}, {"type": "dirichlet"}],
        "probes": outline[1:4],
    }

    probes = solve(membrane | {"solver": NETWORK}, status=3)["probes"]

    assert [probe.get("unconverged") for probe in probes] == [GRADIENT[:2], None, None]


def test_the_edges_and_corners_of_a_solid_are_marked() -> None:
    cavity = {"type": "box", "min": [1, 1, 1], "max": [2, 2, 2]}
    marked = [[1, 1, 1.5], [2, 2, 2], [0, 0, 1.5]]
    # On a face of the cavity, in line with one of its edges, and on an edge that is held alike.
    plain = [[1, 1.5, 1.5], [1, 1, 0.5], [3, 3, 1.5]]
    solid = {
        "domain": {"type": "box", "min": [0, 0, 0], "max": [3, 3, 3], "holes": [cavity]},
        "equation": {"type": "poisson", "f": 1},
        "boundary": [{"on": "xmin", "type": "neumann", "slope": 1}, {"type": "dirichlet"}],
        "probes": marked + plain,
    }

    probes = solve(solid | {"solver": NETWORK | {"max_seconds": 1}}, status=3)["probes"]

    assert [probe.get("unconverged") for probe in probes] == 3 * [GRADIENT] + 3 * [None]


def test_supports_are_checked_reported_and_stored() -> None:
    supports = [
        {"from": [0.3, 0.2], "to": [0.3, 0.8], "name": "wall"},
        {"at": [0.7, 0.3]},
        {"region": {"type": "ball", "center": [0.7, 0.7], "radius": 0.05}, "stiffness": 1e4},
    ]
    problem = {
        "domain": {"type": "box", "min": [0, 0], "max": [1, 1]},
        "equation": {"type": "plate", "rigidity": 1, "load": 1, "supports": supports},
        "boundary": [{"on": "xmax", "type": "clamped"}, {"type": "free"}],
        "probes": [[0.5, 0.5]],
    }
    assert "wall: a wall from (0.3, 0.2) to (0.3, 0.8), rigid" in run("check", save(problem)).stdout
    result = solve(problem)

    forces = {reaction["name"]: reaction["force"] for reaction in result["reactions"]}
    assert list(forces) == ["wall", "support2", "support3", "xmax"]
    assert sum(forces.values()) == near(1)
    moment = result["extremes"]["mx"]
    assert moment["min"] is None
    assert moment["design"]["distance"] == near(0.01)
    assert moment["design"]["min"]["value"] < 0
    table = columns(run("eval", "run", "--grid", 3).stdout)
    assert table["u"][4] == pytest.approx(result["probes"][0]["u"], rel=1e-9)


def test_values_for_design_follow_from_the_moments() -> None:
    solve(DISC | {"equation": DISC["equation"] | {"foundation": 20}})
    fields = "u,moments,principal,wood_armer,von_mises,soil_pressure"
    table = columns(run("eval", "run", "--grid", 12, "--fields", fields).stdout)
    at = {
        name: np.asarray(values)[np.asarray(table["inside"]) == 1] for name, values in table.items()
    }

    np.testing.assert_allclose(at["soil_pressure"], 20 * at["u"], atol=1e-12)
    mx, my, mxy = at["mx"], at["my"], at["mxy"]
    np.testing.assert_allclose(at["von_mises"], 600 * np.sqrt(mx**2 - mx * my + my**2 + 3 * mxy**2))

    def across(angle: np.ndarray, x: np.ndarray, y: np.ndarray, twist: np.ndarray) -> np.ndarray:
        return x * np.cos(angle) ** 2 + y * np.sin(angle) ** 2 + twist * np.sin(2 * angle)

    angles = np.linspace(0, np.pi, 2001)[:, None]
    moments = across(angles, mx, my, mxy)
    np.testing.assert_allclose(across(np.radians(at["m1_angle"]), mx, my, mxy), at["m1"], atol=1e-9)
    np.testing.assert_allclose([moments.max(0), moments.min(0)], [at["m1"], at["m2"]], atol=1e-6)
    # The bars cover the moment in every direction, and where there are any, only just.
    for sign, side in ((1, "bottom"), (-1, "top")):
        x, y = at[f"mx_{side}"], at[f"my_{side}"]
        spare = (sign * (across(angles, x, y, 0 * mxy) - moments)).min(0)
        assert min(spare.min(), (sign * x).min(), (sign * y).min()) > -1e-9
        assert spare[x + y != 0].max() < 1e-6
