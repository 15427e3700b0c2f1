"""Solves differential equations that you type, and plates, with an estimate of the error.

solution = biritz.solve("plate.json")
solution.result["estimated_error"]
solution([[0.6, 0.5]])
"""

from biritz import _core
from biritz._solution import Solution
from biritz._solve import ConvergenceWarning, ValidityWarning, load, solve

__all__ = ["ConvergenceWarning", "Solution", "ValidityWarning", "load", "solve"]
__version__: str = _core.version
