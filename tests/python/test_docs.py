"""docs/guide/python.md stays true."""

import re
from pathlib import Path
from typing import Any

import matplotlib
import pytest
from support import assert_pictures

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/guide/python.md").read_text()


@pytest.mark.filterwarnings("error::biritz.ConvergenceWarning")
def test_its_code_runs() -> None:
    matplotlib.use("agg")
    names: dict[str, Any] = {}
    for block in re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL):
        exec(block, names)

    assert_pictures(".", "moment", "sweep")


def test_it_and_pips_message_name_the_packages_of_the_build() -> None:
    def words(pattern: str, text: str) -> set[str]:
        return set(re.findall(pattern, text, re.DOTALL)[0].split()) - {"\\"}

    needed = words(r"kBuildPackages=\((.*?)\)", (ROOT / "scripts/setup.sh").read_text())
    named = words(r'apt install (.*?)"""', (ROOT / "pyproject.toml").read_text())

    assert words(r"apt install (.*?)\npip", PAGE) == named
    assert {package for package in needed if package.startswith(("lib", "fonts"))} <= named
