"""Runs clang-tidy on sources, joined by folder as the build joins them.

Usage: tidy.py BUILD_FOLDER SOURCE...

Most of the time for one source goes on library headers, so joining them is three times quicker. The
build's own units will not do: they include their sources, and some checks skip included files.
"""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

# Any macro makes readability-duplicate-include forget the includes before it.
SEPARATOR = "#undef BIRITZ_NEXT_SOURCE\n"


@dataclass
class Unit:
    """A file to check, and the sources that it is made of."""

    path: Path
    sources: list[Path]

    def place(self, line: int) -> str:
        """Where a line of the unit comes from."""
        for source in self.sources:
            length = (source.read_text() + SEPARATOR).count("\n")
            if line <= length:
                break
            line -= length
        return f"{source}:{line}"


def units_of(build: Path, wanted: set[Path]) -> list[Unit]:
    """Writes each joined file beside the build's, so that clang-tidy infers the same flags."""
    units = []
    left = set(wanted)
    for command in json.loads((build / "compile_commands.json").read_text()):
        compiled = Path(command["file"])
        if compiled.parent.name != "Unity":
            continue
        sources = [Path(name) for name in re.findall(r'#include "(.*)"', compiled.read_text())]
        if left.isdisjoint(sources):
            continue
        left.difference_update(sources)
        joined = compiled.with_suffix(".joined.cpp")
        joined.write_text("".join(source.read_text() + SEPARATOR for source in sources))
        units.append(Unit(joined, sources))
    return units + [Unit(source, [source]) for source in left]


def output_of(*command: str) -> str:
    return subprocess.check_output(command, text=True).strip()


def main() -> int:
    build, *wanted = (Path(argument).resolve() for argument in sys.argv[1:])
    # GCC's omp.h, since Clang's comes in a package that displaces other versions of itself. Only
    # the MPI plugin needs mpi.h, and CMake has no compile command for it.
    headers = [
        output_of("g++", "-print-file-name=include"),
        output_of("pkg-config", "--variable=includedir", "ompi"),
    ]
    tidy = ["clang-tidy-22", "-p", str(build), "--quiet", "--extra-arg=-Wshadow"]
    # The build's -Werror would add Clang's warnings to the checks, those about libraries too.
    tidy.append("--extra-arg=-Wno-error")
    tidy += [f"--extra-arg=-idirafter{folder}" for folder in headers]

    def passes(unit: Unit) -> bool:
        run = subprocess.run([*tidy, unit.path], capture_output=True, text=True, check=False)
        place = re.compile(rf"{re.escape(str(unit.path))}:(\d+)")
        report = place.sub(lambda found: unit.place(int(found[1])), run.stdout + run.stderr)
        print(report, end="", flush=True)
        return run.returncode == 0

    units = sorted(units_of(build, set(wanted)), key=lambda unit: -unit.path.stat().st_size)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(passes, units))) else 1


if __name__ == "__main__":
    sys.exit(main())
