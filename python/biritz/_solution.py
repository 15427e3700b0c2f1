"""What `solve` and `load` return."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from biritz import _core
from biritz._stderr import write_to_stderr

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray


class Solution:
    """The fields that a solve has found, and what is known of their accuracy.

    Attributes:
        result: The contents of result.json, such as "converged" and "estimated_error".
        problem: The problem, with every change applied.
        history: The columns of history.csv. They are empty after `load`.
    """

    def __init__(self, model: _core.Model | None, report: str) -> None:
        parts = json.loads(report)
        self.result: dict[str, Any] = parts["result"]
        self.problem: dict[str, Any] = parts["problem"]
        self.history: dict[str, list[float | None]] = parts["history"]
        self._model = model

    @property
    def inputs(self) -> list[str]:
        """The names of a point's d numbers: its coordinates, then t, then the ranges."""
        return self._require_model().inputs

    @property
    def fields(self) -> list[str]:
        """The names of the unknowns."""
        return self._require_model().fields

    def __call__(self, points: ArrayLike, *, threads: int = 0) -> NDArray[np.float64]:
        """The field at points of shape (..., d), with shape (...). It is NaN outside the domain.

        Several fields come along a last axis, in the order of `fields`.
        """
        import numpy as np

        columns = list(self.evaluate(points, threads=threads).values())
        return columns[0] if len(columns) == 1 else np.stack(columns, axis=-1)

    def evaluate(
        self, points: ArrayLike, fields: str | Iterable[str] = (), *, threads: int = 0
    ) -> dict[str, NDArray[np.float64]]:
        """The columns of `biritz eval`, such as "mx", "my" and "mxy" for the field "moments".

        A value is NaN outside the domain, and where a plate's moments or shear are unbounded or
        have not converged.

        Args:
            points: Of shape (..., d). With one input a flat list will do.
            fields: A list, or a text with commas. Each is a field, a formula of them such as
                "u_xx", or one of gradient, laplacian, hessian, residual, error, moments, shear and
                stress. The default is the problem's own fields.
            threads: 0 means all cores.
        """
        # Here, so that the command starts without the tenth of a second that NumPy takes.
        from biritz._points import as_points

        model = self._require_model()
        width = len(model.inputs)
        array = as_points(points, width)
        wanted = [fields] if isinstance(fields, str) else list(fields)
        names, columns = model.evaluate(array.reshape(-1, width), wanted, threads)
        return {name: columns[i].reshape(array.shape[:-1]) for i, name in enumerate(names)}

    def case(self, name: str) -> Solution:
        """The solution under one of a plate's load cases or combinations."""
        return Solution(*self._require_model().case(name))

    def picture(self, column: str = "") -> bytes:
        """A PNG file that `biritz solve` draws, such as that of "u", "mx", "error" or "fit"."""
        return self._require_model().picture(column)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a model file, for `load` and `biritz eval`.

        Another file of that name moves to a folder earlier-001, -002, … beside it, and a line on
        sys.stderr says so.
        """
        if message := self._require_model().save(path):
            write_to_stderr(message + "\n")

    def __repr__(self) -> str:
        words = [self.result["method"]]
        if not self.result["converged"]:
            words.append("NOT CONVERGED")
        if (error := self.result["estimated_error"]) is not None:
            words.append(f"estimated error {error:.1e}")
        words += [warning["name"] for warning in self.result["warnings"]]
        return f"<biritz.Solution: {', '.join(words)}>"

    def _repr_png_(self) -> bytes | None:
        return None if self._model is None else self.picture()

    def _require_model(self) -> _core.Model:
        if self._model is None:
            raise RuntimeError(f"the run left no solution: {self.result['reason']}")
        return self._model
