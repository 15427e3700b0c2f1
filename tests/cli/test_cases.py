"""Load cases and cuts, from the file to the report and `eval`."""

import json
from pathlib import Path

import numpy as np
import pytest
from support import assert_pictures, columns, refusal, run

EXAMPLE = Path(__file__).parents[2] / "examples/gallery/slab-cases.json"


def test_each_case_is_reported_and_can_be_evaluated() -> None:
    assert "long span: 1.35 × dead + 1.5 × right" in run("check", EXAMPLE).stdout
    text = run("solve", EXAMPLE, "--out", "run").stdout

    result = json.loads(Path("run/result.json").read_text())
    cases = result["cases"]
    assert list(cases) == ["dead", "left", "right", "both spans", "long span"]
    assert cases["long span"]["factors"] == {"dead": 1.35, "right": 1.5}
    assert result["estimated_error"] == max(case["estimated_error"] for case in cases.values())
    u = {name: case["probes"][0]["u"] for name, case in cases.items()}
    assert u["left"] + u["right"] == pytest.approx(0.3 * 9.638295e-4, rel=1e-6)
    assert u["long span"] == pytest.approx(1.35 * u["dead"] + 1.5 * u["right"], rel=1e-6)

    hogging = result["envelope"]["mx"]["min"]
    assert hogging == cases["both spans"]["extremes"]["mx"]["min"] | {"case": "both spans"}
    assert result["envelope"]["u"]["max"]["case"] == "long span"
    assert result["reaction_envelope"][0]["max"]["case"] == "both spans"
    cut = cases["both spans"]["cuts"][0]
    assert cut["moment"]["min"]["value"] == pytest.approx(hogging["value"], rel=1e-5)
    assert len(cut["moment"]["values"]) == len(cut["distances"])
    assert "under both spans" in text and "over the wall" in text
    fields = ("solution", "mx", "my", "mxy", "qx", "qy", "stress")
    bounds = [f"envelope-{name}-max" for name in ("u", "mx", "my", "qx", "qy", "stress")]
    bounds += [f"envelope-{name}-min" for name in ("u", "mx", "my", "qx", "qy")]
    assert_pictures("run", *fields, *bounds, "cut-1-moment", "cut-1-shear", "convergence")

    table = columns(run("eval", "run", "--case", "left", "--points", "-", input="7,3").stdout)
    assert table["u"][0] == pytest.approx(u["left"], rel=1e-9)
    assert "--case" in refusal("eval", "run", "--grid", 2)
    assert '"left"' in refusal("eval", "run", "--grid", 2, "--case", "lfet")


def test_named_fields_give_their_envelope() -> None:
    cart = {"point_loads": [{"at": [2, 3], "force": 1e4}]}
    run("solve", EXAMPLE, "--set", f"equation.cases.left={json.dumps(cart)}", "--out", "run")
    ask = ["eval", "run", "--grid", 11, "--fields", "u,wood_armer,u_x"]

    envelope = columns(run(*ask).stdout)

    names = json.loads(Path("run/result.json").read_text())["cases"]
    cases = [columns(run(*ask, "--case", name).stdout) for name in names]
    for column in ("u", "mx_bottom", "my_top", "u_x"):
        values = np.array([case[column] for case in cases])
        slack = 1e-9 * np.nanmax(np.abs(values))
        np.testing.assert_allclose(envelope[f"{column}_min"], values.min(axis=0), atol=slack)
        np.testing.assert_allclose(envelope[f"{column}_max"], values.max(axis=0), atol=slack)
    assert np.isnan(envelope["mx_bottom_max"][5 * 11 + 2])  # Under the cart.
    assert b"\nmx_max 1 " in Path("run/solution.vtk").read_bytes()


def test_a_chosen_case_is_described_with_its_loads() -> None:
    text = run("check", EXAMPLE, "--set", "equation.case=long span").stdout
    assert 'the loads of "long span"' in text
    assert "long span: 1.35 × dead + 1.5 × right" in text and "Case dead:" in text
