"""Load cases and cuts, from the file to the report and `eval`."""

import json
from pathlib import Path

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
    assert_pictures("run", *fields, "cut-1-moment", "cut-1-shear", "convergence")

    table = columns(run("eval", "run", "--case", "left", "--points", "-", input="7,3").stdout)
    assert table["u"][0] == pytest.approx(u["left"], rel=1e-9)
    assert "--case" in refusal("eval", "run", "--grid", 2)
    assert '"left"' in refusal("eval", "run", "--grid", 2, "--case", "lfet")
