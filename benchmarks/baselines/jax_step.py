"""The JAX baseline: all steps in one compiled loop. baseline.h says how it is called."""

import json
import os
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

Layers = list[tuple[Array, Array]]  # Each layer's weights and biases.
Fields = dict[str, Array]
Sets = tuple[Fields, Fields]  # The interior and the boundary.
State = tuple[list[Layers], list[Layers], list[Layers]]  # The networks, and Adam's two moments.


@dataclass(frozen=True)
class Model:
    """What stays constant in the compiled code. u and w have the same shape."""

    energy: str
    laplacian_size: float
    adam: dict[str, float]
    skips: list[bool]  # Of the layers between the first and the output.
    frequencies: Array | None


class Jet(NamedTuple):
    """One row for each point. The compiler drops what the loss does not use."""

    value: Array
    gradient: Array
    laplacian: Array


def first_layer(model: Model, layers: Layers, points: Array) -> tuple[Array, Array, Array, Array]:
    """The features, their first and second derivatives in z, and dz/dx."""
    weights, biases = layers[0]
    if model.frequencies is None:
        features = jnp.tanh(points @ weights + biases)
        slopes = 1 - features**2
        return features, slopes, -2 * features * slopes, weights
    weights = weights * model.frequencies
    angles = points @ weights + biases * model.frequencies
    cosines, sines = jnp.cos(angles), jnp.sin(angles)
    features = jnp.hstack([cosines, sines])
    return features, jnp.hstack([-sines, cosines]), -features, jnp.hstack([weights, weights])


def jet(model: Model, layers: Layers, points: Array) -> Jet:
    """The engine's schemes: forward streams for the direct energy, and else a backward sweep."""
    hidden, first_slopes, curvatures, first_weights = first_layer(model, layers, points)
    partials = first_slopes * first_weights[:, None]
    laplacian = curvatures * (first_weights**2).sum(0)
    sweep = []
    for (weights, biases), skip in zip(layers[1:-1], model.skips, strict=True):
        tanh = jnp.tanh(hidden @ weights + biases)
        slopes = 1 - tanh**2
        linear = partials @ weights
        second = slopes * (laplacian @ weights - 2 * tanh * (linear**2).sum(0))
        hidden = hidden + tanh if skip else tanh
        partials = partials + slopes * linear if skip else slopes * linear
        laplacian = laplacian + second if skip else second
        sweep.append((weights, slopes, skip))

    output, bias = layers[-1][0][:, 0], layers[-1][1]
    if model.energy == "direct":
        gradient = (partials @ output).T
    else:
        sensitivity = output
        for weights, slopes, skip in reversed(sweep):
            through = (sensitivity * slopes) @ weights.T
            sensitivity = sensitivity + through if skip else through
        gradient = (sensitivity * first_slopes) @ first_weights.T
    return Jet(hidden @ output + bias, gradient, laplacian @ output)


def dirichlet_density(y: Jet, source: Array) -> Array:
    return 0.5 * (y.gradient**2).sum(1) - source * y.value


def interior_density(model: Model, jets: list[Jet], data: Fields) -> Array:
    u = jets[0]
    if model.energy == "poisson":
        return dirichlet_density(u, data["source"])
    if model.energy == "direct":
        return 0.5 * u.laplacian**2 - data["source"] * u.value
    w = jets[1]
    source_of_u = model.laplacian_size * jax.lax.stop_gradient(w.value)
    return dirichlet_density(w, data["source"]) + dirichlet_density(u, source_of_u)


def boundary_density(model: Model, jets: list[Jet], data: Fields) -> Array:
    def penalty(actual: Array, name: str) -> Array:
        return data[f"{name}_penalty"] * (actual - data[name]) ** 2

    u = jets[0]
    density = penalty(u.value, "u")
    if model.energy == "coupled":
        return density + penalty(jets[1].value, "w")
    if model.energy == "poisson":
        return density + (data["half_coefficient"] * u.value - data["flux"]) * u.value
    slope = (u.gradient * data["normals"]).sum(1)
    if "slope" in data:
        density += penalty(slope, "slope")
    return density + penalty(u.laplacian, "laplacian") - data["moment"] * slope


def separate_jets(model: Model, networks: list[Layers], sets: Sets) -> list[list[Jet]]:
    """Does the least arithmetic."""
    return [[jet(model, layers, data["points"]) for layers in networks] for data in sets]


def stacked_jets(model: Model, networks: list[Layers], sets: Sets) -> list[list[Jet]]:
    """Takes all networks and all points through one pass, which launches the fewest kernels."""
    stacked = jax.tree.map(lambda *arrays: jnp.stack(arrays), *networks)
    points = jnp.vstack([data["points"] for data in sets])
    jets = jax.vmap(lambda layers: jet(model, layers, points))(stacked)
    count = len(sets[0]["points"])
    return [
        [Jet(*(array[i, rows] for array in jets)) for i in range(len(networks))]
        for rows in (slice(count), slice(count, None))
    ]


VARIANTS = {"separate passes": separate_jets, "stacked pass": stacked_jets}


def loss(model: Model, variant: str, networks: list[Layers], sets: Sets) -> Array:
    inside, on_boundary = VARIANTS[variant](model, networks, sets)
    interior = interior_density(model, inside, sets[0]).mean()
    return interior + boundary_density(model, on_boundary, sets[1]).mean()


def train(model: Model, variant: str, networks: list[Layers], sets: Sets, steps: int) -> State:
    beta1, beta2, epsilon = (model.adam[key] for key in ("beta1", "beta2", "epsilon"))

    def step(count: Array, state: State) -> State:
        current, first, second = state
        gradient = jax.grad(partial(loss, model, variant))(current, sets)
        first = jax.tree.map(lambda m, g: beta1 * m + (1 - beta1) * g, first, gradient)
        second = jax.tree.map(lambda v, g: beta2 * v + (1 - beta2) * g * g, second, gradient)
        rate = model.adam["learning_rate"] * jnp.sqrt(1 - beta2**count) / (1 - beta1**count)
        updated = jax.tree.map(
            lambda p, m, v: p - rate * m / (jnp.sqrt(v) + epsilon), current, first, second
        )
        return updated, first, second

    zeros = jax.tree.map(jnp.zeros_like, networks)
    final: State = jax.lax.fori_loop(1, steps + 1, step, (networks, zeros, zeros))
    return final


def seconds_per_step(advance: Callable[[int], object], budget: float) -> float:
    """The median of three loops that take about `budget` seconds in all."""

    def seconds(steps: int) -> float:
        start = time.perf_counter()
        advance(steps)
        return time.perf_counter() - start

    seconds(1)  # Compiles.
    steps = 1
    while (last := seconds(steps)) < budget / 6:
        steps *= 2
    return statistics.median([last, seconds(steps), seconds(steps)]) / steps


def read_workload(folder: Path) -> tuple[Model, list[Layers], Sets]:
    def load(node: dict[str, Any]) -> Any:
        if "file" not in node:
            return node
        return jnp.asarray(np.fromfile(folder / node["file"]).reshape(node["shape"]))

    workload = json.loads((folder / "workload.json").read_text(), object_hook=load)
    u = workload["networks"][0]
    model = Model(
        energy=workload["energy"],
        laplacian_size=workload["laplacian_size"],
        adam=workload["adam"],
        skips=[layer["skip"] for layer in u["layers"][1:-1]],
        frequencies=u.get("frequencies"),
    )
    networks = [
        [(layer["weights"], layer["biases"]) for layer in network["layers"]]
        for network in workload["networks"]
    ]
    return model, networks, (workload["interior"], workload["boundary"])


def run_variant(variant: str, request: dict[str, Any], folder: Path) -> dict[str, Any]:
    model, networks, sets = read_workload(folder)
    if request["task"] == "check":
        value, gradient = jax.jit(jax.value_and_grad(partial(loss, model, variant)))(networks, sets)
        flat = np.concatenate([np.ravel(array) for array in jax.tree.leaves(gradient)])
        return {"loss": float(value), "gradient": flat.tolist()}
    loop = jax.jit(partial(train, model, variant))
    seconds = seconds_per_step(
        lambda steps: loop(networks, sets, steps)[0][0][0][0].block_until_ready(),
        request["seconds"],
    )
    return {"microseconds": 1e6 * seconds}


def main(folder: Path) -> None:
    request = json.loads((folder / "request.json").read_text())
    platform, _, index = request["device"].partition(":")
    if platform == "cpu":
        # XLA has no thread count to set: it starts one thread for each core that it may use.
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: request["threads"]])
    settings = {"jax_platforms": platform, "jax_enable_x64": request["task"] == "check"}
    for name, value in settings.items():
        jax.config.update(name, value)  # type: ignore[no-untyped-call]

    results = []
    with jax.default_device(jax.devices()[int(index or 0)]):
        for variant in VARIANTS:
            try:
                result = run_variant(variant, request, folder)
            except jax.errors.JaxRuntimeError as error:
                result = {"failure": str(error)}
            results.append({"name": variant, **result})
    reply = {"version": jax.__version__, "variants": results}
    (folder / "reply.json").write_text(json.dumps(reply))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
