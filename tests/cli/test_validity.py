"""An answer says when its theory does not hold, and what it was compared with."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import SQUARE, Json, columns, refusal, run, save, solve

LINE: Json = {"type": "box", "min": 0, "max": 4}
STEEL: Json = {"type": "plate", "youngs_modulus": 200e9, "poisson_ratio": 0.3}
HELD = [{"type": "simply_supported"}]
CLAMPED = [{"type": "clamped"}]
FREE = [{"type": "free"}]
CANTILEVER = [{"on": "xmin", "type": "clamped"}, *FREE]
BAR: Json = {"type": "plate", "youngs_modulus": 200e9, "width": 0.1}
FOOTING: Json = STEEL | {"thickness": 0.02, "foundation": 1e5}


def problem(domain: Json, equation: Json, boundary: list[Json]) -> Json:
    return {"domain": domain, "equation": equation, "boundary": boundary}


def has_red_heading(picture: str) -> bool:
    with Image.open(picture) as image:
        red, green, _ = np.asarray(image.convert("RGB"))[:75].astype(int).transpose(2, 0, 1)
    return bool(np.count_nonzero(red - green > 100) > 100)


CASES = {
    "thin": (problem(SQUARE, STEEL | {"thickness": 0.01, "load": 2e4}, HELD), []),
    "membrane": (
        problem(SQUARE, STEEL | {"thickness": 0.01, "load": -3e4}, HELD),
        ["large_deflection"],
    ),
    "settled": (
        problem(SQUARE, STEEL | {"thickness": 0.01, "load": 1e3}, [HELD[0] | {"u": 1}]),
        [],
    ),
    "sunk and tilted": (problem(SQUARE, FOOTING | {"load": "1e4*(1 + x)"}, FREE), []),
    "tipping": (problem(SQUARE, FOOTING | {"load": "1e3*(x > 0.7)"}, FREE), ["uplift"]),
    "slender beam": (problem(LINE, BAR | {"thickness": 0.2, "load": 1e4}, HELD), []),
    "deep beam": (problem(LINE, BAR | {"thickness": 1, "load": 1e4}, HELD), ["thick"]),
    "springy beam": (problem(LINE, BAR | {"thickness": 0.02, "load": 50}, CANTILEVER), []),
    "drooping beam of no thickness": (
        problem(LINE, {"type": "plate", "rigidity": 50, "load": 5}, HELD),
        ["large_deflection"],
    ),
    "coefficients": (problem(SQUARE, {"type": "plate", "rigidity": 1, "load": 1}, CANTILEVER), []),
    "holes for columns": (
        problem(
            SQUARE | {"holes": [{"type": "ball", "center": [0.3, 0.5], "radius": 0.01}]},
            {"type": "plate", "rigidity": 1, "load": 1},
            HELD,
        ),
        ["supported_hole"],
    ),
    "drooping beam": (
        problem(LINE, BAR | {"thickness": 0.02, "load": 500}, CANTILEVER),
        ["large_deflection"],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_limits_of_the_theory_stand_in_every_output(name: str) -> None:
    given, expected = CASES[name]

    report = run("solve", save(given), "--out", "run").stdout

    warnings = json.loads(Path("run/result.json").read_text())["warnings"]
    assert [warning["name"] for warning in warnings] == expected
    evaluated = run("eval", "run", "--grid", 2).stderr
    assert all(w["message"] in report and w["message"] in evaluated for w in warnings)
    assert {has_red_heading(f"run/{name}.png") for name in ("solution", "mx")} == {bool(expected)}


@pytest.mark.parametrize(
    ("section", "hold", "theory", "fields"),
    [
        ({"thickness": 1, "load": 1e4}, {}, "mindlin", []),
        ({"thickness": 0.02, "load": 200}, {"in_plane": "fixed"}, "von_karman", ["nx"]),
    ],
)
def test_a_warning_names_the_theory_that_ends_it(
    section: Json, hold: Json, theory: str, fields: list[str]
) -> None:
    linear = solve(problem(LINE, BAR | section, HELD))
    (warning,) = linear["warnings"]
    assert f'"theory": "{theory}"' in warning["message"]

    beam = problem(LINE, BAR | section | {"theory": theory}, [HELD[0] | hold])
    result = solve(beam | {"probes": [2]})

    assert (result["method"], result["warnings"]) == ("pinn", [])
    assert list(result["extremes"]) == ["u", "mx", "qx", *fields, "stress"]
    assert abs(result["probes"][0]["u"] / linear["extremes"]["u"]["max"]["value"] - 1) > 0.1
    assert result["total_reaction"] == pytest.approx(4 * section["load"], rel=1e-3)
    assert list(columns(run("eval", "run", "--grid", 3).stdout)) == ["x", "u", "inside"]
    stored = columns(run("eval", "run", "--grid", 3, "--fields", "stress").stdout)
    assert stored["stress"][1] == pytest.approx(result["probes"][0]["stress"])


@pytest.mark.parametrize("slip", [{"thickness": 10}, {"youngs_modulus": 200e3}])
def test_millimetres_among_metres_bring_advice_on_units(slip: Json) -> None:
    steel = STEEL | {"thickness": 0.01, "load": 1e4}

    (warning,) = solve(problem(SQUARE, steel | slip, HELD))["warnings"]

    assert "one system of units" in warning["message"]


def test_the_share_of_shear_is_that_of_mindlins_disc() -> None:
    disc = {"type": "ball", "center": [0, 0], "radius": 1}

    (warning,) = solve(problem(disc, STEEL | {"thickness": 0.3, "load": 1}, CLAMPED))["warnings"]

    (share,) = re.findall(r"(\d+) %", warning["message"])
    assert int(share) / 100 == pytest.approx(16 * 0.3**2 / (5 * 0.7), rel=0.06)


def test_a_beam_has_a_stress_only_with_a_section() -> None:
    beam = problem(LINE, BAR | {"thickness": 0.2, "load": 1e4}, HELD) | {"probes": [2]}

    (middle,) = solve(beam)["probes"]
    assert middle["u"] == pytest.approx(5e4 * 4**4 / 384 / (200e9 * 0.1 * 0.2**3 / 12))
    assert middle["stress"] == pytest.approx(2e4 / (0.1 * 0.2**2 / 6))

    result = solve(beam | {"equation": {"type": "plate", "rigidity": 1e7, "thickness": 0.2}})
    assert "stress" not in result["extremes"] | result["probes"][0]
    assert [warning["name"] for warning in result["warnings"]] == ["no_section"]
    assert "width" in refusal("eval", "run", "--grid", 2, "--fields", "stress")


def test_a_reference_is_only_compared_with() -> None:
    beam = problem(LINE, {"type": "plate", "rigidity": 1, "load": 24}, CLAMPED) | {"probes": [1]}

    result = solve(beam | {"reference": "2*x^2*(4 - x)^2"})

    assert (result["converged"], result["relative_l2"]) == (True, pytest.approx(0.5))
    (probe,) = result["probes"]
    assert (probe["u"], probe["reference"], probe["error"]) == pytest.approx((9, 18, -9))
    table = columns(run("eval", "run", "--grid", 3, "--fields", "error").stdout)
    assert table["error"][1] == pytest.approx(-16)


def test_a_reference_may_be_a_table_beside_the_problem() -> None:
    beam = problem(LINE, {"type": "plate", "rigidity": 1, "load": 24}, CLAMPED)
    Path("case").mkdir()
    path = save(beam | {"reference": {"file": "measured.csv"}}, "case/beam.json")
    table = Path("case/measured.csv")

    assert "reference.file: case/measured.csv" in refusal("check", path)
    table.write_text("x,u\n5,1\n")
    assert "outside the domain" in refusal("solve", path)
    table.write_text("gauge,u,x\nA,12,1\nB,16,2\n")
    result = json.loads(run("solve", path, "--out", "run", "--json").stdout)

    assert result["relative_l2"] == pytest.approx(3 / 20)
    table.unlink()
    assert columns(run("eval", "run", "--grid", 3).stdout)["u"][1] == pytest.approx(16)


def test_a_rough_exact_cannot_add_to_a_point_load_unseen() -> None:
    loads = {"type": "plate", "rigidity": 1, "point_loads": [{"at": 2, "force": 1}]}

    result = solve(problem(LINE, loads, HELD) | {"exact": "1.3*sin(pi*x/4)"}, status=3)

    assert "supplied the load" in result["reason"]
    assert '"reference"' in result["reason"]
