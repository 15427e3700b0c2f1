"""The two ways to get a solution."""

import os
import sys
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from biritz import _core
from biritz._json import to_json
from biritz._solution import Solution
from biritz._stderr import stderr_is_terminal, write_to_stderr


class ConvergenceWarning(RuntimeWarning):
    """The run diverged or missed its tolerance, so its answer may be wrong."""


class ValidityWarning(RuntimeWarning):
    """The answer solves its equations, but they may not describe what was meant."""


def solve(
    problem: Mapping[str, Any] | str | os.PathLike[str],
    *,
    set: Mapping[str, Any] | Iterable[str] = (),
    method: str | None = None,
    steps: int | None = None,
    precision: str | None = None,
    seed: int | None = None,
    device: str = "auto",
    design: str | None = None,
    threads: int = 0,
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
    checkpoint_seconds: float | None = None,
    eager: bool = False,
    quiet: bool = False,
) -> Solution:
    """Solves a problem as `biritz solve` does. Other Python threads run meanwhile.

    Args:
        problem: The contents of a problem file, or its path.
        set: Changes to it, as {"equation.thickness": 0.012} or ["equation.thickness=0.012"].
        method, steps, precision, seed: Those keys of its "solver" section.
        device: "auto", "cpu", "cuda" or "cuda:N".
        design: The only CUDA design for Adam to use, such as "layered".
        threads: 0 means all cores.
        out: A folder for the model, the pictures and report.html. Without it nothing is written.
        resume: Continue from the checkpoint in `out`.
        checkpoint_seconds: The time between checkpoints, by default 30.
        eager: Launch each CUDA kernel by itself, for a profiler.
        quiet: Show no progress and no notes on sys.stderr.

    Raises:
        ValueError: The input is bad, and nothing was trained.
        KeyboardInterrupt: After Ctrl-C, once the checkpoint in `out` is written.

    Warns:
        ConvergenceWarning: `result["converged"]` is false.
        ValidityWarning: For each of `result["warnings"]`, such as a plate that is too thick.
    """
    # In the order of the command line, so that both store the same text in the model.
    settings = {"seed": seed, "method": method, "steps": steps, "precision": precision}
    given = {f"solver.{key}": value for key, value in settings.items() if value is not None}
    model, report = _core.solve(
        name="problem" if isinstance(problem, Mapping) else os.fspath(problem),
        text=to_json(problem, "problem") if isinstance(problem, Mapping) else None,
        overrides=_assignments(set) + _assignments(given),
        device=device,
        design=design,
        threads=threads,
        out=out,
        resume=bool(resume),
        quiet=bool(quiet),
        eager=bool(eager),
        checkpoint_seconds=checkpoint_seconds,
        write=write_to_stderr,
        is_terminal=stderr_is_terminal(),
    )
    return _with_warnings(Solution(model, report))


def load(path: str | os.PathLike[str]) -> Solution:
    """Opens a model file, or the model in the folder of a solve.

    It raises ValueError if the file is missing or damaged, and warns as `solve` did.
    """
    return _with_warnings(Solution(*_core.load(os.fspath(path))))


def _assignments(changes: Mapping[str, Any] | Iterable[str]) -> list[str]:
    if isinstance(changes, Mapping):
        return [f"{key}={to_json(value, key)}" for key, value in changes.items()]
    return [changes] if isinstance(changes, str) else list(changes)


def _with_warnings(solution: Solution) -> Solution:
    result = solution.result
    told: list[Warning] = [ValidityWarning(warning["message"]) for warning in result["warnings"]]
    if not result["converged"]:
        told.append(ConvergenceWarning(f"not converged: {result['reason']}"))
    user = sys._getframe(2)
    for warning in told:
        # warnings.warn would tell of only the first of a loop's runs that fail alike.
        warnings.warn_explicit(
            warning,
            type(warning),
            user.f_code.co_filename,
            user.f_lineno,
            user.f_globals.get("__name__"),
        )
    return solution
