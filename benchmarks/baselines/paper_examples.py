"""The paper's four examples for a baseline: random points, and the exact solutions at them."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Random = np.random.Generator

HOLE_CENTERS = np.array([*itertools.product((0.25, 0.75), repeat=3), (0.5, 0.5, 0.5)])
HOLE_RADII = np.array([0.1] * 8 + [0.15])


def in_cube(random: Random, count: int, dimension: int) -> Floats:
    return random.random((count, dimension))


def on_cube(random: Random, count: int, dimension: int) -> Floats:
    points = in_cube(random, count, dimension)
    points[np.arange(count), random.integers(dimension, size=count)] = random.integers(
        2, size=count
    )
    return points


def on_hexagram(random: Random, count: int, _: int) -> Floats:
    """Its twelve edges are equally long, and each runs from a tip to a notch."""
    tips = np.pi / 2 + np.pi / 3 * random.integers(6, size=count)
    notches = tips + np.pi / 6 * random.choice([-1, 1], size=count)
    along = random.random(count)
    offsets = 0.5 * (along * np.exp(1j * tips) + (1 - along) * np.exp(1j * notches) / np.sqrt(3))
    points: Floats = 0.5 + np.column_stack([offsets.real, offsets.imag])
    return points


def in_hexagram(random: Random, count: int, dimension: int) -> Floats:
    """The edges span equal triangles with the centre."""
    reach = np.sqrt(random.random((count, 1)))
    return 0.5 + reach * (on_hexagram(random, count, dimension) - 0.5)


def in_holed_cube(random: Random, count: int, dimension: int) -> Floats:
    points = in_cube(random, 2 * count + 100, dimension)
    is_clear = np.linalg.norm(points[:, None] - HOLE_CENTERS, axis=2) > HOLE_RADII
    kept: Floats = points[is_clear.all(axis=1)]
    return kept[:count]


def on_holed_cube(random: Random, count: int, dimension: int) -> Floats:
    areas = 4 * np.pi * HOLE_RADII**2
    on_holes = random.binomial(count, areas.sum() / (areas.sum() + 6))
    holes = random.choice(len(areas), size=on_holes, p=areas / areas.sum())
    directions = random.normal(size=(on_holes, dimension))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    spheres = HOLE_CENTERS[holes] + HOLE_RADII[holes, None] * directions
    return np.vstack([spheres, on_cube(random, count - on_holes, dimension)])


def sine(x: Floats) -> tuple[Floats, Floats, Floats]:
    value = np.sin(np.pi * x)
    return value, -(np.pi**2) * value, np.pi**4 * value


def quartic(x: Floats) -> tuple[Floats, Floats, Floats]:
    return x - 2 * x**3 + x**4, 12 * (x**2 - x), np.full_like(x, 24)


@dataclass(frozen=True)
class Example:
    """Δ²u = f with Navier conditions, where u is a product of one factor along each axis."""

    dimension: int
    interior: Callable[[Random, int, int], Floats]
    boundary: Callable[[Random, int, int], Floats]
    factor: Callable[[Floats], tuple[Floats, Floats, Floats]]  # With its derivatives 2 and 4.
    amplitude: float

    def exact(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """u, w = −Δu and f, by the product rule one axis at a time."""
        u = np.full(len(points), self.amplitude)
        laplacian = source = np.zeros(len(points))
        for value, second, fourth in map(self.factor, points.T):
            source = source * value + 2 * laplacian * second + u * fourth
            laplacian = laplacian * value + u * second
            u = u * value
        return u, -laplacian, source


EXAMPLES = {
    1: Example(2, in_cube, on_cube, sine, 1.0),
    2: Example(2, in_hexagram, on_hexagram, quartic, 10.0),
    3: Example(3, in_holed_cube, on_holed_cube, quartic, 10.0),
    4: Example(8, in_cube, on_cube, sine, 1.0),
}
