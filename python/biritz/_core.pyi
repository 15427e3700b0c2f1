import os
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

version: str

class Model:
    @property
    def inputs(self) -> list[str]: ...
    @property
    def fields(self) -> list[str]: ...
    def evaluate(
        self, points: NDArray[np.float64], fields: Sequence[str], threads: int
    ) -> tuple[list[str], NDArray[np.float64]]: ...
    def case(self, name: str) -> tuple[Model | None, str]: ...
    def picture(self, name: str) -> bytes: ...
    def save(self, path: str | os.PathLike[str]) -> str: ...
    def __getstate__(self) -> bytes: ...
    def __setstate__(self, state: bytes) -> None: ...

def solve(
    name: str | os.PathLike[str],
    text: str | None,
    overrides: Sequence[str],
    device: str,
    design: str | None,
    threads: int,
    out: str | os.PathLike[str] | None,
    resume: bool,
    quiet: bool,
    eager: bool,
    checkpoint_seconds: float | None,
    write: Callable[[str], None],
    is_terminal: bool,
) -> tuple[Model | None, str]: ...
def load(path: str | os.PathLike[str]) -> tuple[Model | None, str]: ...
def run_command_line(arguments: Sequence[bytes]) -> int: ...
