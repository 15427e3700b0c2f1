"""Takes points in whatever form NumPy does."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def as_points(points: ArrayLike, dimension: int) -> NDArray[np.float64]:
    """Gives finite points of shape (..., dimension) in C's order, or raises ValueError."""
    if np.iscomplexobj(points):
        raise ValueError("points: expected real coordinates, but found complex numbers")
    if np.ma.is_masked(points):
        raise ValueError("points: some coordinates are masked; leave those points out")
    try:
        array = np.require(np.asarray(points, dtype=np.float64), requirements=["C", "ALIGNED"])
    except (TypeError, ValueError) as error:
        raise ValueError(f"points: {error}") from None

    if not np.isfinite(array).all():
        index = np.argwhere(~np.isfinite(array))[0].tolist()
        raise ValueError(f"points{index} is {array[tuple(index)]}, not a finite number")
    if array.shape == (0,):
        return array.reshape(0, dimension)
    if dimension == 1 and array.ndim <= 1:
        return array[..., np.newaxis]
    if array.shape[-1:] != (dimension,):
        raise ValueError(
            f"points: expected the shape (n, {dimension}) or (..., {dimension}), "
            f"but found {array.shape}"
        )
    return array
