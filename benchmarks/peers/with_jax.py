"""The JAX baseline's Gauss-Newton on the problems of compare.py, in fp64.

Each step is one compiled function. It takes fresh points, and half of those inside are drawn by the
size of the residual. The clock leaves out compilation, the random numbers and the tests.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count, pairwise
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.flatten_util import ravel_pytree
from jax_newton import Fit, descend, jacobian
from jax_step import Layers
from race import Race, Table

Function = Callable[[Array], Array]  # Of one point.
Residual = Callable[[Function, Array, Array], Array]  # Of the fields, a point and the constants.
Draw = Callable[[np.random.Generator, int], Table]

CANDIDATES_PER_POINT = 4


class Term(NamedTuple):
    residuals: list[Residual]
    draw: Draw
    points: int
    weight: float = 1


@dataclass
class Recipe:
    sizes: list[int]
    fields: Callable[[Function, Array], Array]  # Of the network and a point.
    equations: Term
    conditions: tuple[Term, ...] = ()
    fourier_scale: float | None = None  # Makes the first layer one of sines.
    unknowns: tuple[float, ...] = ()  # Where those that give the constants start.
    constants: Function = jnp.asarray


def derivative(function: Function, axis: int, order: int = 1) -> Function:
    def once(x: Array) -> Array:
        slope: Array = jax.jvp(function, (x,), (jnp.zeros_like(x).at[axis].set(1),))[1]
        return slope

    return once if order == 1 else derivative(once, axis, order - 1)


def box(low: list[float], high: list[float]) -> Draw:
    return lambda random, points: random.uniform(low, high, (points, len(low)))


def either(*draws: Draw) -> Draw:
    return lambda random, points: np.vstack([draw(random, points // len(draws)) for draw in draws])


def burgers_residual(u: Function, x: Array, constants: Array) -> Array:
    speed, viscosity = constants[0], constants[1]
    transport = derivative(u, 1)(x) + speed * u(x) * derivative(u, 0)(x)
    return transport - viscosity * derivative(u, 0, 2)(x)


def centred(point: Array) -> Array:
    """With the time, which comes last, in [−1, 1]."""
    return point.at[-1].set(2 * point[-1] - 1)


def burgers(_: Table) -> Recipe:
    def fields(network: Function, point: Array) -> Array:
        x, t = point[0], point[1]
        return t * (1 - x * x) * network(centred(point)) - jnp.sin(jnp.pi * x)

    def residual(u: Function, x: Array, _: Array) -> Array:
        return burgers_residual(u, x, jnp.array([1, 0.01 / jnp.pi]))

    return Recipe([2, 12, 12, 12, 12, 1], fields, Term([residual], box([-1, 0], [1, 1]), 1500))


def inverse_burgers(samples: Table) -> Recipe:
    data = Term([lambda u, row, _: u(row[:2]) - row[2]], lambda *_: samples, len(samples), 10)
    return Recipe(
        [2, 12, 12, 12, 12, 1],
        lambda network, point: network(centred(point)),
        Term([burgers_residual], box([-1, 0], [1, 1]), 1500),
        (data,),
        unknowns=(0, np.log(0.002)),
        constants=lambda unknowns: unknowns.at[1].set(jnp.exp(unknowns[1])),
    )


def allen_cahn(_: Table) -> Recipe:
    def fields(network: Function, point: Array) -> Array:
        x, t = point[0], point[1]
        cosine, sine = jnp.cos(jnp.pi * x), jnp.sin(jnp.pi * x)
        return x * x * cosine + t * network(jnp.array([cosine, sine, 2 * t - 1]))

    def residual(u: Function, x: Array, _: Array) -> Array:
        return derivative(u, 1)(x) - 1e-4 * derivative(u, 0, 2)(x) - 5 * (u(x) - u(x) ** 3)

    return Recipe([3, 12, 12, 12, 12, 1], fields, Term([residual], box([-1, 0], [1, 1]), 1500))


def kovasznay(_: Table) -> Recipe:
    reynolds = 40
    k = reynolds / 2 - np.hypot(reynolds / 2, 2 * np.pi)

    def momentum(i: int, flow: Function, x: Array, _: Array) -> Array:
        carried = flow(x)[0] * derivative(flow, 0)(x) + flow(x)[1] * derivative(flow, 1)(x)
        laplacian = derivative(flow, 0, 2)(x) + derivative(flow, 1, 2)(x)
        return (carried - laplacian / reynolds)[i] + derivative(flow, i)(x)[2]

    def divergence(flow: Function, x: Array, _: Array) -> Array:
        return derivative(flow, 0)(x)[0] + derivative(flow, 1)(x)[1]

    def velocity(i: int, flow: Function, x: Array, _: Array) -> Array:
        size, angle = jnp.exp(k * x[0]), 2 * jnp.pi * x[1]
        given = (1 - size * jnp.cos(angle), k / (2 * jnp.pi) * size * jnp.sin(angle))
        return flow(x)[i] - given[i]

    sides = either(
        *(box([x, -0.5], [x, 1.5]) for x in (-0.5, 1)),
        *(box([-0.5, y], [1, y]) for y in (-0.5, 1.5)),
    )
    equations: list[Residual] = [partial(momentum, 0), partial(momentum, 1), divergence]
    return Recipe(
        [2, 16, 16, 3],
        lambda network, point: network(2 * point - jnp.array([0.5, 1])),
        Term(equations, box([-0.5, -0.5], [1, 1.5]), 400),
        (
            Term([partial(velocity, 0), partial(velocity, 1)], sides, 200, 3),
            Term([lambda flow, x, _: flow(x)[2]], box([0, 0], [0, 0]), 1),
        ),
    )


def wave(_: Table) -> Recipe:
    def residual(u: Function, x: Array, _: Array) -> Array:
        return derivative(u, 1, 2)(x) - 4 * derivative(u, 0, 2)(x)

    def plucked(u: Function, x: Array, _: Array) -> Array:
        return u(x) - jnp.sin(jnp.pi * x[0]) - jnp.sin(4 * jnp.pi * x[0]) / 2

    start, ends = box([0, 0], [1, 0]), either(box([0, 0], [0, 1]), box([1, 0], [1, 1]))
    return Recipe(
        [2, 64, 1],
        lambda network, point: network(2 * point - 1),
        Term([residual], box([0, 0], [1, 1]), 600, 0.01),
        (
            Term([plucked, lambda u, x, _: derivative(u, 1)(x) / 10], start, 100),
            Term([lambda u, x, _: u(x)], ends, 200),
        ),
        fourier_scale=8,
    )


def heat_5d(_: Table) -> Recipe:
    def sphere(random: np.random.Generator, points: int) -> Table:
        x = random.normal(size=(points, 5))
        return np.column_stack([x / np.linalg.norm(x, axis=1)[:, None], random.random(points)])

    def ball(random: np.random.Generator, points: int) -> Table:
        drawn = sphere(random, points)
        drawn[:, :5] *= random.random((points, 1)) ** (1 / 5)
        return drawn

    def residual(u: Function, x: Array, _: Array) -> Array:
        r2 = x[:5] @ x[:5]
        laplacian = sum(derivative(u, axis, 2)(x) for axis in range(5))
        return derivative(u, 5)(x) - laplacian / 5 + r2 / 5 * jnp.exp(r2 / 2 + x[5])

    def flux(u: Function, x: Array, _: Array) -> Array:
        slope: Array = jax.jvp(u, (x,), (x.at[5].set(0),))[1]
        return slope - jnp.exp(0.5 + x[5])

    return Recipe(
        [6, 30, 14, 1],
        lambda network, x: jnp.exp(x[:5] @ x[:5] / 2) + x[5] * network(centred(x)),
        Term([residual], ball, 1000),
        (Term([flux], sphere, 400),),
    )


RECIPES = {
    "burgers": burgers,
    "allen-cahn": allen_cahn,
    "kovasznay": kovasznay,
    "wave": wave,
    "inverse-burgers": inverse_burgers,
    "heat-5d": heat_5d,
}


class Model:
    """Takes the weights and the unknowns as one vector."""

    def __init__(self, recipe: Recipe, random: np.random.Generator) -> None:
        self.recipe = recipe
        layers: Layers = []
        for rows, columns in pairwise(recipe.sizes):
            spread = np.sqrt(2 / (rows + columns))
            if recipe.fourier_scale and not layers:
                spread = recipe.fourier_scale
            drawn = jnp.array(random.normal(0, spread, (rows + 1, columns)))
            layers.append((drawn[:-1], drawn[-1]))
        self.initial, self.unravel = ravel_pytree((layers, jnp.array(recipe.unknowns, float)))

    def unpack(self, parameters: Array) -> tuple[Function, Array]:
        layers, unknowns = self.unravel(parameters)

        def network(hidden: Array) -> Array:
            for depth, (weights, biases) in enumerate(layers[:-1]):
                activation = jnp.sin if self.recipe.fourier_scale and depth == 0 else jnp.tanh
                hidden = activation(hidden @ weights + biases)
            return jnp.squeeze(hidden @ layers[-1][0] + layers[-1][1])

        return partial(self.recipe.fields, network), self.recipe.constants(unknowns)

    def answer(self, parameters: Array, points: Array) -> tuple[Array, Array]:
        fields, constants = self.unpack(parameters)
        return jax.vmap(fields)(points).reshape(len(points), -1), constants

    def misfit(self, residual: Residual, parameters: Array, points: Array) -> Array:
        fields, constants = self.unpack(parameters)
        return jax.vmap(lambda point: residual(fields, point, constants))(points)

    def chosen(self, parameters: Array, candidates: Array, chances: Array) -> Array:
        """For each of the `chances`, one candidate as it comes and one by its residual."""
        residuals = [
            self.misfit(residual, parameters, candidates)
            for residual in self.recipe.equations.residuals
        ]
        totals = jnp.cumsum(jnp.linalg.norm(jnp.array(residuals), axis=0))
        worst = candidates[jnp.searchsorted(totals, chances * totals[-1])]
        return jnp.vstack([candidates[: len(chances)], worst])

    def draw(self, random: np.random.Generator) -> tuple[Table, Table, list[Table]]:
        inside = self.recipe.equations
        return (
            inside.draw(random, CANDIDATES_PER_POINT * inside.points),
            random.random(inside.points // 2),
            [term.draw(random, term.points) for term in self.recipe.conditions],
        )

    def step(self, fit: Fit, candidates: Array, chances: Array, others: list[Array]) -> Fit:
        terms = [self.recipe.equations, *self.recipe.conditions]
        sets = [self.chosen(fit.parameters, candidates, chances), *others]
        blocks = [
            (term.weight * len(points) ** -0.5, partial(self.misfit, residual), points)
            for term, points in zip(terms, sets, strict=True)
            for residual in term.residuals
        ]

        def residuals(parameters: Array) -> Array:
            return jnp.concatenate([scale * misfit(parameters, at) for scale, misfit, at in blocks])

        rows = [scale * jacobian(misfit, fit.parameters, at) for scale, misfit, at in blocks]
        return descend(residuals, jnp.vstack(rows), fit)


def main() -> None:
    for name, value in {"jax_platforms": "cpu", "jax_enable_x64": True}.items():
        jax.config.update(name, value)  # type: ignore[no-untyped-call]
    race = Race()
    random = np.random.default_rng(0)
    model = Model(RECIPES[race.problem](race.truth.samples), random)
    fit = Fit(model.initial, jnp.ones(()))
    step = jax.jit(model.step).lower(fit, *model.draw(random)).compile()
    answer = jax.jit(model.answer)
    for steps in count(1):
        batch = model.draw(random)
        race.start()
        fit = step(fit, *batch)
        fit.parameters.block_until_ready()
        race.stop()
        is_last = race.seconds >= race.limit
        race.measure(partial(answer, fit.parameters), f"{steps} steps", is_last)
        if is_last:
            return


if __name__ == "__main__":
    main()
