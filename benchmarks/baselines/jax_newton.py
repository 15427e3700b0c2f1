"""The JAX baseline for Gauss-Newton. Prints [seconds, REL] after each iteration, as JSON.

Each iteration draws fresh points and takes one damped step on the residuals of −Δw = f, then one on
those of −Δu = w. The clock leaves out compilation, the drawing of points, their data and the tests.
"""

import argparse
import json
import os
import time
from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.flatten_util import ravel_pytree
from jax_step import Jet, Layers, Model, jet
from paper_examples import EXAMPLES, Example, Random

BOUNDARY_WEIGHT = 100.0
INTERIOR_POINTS_PER_BOUNDARY_POINT = 3
TEST_POINTS = 10_000
# The step lengths tried, and what the best of them does to the damping.
STEP_LENGTHS = (1, 0.5, 0.25, 0.1, 0)
DAMPING_FACTORS = (0.5, 1.2, 2, 4, 8)
LEAST_DAMPING = 1e-4


class Fit(NamedTuple):
    parameters: Array
    damping: Array  # As a multiple of the squared residual.


class Targets(NamedTuple):
    """What −Δ of a network should be inside, and its value on the boundary."""

    interior: Array
    source: Array
    boundary: Array
    value: Array


class Network:
    """Takes its parameters as one vector, and maps the unit cube to [−1, 1]."""

    def __init__(self, dimension: int, widths: list[int], fourier_scale: float | None) -> None:
        inputs = [dimension, widths[0] * (1 if fourier_scale is None else 2), *widths[1:]]
        shapes = list(zip(inputs, [*widths, 1], strict=True))
        random = np.random.default_rng(0)
        layers: Layers = []
        for rows, columns in shapes:
            drawn = jnp.array(random.normal(0, np.sqrt(2 / (rows + columns)), (rows + 1, columns)))
            layers.append((drawn[:-1], drawn[-1]))
        self.initial, self.unravel = ravel_pytree(layers)
        frequencies = None
        if fourier_scale is not None:
            frequencies = fourier_scale * 0.25 * (1 + jnp.arange(widths[0]) % 40)
        skips = [rows == columns for rows, columns in shapes[1:-1]]
        self.model = Model("direct", 1.0, {}, skips, frequencies)

    def jet(self, parameters: Array, points: Array) -> Jet:
        return jet(self.model, self.unravel(parameters), 2 * points - 1)

    def value(self, parameters: Array, points: Array) -> Array:
        return self.jet(parameters, points).value

    def minus_laplacian(self, parameters: Array, points: Array) -> Array:
        return -4 * self.jet(parameters, points).laplacian


def jacobian(function: Callable[[Array, Array], Array], parameters: Array, points: Array) -> Array:
    """One backward pass for each point."""
    of_point = jax.grad(lambda own, point: function(own, point[None])[0])
    rows: Array = jax.vmap(of_point, in_axes=(None, 0))(parameters, points)
    return rows


def damped_step(matrix: Array, residual: Array, damping: Array) -> Array:
    """In the space of the parameters or of the points, whichever is smaller."""
    is_tall = matrix.shape[0] >= matrix.shape[1]
    gram = matrix.T @ matrix if is_tall else matrix @ matrix.T
    shift = damping * (residual @ residual) + 1e-15 * jnp.trace(gram)
    factor = jax.scipy.linalg.cho_factor(gram + shift * jnp.eye(len(gram)))
    if is_tall:
        return jax.scipy.linalg.cho_solve(factor, matrix.T @ residual)
    return matrix.T @ jax.scipy.linalg.cho_solve(factor, residual)


def descend(residual: Callable[[Array], Array], matrix: Array, fit: Fit) -> Fit:
    """One damped step with a line search. `matrix` is the Jacobian of the residuals."""
    # A failed factorisation gives NaN, which must not spoil the step of length 0.
    step = damped_step(matrix, residual(fit.parameters), fit.damping)
    lengths = jnp.array(STEP_LENGTHS)[:, None]
    trials = fit.parameters - jnp.where(lengths > 0, lengths * step, 0)
    best = jnp.nanargmin((jax.vmap(residual)(trials) ** 2).sum(axis=1))
    damping = jnp.maximum(fit.damping * jnp.array(DAMPING_FACTORS)[best], LEAST_DAMPING)
    return Fit(trials[best], damping)


def improve(network: Network, fit: Fit, targets: Targets) -> Fit:
    inside = len(targets.interior) ** -0.5
    on_edge = BOUNDARY_WEIGHT * len(targets.boundary) ** -0.5

    def residual(parameters: Array) -> Array:
        equation = network.minus_laplacian(parameters, targets.interior) - targets.source
        misfit = network.value(parameters, targets.boundary) - targets.value
        return jnp.concatenate([inside * equation, on_edge * misfit])

    matrix = jnp.vstack(
        [
            inside * jacobian(network.minus_laplacian, fit.parameters, targets.interior),
            on_edge * jacobian(network.value, fit.parameters, targets.boundary),
        ]
    )
    return descend(residual, matrix, fit)


def draw(example: Example, random: Random, count: int, size: float) -> tuple[Targets, Array]:
    """The targets of w over its size, and the boundary values of u."""
    interior = example.interior(random, count, example.dimension)
    boundary = example.boundary(
        random, count // INTERIOR_POINTS_PER_BOUNDARY_POINT, example.dimension
    )
    u, w, _ = example.exact(boundary)
    arrays = (interior, example.exact(interior)[2] / size, boundary, w / size)
    return Targets(*map(jnp.asarray, arrays)), jnp.asarray(u)


def train(options: argparse.Namespace) -> list[tuple[float, float]]:
    example = EXAMPLES[options.example]
    network = Network(example.dimension, options.widths, options.fourier_scale)
    size = float(example.exact(np.full((1, example.dimension), 0.5))[1][0])

    @jax.jit
    def iterate(u: Fit, w: Fit, of_w: Targets, u_on_boundary: Array) -> tuple[Fit, Fit]:
        w = improve(network, w, of_w)
        source = size * network.value(w.parameters, of_w.interior)
        return improve(network, u, of_w._replace(source=source, value=u_on_boundary)), w

    random = np.random.default_rng(1)
    tests = example.interior(random, TEST_POINTS, example.dimension)
    truth = example.exact(tests)[0]
    value = jax.jit(network.value)
    u = w = Fit(network.initial, jnp.ones(()))
    compiled = iterate.lower(u, w, *draw(example, random, options.points, size)).compile()

    history: list[tuple[float, float]] = []
    seconds = 0.0
    while seconds < options.seconds:
        batch = draw(example, random, options.points, size)
        start = time.perf_counter()
        u, w = compiled(u, w, *batch)
        u.parameters.block_until_ready()
        seconds += time.perf_counter() - start
        error = value(u.parameters, tests) - truth
        history.append((seconds, float(error @ error / (truth @ truth))))
    return history


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--example", type=int, choices=EXAMPLES, required=True)
    parser.add_argument("--widths", type=int, nargs="+", required=True)
    parser.add_argument("--points", type=int, required=True, help="in the interior")
    parser.add_argument("--fourier-scale", type=float, help="makes the first layer a Fourier layer")
    parser.add_argument("--seconds", type=float, required=True)
    parser.add_argument("--device", choices=["cpu", "cuda"], required=True)
    parser.add_argument("--threads", type=int, required=True)
    options = parser.parse_args()
    if options.device == "cpu":
        # XLA has no thread count to set: it starts one thread for each core that it may use.
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.threads])
    for name, value in {"jax_platforms": options.device, "jax_enable_x64": True}.items():
        jax.config.update(name, value)  # type: ignore[no-untyped-call]
    print(json.dumps(train(options)))


if __name__ == "__main__":
    main()
