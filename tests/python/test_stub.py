"""_core.pyi matches the module. mypy's stubtest cannot see into nanobind's functions."""

import ast
import re
from pathlib import Path

import pytest

from biritz import _core

STUB = ast.parse(Path(_core.__file__).with_name("_core.pyi").read_text())
(MODEL,) = (node for node in STUB.body if isinstance(node, ast.ClassDef))


def comparable(signature: str) -> str:
    """Without the names of modules, and the parameters of types that only one side knows."""
    signature = re.sub(r"\w+\.", "", signature)
    signature = re.sub(r"(?i)ndarray\[.*?\]", "ndarray", signature)
    return re.sub(r"(PathLike)\[str\]|(Callable)\[\[.*?\].*?\]", r"\1\2", signature)


@pytest.mark.parametrize(("stub", "real"), [(STUB, _core), (MODEL, _core.Model)])
def test_names_and_signatures(stub: ast.Module | ast.ClassDef, real: object) -> None:
    functions = {node.name: node for node in stub.body if isinstance(node, ast.FunctionDef)}
    public = {name for name in dir(real) if not name.startswith("_")}
    assert public - {"Model", "version"} <= functions.keys()

    for name, function in functions.items():
        member = getattr(real, name)
        bound = member.fget if isinstance(member, property) else member
        declared = f"({ast.unparse(function.args)}) -> {ast.unparse(function.returns)}"
        assert comparable(declared) == comparable(bound.__doc__.removeprefix(name))
