"""Writes Python's values as the JSON of a problem file."""

import json
import math
from collections.abc import Mapping, Sequence
from numbers import Real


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


def _plain(value: object, key: str) -> object:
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
        return {str(name): _plain(item, f"{key}.{name}") for name, item in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, bytes):
        return [_plain(item, f"{key}[{i}]") for i, item in enumerate(value)]
    raise _UnfitError(
        key,
        f"expected a number, a text, a list or a dict, but found a {type(value).__name__}. "
        'A formula is a text, such as "sin(pi*x)"',
    )
