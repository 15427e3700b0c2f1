"""What the peers share: the clock, the true error, and the file that holds a curve of the two."""

import json
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Table = NDArray[np.floating[Any]]  # A row for each point.

# The error is measured whenever the time has grown by this factor.
SPACING = 1.03


class Mark(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    error: float


@dataclass
class Curve:
    threads: int
    marks: list[Mark] = field(default_factory=list)
    note: str = ""

    def seconds(self, mark: Mark) -> float:
        """On one thread CPU time counts, which other work on the machine hardly changes."""
        return mark.cpu_seconds if self.threads == 1 else mark.wall_seconds

    def history(self) -> list[tuple[float, float]]:
        return [(self.seconds(mark), mark.error) for mark in self.marks]

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self)))

    @staticmethod
    def load(path: Path) -> "Curve":
        saved = json.loads(path.read_text())
        return Curve(saved["threads"], [Mark(*mark) for mark in saved["marks"]], saved["note"])


class Truth(NamedTuple):
    points: Table
    fields: Table
    constants: Table  # Those that an inverse problem must find.
    samples: Table  # Its data: the coordinates, then the value.

    def error(self, fields: ArrayLike, constants: ArrayLike) -> float:
        """The relative L2 error of all fields together, or that of a constant if it is greater."""
        of_fields = np.linalg.norm(np.asarray(fields) - self.fields) / np.linalg.norm(self.fields)
        return float(np.max([of_fields, *abs(np.asarray(constants) / self.constants - 1)]))


class Race:
    """A peer's run. Only the time between `start` and `stop` counts."""

    def __init__(self) -> None:
        """Reads the arguments that compare.py gives to a peer's program."""
        self.problem, truth, curve, threads, limit = sys.argv[1:]
        self.truth = Truth(**np.load(truth))
        self.path, self.limit = Path(curve), float(limit)
        self.curve = Curve(int(threads))
        self.spent = Mark(0, 0, np.nan)
        self.next_mark = 0.0
        self.start()

    @property
    def seconds(self) -> float:
        return self.curve.seconds(self.spent)

    def start(self) -> None:
        self.started = time.perf_counter(), time.process_time()

    def stop(self) -> None:
        wall, cpu = time.perf_counter() - self.started[0], time.process_time() - self.started[1]
        self.spent = Mark(self.spent.wall_seconds + wall, self.spent.cpu_seconds + cpu, np.nan)

    def measure(
        self, answer: Callable[[Table], tuple[ArrayLike, ArrayLike]], note: str, is_last: bool
    ) -> None:
        """Adds to the curve if that is due. `answer` gives the fields and the constants."""
        if is_last or self.seconds >= self.next_mark:
            error = self.truth.error(*answer(self.truth.points))
            self.curve.marks.append(self.spent._replace(error=error))
            self.curve.note = note
            self.curve.save(self.path)
            self.next_mark = SPACING * self.seconds
