"""The program under a real launcher. CMakeLists.txt runs this for each MPI that it found."""

import json
import os
import signal
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest
from safetensors.numpy import load_file
from support import (
    BIRITZ,
    BUILD,
    CHECKPOINT,
    HEAT,
    POISSON,
    TINY_NET,
    Completed,
    Json,
    command,
    run,
    save,
)

MPIRUN = os.environ["BIRITZ_MPIRUN"]
FAMILY = os.environ["BIRITZ_MPI_FAMILY"]
BY_ADAM: Json = {**TINY_NET, "solver": {**TINY_NET["solver"], "precision": "fp64", "steps": 300}}
BY_NEWTON: Json = {**TINY_NET, "solver": {"optimizer": "gauss_newton", "widths": [4], "steps": 6}}
ENDLESS = ("--steps", 10**9, "--set", "solver.test_every=1000000")


@pytest.fixture(autouse=True)
def folder_of_other_ranks(tmp_path: Path) -> None:
    (tmp_path / "elsewhere").mkdir()


def through_script(script: str, words: list[str], ranks: int = 2) -> list[str]:
    """The script sets the ranks apart, since Open MPI 5.0.7 crashes on `mpirun A : B`."""
    whole = f'rank=${{OMPI_COMM_WORLD_RANK:-$PMI_RANK}}; {script}; exec "$@"'
    return [MPIRUN, "-n", str(ranks), "sh", "-c", whole, "sh", *words]


def launch(*arguments: object, ranks: int = 2) -> list[str]:
    """Only rank 0 can see the files."""
    script = "echo $$ > $rank.pid; [ $rank = 0 ] || cd elsewhere"
    return through_script(script, command(*arguments), ranks)


def finish(words: list[str], *statuses: int) -> Completed:
    done = subprocess.run(words, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode in statuses, done.stderr
    assert not list(Path("elsewhere").iterdir())
    return done


def result_of(*arguments: object, ranks: int) -> Json:
    words = (
        launch(*arguments, "--json", ranks=ranks) if ranks > 1 else command(*arguments, "--json")
    )
    result: Json = json.loads(finish(words, 0, 3).stdout)
    return result


def saved_step() -> int:
    state = load_file(Path("run", CHECKPOINT))
    return int(state["step"][0])


def signal_rank_1(number: signal.Signals) -> None:
    os.kill(int(Path("1.pid").read_text()), number)


@contextmanager
def training(*arguments: object) -> Iterator[subprocess.Popen[str]]:
    """Gives the launcher once its ranks have taken some steps, of which none is saved yet."""
    words = launch("solve", save(TINY_NET), "--out", "run", *arguments)
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as job:
        try:
            assert job.stderr is not None
            assert any(" step " in line for line in job.stderr)
            yield job
        finally:
            job.terminate()


@pytest.mark.parametrize("problem", [BY_ADAM, BY_NEWTON])
def test_ranks_agree_with_one_process(problem: Json) -> None:
    arguments = ("solve", save(problem))
    one, two = result_of(*arguments, ranks=1), result_of(*arguments, ranks=2)
    assert (one["ranks"], two["ranks"]) == (1, 2)
    assert two["steps"] == one["steps"]
    assert two["rel"] == pytest.approx(one["rel"], rel=1e-6)
    assert two["estimated_error"] == pytest.approx(one["estimated_error"], rel=1e-6)


@pytest.mark.parametrize("problem", [BY_ADAM, BY_NEWTON])
def test_a_checkpoint_resumes_under_other_numbers_of_ranks(problem: Json) -> None:
    arguments = ("solve", save(problem))
    whole = result_of(*arguments, ranks=1)
    one_step = (*arguments, "--out", "run", "--set", "solver.max_seconds=1e-9")
    assert result_of(*one_step, ranks=2)["steps"] == 1
    assert result_of(*one_step, "--resume", ranks=1)["steps"] == 2
    resumed = result_of(*arguments, "--out", "run", "--resume", ranks=3)
    assert resumed["rel"] == pytest.approx(whole["rel"], rel=1e-6)


def test_a_typed_equation_with_a_file_that_only_rank_0_sees() -> None:
    Path("measured.csv").write_text("x,t,T\n0.5,0.5,0.60653\n0.5,1,0.36788\n")
    changes = {
        "parameters": {"k": 0.2},
        "equation": "T_t = k*T_xx",
        "data": [{"file": "measured.csv"}],
    }
    arguments = ("solve", save(HEAT | changes), "--out", "run")
    assert result_of(*arguments, "--set", "solver.max_seconds=1e-9", ranks=1)["steps"] <= 1
    result = result_of(*arguments, "--resume", ranks=2)
    assert (result["ranks"], result["converged"]) == (2, True)
    assert result["parameters"]["k"]["value"] == pytest.approx(0.10132, rel=5e-3)


def test_reproduce_prints_one_value() -> None:
    small = ("--steps", 2, "--set", "solver.widths=[4]", "--method", "drm,fcdnn", "--json")
    results = json.loads(finish(launch("reproduce", "--example", 1, *small), 0).stdout)
    assert [(result["method"], result["ranks"]) for result in results] == [("drm", 2), ("fcdnn", 2)]


def test_rank_0_does_what_cannot_be_shared() -> None:
    assert result_of("solve", save(POISSON), ranks=2)["converged"]
    assert finish(launch("info"), 0).stdout == run("info").stdout


def test_a_signal_to_one_rank_stops_all_with_a_checkpoint() -> None:
    with training(*ENDLESS, "--json") as job:
        signal_rank_1(signal.SIGTERM)
        output, _ = job.communicate(timeout=60)
    assert job.returncode == 130
    assert saved_step() == json.loads(output)["steps"] > 0


def test_interrupting_the_launcher_leaves_a_checkpoint() -> None:
    with training(*ENDLESS) as job:
        job.send_signal(signal.SIGINT)
        job.communicate(timeout=60)
    # The status is the launcher's own, and MPICH's may give 0.
    assert job.returncode != 0 or FAMILY == "mpich"
    assert saved_step() > 0


def test_a_killed_rank_ends_the_job_and_the_latest_state_is_saved() -> None:
    with training(*ENDLESS) as job:
        signal_rank_1(signal.SIGKILL)
        _, messages = job.communicate(timeout=60)
    assert job.returncode != 0
    if FAMILY == "mpich":
        return  # Its launcher kills the others without a warning.
    assert "rank 1" in messages
    before = saved_step()
    assert before > 0
    brief = ("--out", "run", "--resume", "--set", "solver.max_seconds=1e-9")
    assert result_of("solve", "problem.json", *ENDLESS, *brief, ranks=1)["steps"] == before + 1


def test_bad_input_is_reported_once() -> None:
    done = finish(launch("solve", "missing.json"), 2)
    assert done.stderr.count("error: missing.json") == 1


def test_ranks_with_different_commands_are_refused() -> None:
    words = through_script('[ $rank = 0 ] || set -- "$@" --json', command("info"))
    assert "need the same command" in finish(words, 2).stderr


def test_copies_that_cannot_reach_each_other_do_not_run() -> None:
    """Each is told of another, but has no launcher to ask for it."""
    told = {**os.environ, "PMI_SIZE": "2", "BIRITZ_MPI_PLUGIN": FAMILY}
    done = run("solve", save(POISSON), "--out", "run", env=told, status=2)
    assert "one of 2 processes that were started together, but MPI sees 1" in done.stderr
    assert not Path("run").exists()


def test_a_plugin_may_come_from_a_file(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("BIRITZ_MPI_PLUGIN", str(BUILD / "engine" / FAMILY))
    assert result_of("solve", save(BY_NEWTON), ranks=2)["ranks"] == 2


def on_gpus(second_machine: str, *arguments: object) -> list[str]:
    """Rank 1 sees a machine of its own."""
    words = [str(BIRITZ), "solve", save(TINY_NET), *map(str, arguments), "--threads", "1"]
    return through_script(f'[ $rank = 0 ] || export BIRITZ_EMULATOR="{second_machine}"', words)


@pytest.mark.parametrize(
    ("second_machine", "path", "note"),
    [
        ("card=t4", "cuda-layered-fp32-mpi", None),
        ("idle=_update", "cuda-layered-fp32-mpi", "on rank 1, its kernels do not count"),
        ("card=none", "cpu-fused-fp32", "on rank 1"),
        ("busy=1", "cpu-fused-fp32", "on rank 1"),
        ("card=t4 free=1000", "cpu-fused-fp32", "on rank 1, CUDA could not allocate"),
    ],
)
def test_ranks_move_together(
    emulated: Callable[[str], None], second_machine: str, path: str, note: str | None
) -> None:
    emulated("card=h100")
    brief = ("--set", "solver.max_seconds=1e-9", "--json")
    result = json.loads(finish(on_gpus(second_machine, *ENDLESS, *brief), 3).stdout)
    assert (result["path"], result["steps"]) == (path, 1)
    assert note in result["notes"][-1] if note else not result["notes"]


def test_a_gpu_that_fails_in_mid_run_ends_the_job_with_a_checkpoint(
    emulated: Callable[[str], None],
) -> None:
    emulated("card=t4")
    words = on_gpus("card=t4 crash=biritz_adam:9 faults=late", *ENDLESS, "--out", "run")
    done = subprocess.run(words, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode != 0
    assert "rank 1" in done.stderr
    assert 0 < saved_step() < 9 or FAMILY == "mpich"
