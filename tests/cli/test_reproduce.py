"""`reproduce`, in runs of a few steps."""

import csv
import json
import signal
import subprocess
from pathlib import Path

import pytest
from support import BIRITZ, assert_pictures, command, refusal, run

METHODS = ["drm", "fdrm", "cdnn", "fcdnn"]
FEW_POINTS = [
    *("--set", "solver.interior_points=40"),
    *("--set", "solver.boundary_points=20"),
    *("--set", "solver.test_grid=null"),
    *("--set", "solver.test_points=100"),
]
SMALL_NETS = ["--set", "solver.widths=[8,16]"]


def test_table_history_and_figures() -> None:
    done = run("reproduce", "--example", 2, "--steps", 5, "--out", "run", *FEW_POINTS, *SMALL_NETS)

    results = json.loads(Path("run/result.json").read_text())
    assert [(r["method"], r["steps"]) for r in results] == [(method, 5) for method in METHODS]
    assert Path("run/table.md").read_text() in done.stdout
    row = next(line for line in done.stdout.splitlines() if "FCDNN" in line)
    assert f"{results[3]['rel']:.2e}" in row
    assert "1.15e-05" in row
    assert "0.55 h" in row
    history = list(csv.DictReader(Path("run/history.csv").read_text().splitlines()))
    last_rel = {line["method"]: float(line["rel"]) for line in history}
    assert last_rel == {result["method"]: result["rel"] for result in results}
    assert_pictures("run", "exact", "convergence", *(f"error-{method}" for method in METHODS))
    assert "\r" not in done.stderr
    assert {result["outcome"] for result in results} == {"not_converged"}
    assert "NOT CONVERGED: DRM, FDRM, CDNN and FCDNN" in done.stdout
    assert results[1]["reason"] in run("eval", "run/model-fdrm.safetensors", "--grid", 3).stderr


@pytest.mark.parametrize("example", [1, 3, 4])
def test_both_programs_run_each_example_alike(example: int) -> None:
    arguments = ["--example", example, "--method", "DRM", "--steps", 2, "--json"]
    biritz, _, *options = command("reproduce", *arguments, *FEW_POINTS, *SMALL_NETS)

    (first,) = json.loads(subprocess.check_output([biritz, "reproduce", *options]))
    (second,) = json.loads(subprocess.check_output([BIRITZ.with_name("reproduce"), *options]))
    assert first["rel"] == second["rel"] > 0
    assert first["paper_rel"] == {1: 1.64e-4, 3: 0.192, 4: None}[example]


def test_auto() -> None:
    done = run("reproduce", "--example", 1, "--method", "auto", "--steps", 1, "--json")

    (result,) = json.loads(done.stdout)

    assert result["method"] == "least_squares"
    assert result["rel"] < 1e-10


def test_a_long_run_says_so_and_can_be_interrupted() -> None:
    arguments = ["--example", 1, "--steps", 10**8, "--out", "run", *FEW_POINTS]
    with subprocess.Popen(
        command("reproduce", *arguments), stderr=subprocess.PIPE, text=True
    ) as job:
        assert job.stderr
        notice = next(line for line in job.stderr if "This will take" in line)
        job.send_signal(signal.SIGINT)
        rest = job.stderr.read()

    assert "--steps" in notice
    assert "--resume" in rest
    assert job.returncode == 130
    assert Path("run/checkpoint-drm.safetensors").exists()


def test_resume_keeps_finished_methods_and_never_overwrites_a_model() -> None:
    tiny = ["reproduce", "--example", 2, "--steps", 3, "--out", "run", *FEW_POINTS, *SMALL_NETS]
    (first,) = json.loads(run(*tiny, "--method", "drm", "--json").stdout)

    assert "no checkpoint" in refusal(*tiny, "--method", "cdnn", "--resume")
    assert "different problem" in refusal(*tiny, "--example", 1, "--resume")
    both = json.loads(run(*tiny, "--method", "drm,cdnn", "--resume", "--json").stdout)
    # The time includes that of judging the answer again.
    assert (both[0] | {"seconds": first["seconds"]}, both[1]["method"]) == (first, "cdnn")
    Path("run/checkpoint-cdnn.safetensors").unlink()
    assert "checkpoint-cdnn" in refusal(*tiny, "--resume")


def test_only_divergence_fails() -> None:
    arguments = ["--example", 1, "--method", "cdnn", "--steps", 50, *FEW_POINTS, *SMALL_NETS]
    done = run("reproduce", *arguments, "--set", "solver.learning_rate=1e30", status=3)

    assert "diverged" in done.stdout
    assert "step" in done.stderr


def test_bad_requests() -> None:
    assert "--example" in refusal("reproduce")
    assert "--example" in refusal("reproduce", "--example", 5)
    assert "fcdnn" in refusal("reproduce", "--example", 1, "--method", "fcdn")
    assert "steps" in refusal("reproduce", "--example", 1, "--steps", -3)
    assert not Path("out").exists()


def test_auto_is_gauss_newton_in_eight_dimensions_and_says_when_it_falls_short() -> None:
    done = run("reproduce", "--example", 4, "--method", "auto", "--steps", 2, "--json", status=3)

    (result,) = json.loads(done.stdout)
    assert (result["optimizer"], result["converged"]) == ("gauss_newton", False)
    assert "missed its tolerance" in done.stderr
