"""What the commands report, draw and evaluate of equations that users type."""

import json
import re
import signal
import subprocess
import time
from pathlib import Path

import meshio
import numpy as np
import pytest
from PIL import Image
from support import (
    CHECKPOINT,
    HEAT,
    MODEL,
    SQUARE,
    Json,
    assert_pictures,
    columns,
    command,
    refusal,
    run,
    save,
    solve,
)

OSCILLATOR: Json = {
    "fields": ["q", "p"],
    "time": [0, 2],
    "ranges": {"w": [1, 1.5]},
    "equation": ["q_t = p", "p_t = -w^2*q"],
    "initial": ["q = 1", "p = 0"],
    "reference": {"q": "cos(w*t)", "p": "-w*sin(w*t)"},
    "probes": [[1, 1.25]],
}
DECAY: Json = {
    "parameters": {"k": 1},
    "time": [0, 1],
    "equation": "u_t = -k*u",
    "data": [{"file": "measured.csv", "noise": 0.001}],
    "solver": {"tolerance": 0.01},
}
# Three steps leave something to draw.
BRIEFLY = ("--steps", 3)


def heat(x: np.ndarray, t: np.ndarray) -> np.ndarray:
    return np.asarray(np.exp(-t) * np.sin(np.pi * x))


@pytest.fixture(scope="module")
def rod(tmp_path_factory: pytest.TempPathFactory) -> Path:
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("rod"))
        solve(HEAT)
        return Path("run").resolve()


def test_the_result_has_the_fields_the_losses_and_the_true_error(rod: Path) -> None:
    result = json.loads((rod / "result.json").read_text())
    assert result["probes"][0]["T"] == pytest.approx(np.exp(-0.5), abs=2e-3)
    assert len(result["losses"]) == 3
    assert result["choices"]
    assert result["parameters"] == {}

    grid = columns(run("eval", rod, "--grid", 101).stdout)
    exact = heat(grid["x"], grid["t"])
    error = np.linalg.norm(grid["T"] - exact) / np.linalg.norm(exact)
    assert result["relative_l2"] == pytest.approx(error, rel=0.2)
    assert_pictures(str(rod), "solution", "snapshots", "error", "convergence")


def test_the_vtk_series_follows_time(rod: Path) -> None:
    files = json.loads((rod / "solution.vtk.series").read_text())["files"]
    assert [entry["time"] for entry in files] == pytest.approx(np.linspace(0, 1, 21))
    for entry in files[::10]:
        mesh = meshio.read(rod / entry["name"])
        expected = heat(mesh.points[:, 0], entry["time"])
        assert mesh.point_data["T"].ravel() == pytest.approx(expected, abs=3e-3)


def test_eval_gives_derivatives_formulas_and_the_residual(rod: Path) -> None:
    Path("points.csv").write_text("t,x\n0.5,0.25\n0.75,0.5\n1.5,0.5\n")
    fields = "T, gradient,T_xx,max(T, 0.45),residual"
    table = columns(run("eval", rod, "--points", "points.csv", "--fields", fields).stdout)

    assert list(table) == [
        "x",
        "t",
        "T",
        "T_x",
        "T_t",
        "T_xx",
        "max(T, 0.45)",
        "residual",
        "inside",
    ]
    assert list(table["inside"]) == [1, 1, 0]
    at = {name: values[:2] for name, values in table.items()}
    assert at["T_t"] == pytest.approx(-heat(at["x"], at["t"]), abs=0.02)
    assert at["residual"] == pytest.approx(at["T_t"] - at["T_xx"] / np.pi**2, abs=1e-12)
    assert at["max(T, 0.45)"] == pytest.approx([0.45, at["T"][1]])
    assert np.isnan(table["T"][2])


def test_eval_holds_an_input(rod: Path) -> None:
    grid = columns(run("eval", rod, "--grid", 3, "--at", "t=0.25").stdout)
    assert (list(grid["x"]), list(grid["t"])) == ([0, 0.5, 1], [0.25] * 3)
    listed = columns(run("eval", rod, "--points", "-", "--at", "t=0.25", input="x\n0.5\n").stdout)
    assert listed["T"][0] == grid["T"][1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--fields", "u"), "--fields: this model has no 'u'"),
        (("--fields", "residaul"), '"residual"'),
        (("--fields", "T_xxxxx"), "order"),
        (("--fields", "T_n"), "T_n"),
        (("--at", "y=1"), "--at: unknown input"),
        (("--at", "t"), "such as t=0.5"),
    ],
)
def test_eval_refuses_by_name(rod: Path, arguments: tuple[str, ...], cause: str) -> None:
    assert cause in refusal("eval", rod, "--grid", 3, *arguments)


def test_a_system_of_odes_with_a_range() -> None:
    result = solve(OSCILLATOR)
    probe = result["probes"][0]
    assert [probe["q"], probe["p"]] == pytest.approx([np.cos(1.25), -1.25 * np.sin(1.25)], abs=3e-3)
    assert result["relative_l2"] < 1e-3
    names = ("solution", "solution-q", "solution-p", "error-q", "error-p", "convergence")
    assert_pictures("run", *names)
    table = columns(run("eval", "run", "--grid", 2, "--fields", "residual").stdout)
    assert list(table) == ["t", "w", "residual[0]", "residual[1]", "inside"]

    checked = json.loads(run("check", save(OSCILLATOR), "--json").stdout)
    assert (checked["inputs"], checked["picture"]) == (["t", "w"], None)
    assert checked["choices"]


def test_a_model_carries_its_data_and_its_parameters() -> None:
    t = np.linspace(0, 1, 50)
    u = np.exp(-2 * t) + np.random.default_rng(0).normal(0, 0.001, t.size)
    np.savetxt("measured.csv", np.stack([t, u], axis=1), delimiter=",", header="t,u")
    k = solve(DECAY)["parameters"]["k"]
    assert 1e-4 < k["deviation"] < 1e-2
    assert k["value"] == pytest.approx(2, abs=4 * k["deviation"])
    assert_pictures("run", "solution", "fit", "convergence")

    Path("measured.csv").unlink()
    assert columns(run("eval", "run", "--grid", 2, "--fields", "k").stdout)["k"][0] == k["value"]


def test_a_flow_gets_streamlines_and_a_later_run_leaves_none_of_its_files() -> None:
    flow = {
        "fields": ["a", "b", "p"],
        "domain": SQUARE,
        "time": [0, 1],
        "equation": ["a_t + p_x = lap(a)", "b_t + p_y = lap(b)", "a_x + b_y = 0"],
        "initial": ["a = 0.5 - y", "b = x - 0.5"],
        "boundary": [{"condition": ["a = 0.5 - y", "b = x - 0.5"]}],
        "constraints": [{"at": [0, 0], "condition": "p = 0"}],
        "solver": {"widths": [4]},
    }
    solve(flow, *BRIEFLY, status=(0, 3))
    assert_pictures("run", "streamlines", "solution-a", "solution-b", "solution-p", "convergence")
    with Image.open("run/solution-a.png") as image:
        red, _, blue = np.moveaxis(np.asarray(image).astype(int), 2, 0)
    assert min(np.mean(red - blue > 60), np.mean(blue - red > 60)) > 0.05, "a has both signs"

    solve(OSCILLATOR, *BRIEFLY, status=(0, 3))
    assert [path.name for path in Path("run").glob("*.vtk*")] == ["solution.vtk"]
    assert not list(Path("run").glob("s*-a.png")) + list(Path("run").glob("stream*"))


def test_a_built_in_equation_in_other_words_keeps_its_names() -> None:
    problem = {
        "fields": ["T"],
        "domain": SQUARE,
        "equation": "lap(T) = 4",
        "boundary": [{"condition": "T = x^2 + y^2"}],
        "probes": [[0.5, 0.25]],
    }
    result = solve(problem)
    assert result["method"] == "least_squares"
    assert [result["probes"][0][key] for key in ("T", "T_x")] == pytest.approx([0.3125, 1])
    assert_pictures("run", "solution", "convergence")
    done = run("eval", "run", "--points", "-", "--fields", "T_xx + T,residual", input="0.5,0.25\n")
    table = columns(done.stdout)
    assert [table["T_xx + T"][0], table["residual"][0]] == pytest.approx([2.3125, 0], abs=1e-5)
    assert "second order" in refusal("eval", "run", "--grid", 2, "--fields", "T_xxx")


def test_the_problems_of_the_guide_and_the_readme_are_valid() -> None:
    root = Path(__file__).parents[2]
    pages = (root / "docs/guide/equations.md").read_text() + (root / "README.md").read_text()
    Path("cooling.csv").write_text(re.findall(r"```csv\n(.*?)```", pages, re.DOTALL)[0])
    problems = [json.loads(text) for text in re.findall(r"```json\n(.*?)```", pages, re.DOTALL)]
    for problem in problems:
        run("check", save(problem))
    (cooling,) = (problem for problem in problems if "data" in problem)
    assert solve(cooling)["parameters"]["k"]["value"] == pytest.approx(0.704, abs=2e-3)


def test_a_run_that_is_cut_short_shows_only_the_time_that_it_reached() -> None:
    problem = HEAT | {
        "probes": [[0.5, 0.1], [0.5, 0.9]],
        "solver": {"windows": 4, "steps": 3},
    }
    result = solve(problem, status=3)
    assert "only up to t = 0.25" in result["reason"]
    early, late = result["probes"]
    assert np.isfinite(early["T"])
    assert (late["T"], late["unconverged"][0], "unbounded" in late) == (None, "T", False)
    assert not re.search(r"\bnan\b", re.sub(r'src=".*?"', "", Path("run/report.html").read_text()))
    last = json.loads(Path("run/solution.vtk.series").read_text())["files"][-1]
    assert last["time"] == 0.25
    assert np.isfinite(meshio.read(Path("run", last["name"])).point_data["T"]).all()


def test_an_interrupted_run_resumes_to_the_same_model() -> None:
    problem = HEAT | {"solver": {"tolerance": 1e-12, "steps": 150, "widths": [8, 8]}}
    solve(problem, status=3)
    whole = Path("run", MODEL).read_bytes()

    arguments = ("solve", save(problem), "--out", "parts", "--checkpoint-seconds", 0, "--json")
    checkpoint = Path("parts", CHECKPOINT)
    with subprocess.Popen(command(*arguments), stdout=subprocess.PIPE) as job:
        seen: set[bytes] = set()
        while len(seen) < 4 and job.poll() is None:
            seen |= {checkpoint.read_bytes()} if checkpoint.exists() else set()
            time.sleep(0.001)
        job.send_signal(signal.SIGINT)
        assert json.loads(job.communicate()[0])["outcome"] == "interrupted"

    run(*arguments, "--resume", status=3)
    assert Path("parts", MODEL).read_bytes() == whole
