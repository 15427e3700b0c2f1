"""Writes Python's values as the JSON of a problem file."""

import json
import math
import os
import re
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

_TABLE_KEY = re.compile(r"\.(data(\[\d+\])?|tables\.\w+|reference)")


def to_json(value: object, place: str) -> str:
    """Raises a ValueError that starts with `place`, and names the key, if JSON cannot hold it."""
    try:
        return json.dumps(_plain(value, ""), separators=(",", ":"))
    except RecursionError:
        raise ValueError(f"{place}: it is nested too deeply, or contains itself") from None
    except _UnfitError as unfit:
        key, cause = unfit.args
        raise ValueError(": ".join(filter(None, [place, key.lstrip("."), cause]))) from None


class _UnfitError(Exception):
    """Holds the path of keys, and the cause."""


def _flat_columns(table: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """Arrays of one shape, such as those of `meshgrid` or with one column, become flat."""
    arrays = {name: item.squeeze() for name, item in table.items() if getattr(item, "ndim", 0) > 0}
    if len({tuple(array.shape) for array in arrays.values()}) != 1:
        return table
    return {**table, **{name: array.reshape(-1) for name, array in arrays.items()}}


def _plain(value: object, key: str) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    # A table of pandas or Polars, or a structured array of NumPy.
    names = getattr(value, "columns", getattr(getattr(value, "dtype", None), "names", None))
    if names is not None and hasattr(value, "__getitem__"):
        value = {
            name: value[name].to_list() if hasattr(value, "columns") else value[name]
            for name in names
        }
    # The arrays and numbers of NumPy, PyTorch and JAX.
    if hasattr(value, "tolist"):
        value = value.tolist()
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Real):
        if not math.isfinite(value):
            raise _UnfitError(key, f"expected a finite number, but found {value}")
        return float(value)
    if isinstance(value, Mapping):
        items = _flat_columns(value) if _TABLE_KEY.fullmatch(key) else value
        return {str(name): _plain(item, f"{key}.{name}") for name, item in items.items()}
    if isinstance(value, Sequence) and not isinstance(value, bytes):
        return [_plain(item, f"{key}[{i}]") for i, item in enumerate(value)]
    raise _UnfitError(
        key,
        f"expected a number, a text, a list or a dict, but found a {type(value).__name__}. "
        'A formula is a text, such as "sin(pi*x)"',
    )
