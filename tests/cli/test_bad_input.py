"""Bad input exits with 2, names the file, the key and the cause, and leaves no files."""

import json
import subprocess
from pathlib import Path

import pytest
from support import BIRITZ, POISSON, SQUARE, TINY_NET, Json, refusal, run, save


def changed(**changes: object) -> str:
    return json.dumps(POISSON | {"probes": []} | changes)


def with_holes(*centres: list[float]) -> Json:
    return SQUARE | {"holes": [{"type": "ball", "center": c, "radius": 0.2} for c in centres]}


BOW_TIE = {"type": "polygon", "vertices": [[0, 0], [1, 1], [1, 0], [0, 1]]}
HUGE_NET = TINY_NET["solver"] | {"widths": [16384] * 64}

CASES = {
    "broken JSON": ('{\n  "domain": }', ["line 2", "column"]),
    "repeated key": ('{"exact": 1, "exact": 2}', ["exact", "repeated"]),
    "unknown key": (changed(solver={"stpes": 5}), ["stpes", '"steps"']),
    "unknown part": (changed(boundary=[{"on": "xmn", "type": "dirichlet"}]), ["xmn", '"xmin"']),
    "wrong type": (changed(solver={"steps": [1]}), ["solver.steps"]),
    "formula": (changed(exact="2x"), ["exact", "2*x"]),
    "missing coordinate": (changed(exact="x + z"), ["exact", "z"]),
    "not finite": (changed(exact="sqrt(x - 2)"), ["sqrt(x - 2)", "finite"]),
    "empty box": (changed(domain=SQUARE | {"max": [0, 1]}), ["domain"]),
    "crossing edges": (changed(domain=BOW_TIE), ["domain", "cross"]),
    "holes overlap": (changed(domain=with_holes([0.4, 0.5], [0.6, 0.5])), ["hole", "overlap"]),
    "hole leaves": (changed(domain=with_holes([0.9, 0.5])), ["hole"]),
    "probe outside": (changed(probes=[[2, 0]]), ["probes", "outside"]),
    "bare part": (changed(boundary=[{"on": "xmin", "type": "dirichlet"}]), ["xmax", "condition"]),
    "no solution": (changed(boundary=[{"type": "neumann", "slope": 1}]), ["imbalance"]),
    "time": (changed(exact="x*exp(-t)"), ["time"]),
    "nonlinear": (changed(equation={"type": "poisson", "f": "u^2"}), ["nonlinear"]),
    "nesting": ("[" * 100_000, ["limit"]),
    "size": (changed(solver={"interior_points": 1e12}), ["solver.interior_points"]),
    "memory": (json.dumps(TINY_NET | {"solver": HUGE_NET}), ["solver.widths", "memory"]),
}


@pytest.mark.parametrize("verb", ["solve", "check"])
@pytest.mark.parametrize("case", CASES)
def test_a_bad_problem(verb: str, case: str) -> None:
    text, words = CASES[case]
    Path("bad.json").write_text(text)

    message = refusal(verb, "bad.json", "--json")

    for word in ["bad.json", *words]:
        assert word in message
    assert not Path("out").exists()


def test_a_bad_command_line() -> None:
    assert "absent.json" in refusal("solve", "absent.json")
    assert "PROBLEM" in refusal("solve")
    assert "--fast" in refusal("solve", save(POISSON), "--fast")
    assert "solver.seed" in refusal("solve", save(POISSON), "--seed", "abc")
    assert "--set" in refusal("solve", save(POISSON), "--set", "steps")
    for arguments in ([], ["slove"], ["info", "--device", "cuda:99"], ["info", "--threads", "-1"]):
        done = subprocess.run([BIRITZ, *arguments], capture_output=True, check=False)
        assert (done.returncode, done.stdout) == (2, b"")
        assert done.stderr.startswith(b"error: ")


def test_a_problem_file_as_an_editor_saves_it() -> None:
    text = "// My problem\n" + json.dumps(POISSON, indent=2).replace("dirichlet", "Dirichlet")
    Path("saved.json").write_bytes(("\ufeff" + text).replace("\n", "\r\n").encode())

    clean = run("check", save(POISSON), "--out", "look").stdout
    assert run("check", "saved.json", "--out", "look").stdout == clean
