"""DeepXDE on the problems of compare.py: fp64, Adam and then L-BFGS, compiled by XLA.

The networks, points and numbers of steps are those of its own demo, where it has one.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import deepxde as dde
import numpy as np
import tensorflow as tf
from race import Race, Table
from scipy.optimize import minimize

Tensor = Any

# Under a limit on time, Adam leaves the rest to L-BFGS, which gains far more in a second.
ADAM_SHARE = 1 / 3


@dataclass
class Recipe:
    data: Any
    network: Any
    adam_steps: int
    decay: tuple[str, int, float] | None = None
    balances_losses: bool = False  # Weighs each term by the inverse of its first value.
    variables: tuple[Tensor, ...] = ()
    constants: Callable[[], list[float]] = list


def first(y: Tensor, x: Tensor, along: int, of: int = 0) -> Tensor:
    return dde.grad.jacobian(y, x, i=of, j=along)


def second(y: Tensor, x: Tensor, along: int, of: int = 0) -> Tensor:
    return dde.grad.hessian(y, x, component=of, i=along, j=along)


def column(x: Tensor, axis: int) -> Tensor:
    """With a slice of the inputs in a network, XLA would compile again at every step."""
    return x @ np.eye(x.shape[1])[:, [axis]]


def marked(_: Table, is_marked: bool) -> bool:
    """Puts a condition on the whole boundary, or on the whole of the first instant."""
    return is_marked


def with_time(space: Any) -> Any:
    return dde.geometry.GeometryXTime(space, dde.geometry.TimeDomain(0, 1))


def tanh_network(*sizes: int) -> Any:
    return dde.nn.FNN(list(sizes), "tanh", "Glorot normal")


def burgers_residual(x: Tensor, u: Tensor, speed: Tensor, viscosity: Tensor) -> Tensor:
    return first(u, x, 1) + speed * u * first(u, x, 0) - viscosity * second(u, x, 0)


def burgers(_: Table) -> Recipe:
    domain = with_time(dde.geometry.Interval(-1, 1))
    conditions = [
        dde.icbc.DirichletBC(domain, lambda _: 0, marked),
        dde.icbc.IC(domain, lambda x: -np.sin(np.pi * x[:, :1]), marked),
    ]
    data = dde.data.TimePDE(
        domain,
        lambda x, u: burgers_residual(x, u, 1, 0.01 / np.pi),
        conditions,
        num_domain=2540,
        num_boundary=80,
        num_initial=160,
    )
    return Recipe(data, tanh_network(2, 20, 20, 20, 1), 15_000)


def inverse_burgers(samples: Table) -> Recipe:
    """Its inverse demos put the equation on the samples too. The rest is as for Burgers."""
    speed, log_viscosity = (dde.Variable(start, tf.float64) for start in (0.0, np.log(0.002)))
    data = dde.data.TimePDE(
        with_time(dde.geometry.Interval(-1, 1)),
        lambda x, u: burgers_residual(x, u, speed, tf.exp(log_viscosity)),
        [dde.icbc.PointSetBC(samples[:, :2], samples[:, 2:])],
        num_domain=500,
        anchors=samples[:, :2],
    )
    return Recipe(
        data,
        tanh_network(2, 20, 20, 20, 1),
        15_000,
        variables=(speed, log_viscosity),
        constants=lambda: [speed.numpy(), np.exp(log_viscosity.numpy())],
    )


def allen_cahn(_: Table) -> Recipe:
    """As in the demo, the ends are held at −1. The periodic solution stays very near to that."""

    def with_conditions(point: Tensor, free: Tensor) -> Tensor:
        x, t = column(point, 0), column(point, 1)
        return x * x * tf.cos(np.pi * x) + t * (1 - x * x) * free

    data = dde.data.TimePDE(
        with_time(dde.geometry.Interval(-1, 1)),
        lambda x, u: first(u, x, 1) - 1e-4 * second(u, x, 0) - 5 * u * (1 - u * u),
        [],
        num_domain=8000,
        num_boundary=400,
        num_initial=800,
    )
    network = tanh_network(2, 20, 20, 20, 1)
    network.apply_output_transform(with_conditions)
    return Recipe(data, network, 40_000)


def kovasznay(_: Table) -> Recipe:
    """As in the demo, the pressure is given along the outflow, and not just at a point."""
    reynolds = 40
    k = reynolds / 2 - np.hypot(reynolds / 2, 2 * np.pi)

    def residuals(x: Tensor, flow: Tensor) -> list[Tensor]:
        momentum = [
            sum(
                flow[:, j : j + 1] * first(flow, x, j, i) - second(flow, x, j, i) / reynolds
                for j in range(2)
            )
            + first(flow, x, i, 2)
            for i in range(2)
        ]
        return [*momentum, first(flow, x, 0, 0) + first(flow, x, 1, 1)]

    def wake(x: Table) -> Any:
        return np.exp(k * x[:, :1] + 2j * np.pi * x[:, 1:])

    box = dde.geometry.Rectangle([-0.5, -0.5], [1, 1.5])
    outflow = (1 - np.exp(2 * k)) / 2
    conditions = [
        dde.icbc.DirichletBC(box, lambda x: 1 - wake(x).real, marked, 0),
        dde.icbc.DirichletBC(box, lambda x: k / (2 * np.pi) * wake(x).imag, marked, 1),
        dde.icbc.DirichletBC(box, lambda _: outflow, lambda x, _: np.isclose(x[0], 1), 2),
    ]
    data = dde.data.PDE(box, residuals, conditions, num_domain=2601, num_boundary=400)
    return Recipe(data, tanh_network(2, 50, 50, 50, 50, 3), 30_000)


class SpaceTimeFourier(dde.nn.NN):  # type: ignore[misc]
    """The demo's STMsFFN, which DeepXDE lacks on this backend.

    One branch has Fourier features of x, and two have those of t at two scales. The output layer
    takes the products of the first with the others.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        # XLA cannot differentiate a concatenation three times. So the sines are shifted cosines,
        # and the output layer is in two parts.
        random = np.random.default_rng(0)
        self.frequencies = np.tile(random.normal(0, [[1], [1], [10]], (3, width // 2)), 2)
        self.phases = np.repeat([0, np.pi / 2], width // 2)
        dense = tf.keras.layers.Dense
        self.branches = [[dense(width, "tanh"), dense(width, "tanh")] for _ in range(3)]
        self.of_slow, self.of_fast = dense(1), dense(1, use_bias=False)

    def call(self, inputs: Tensor, training: bool = False) -> Tensor:
        standard = (inputs - 0.5) * np.sqrt(12)
        x, t = column(standard, 0), column(standard, 1)
        space, slow, fast = (
            upper(lower(tf.cos(z * row - self.phases)))
            for z, row, (lower, upper) in zip(
                (x, t, t), self.frequencies, self.branches, strict=True
            )
        )
        return self.of_slow(space * slow) + self.of_fast(space * fast)


def wave(_: Table) -> Recipe:
    def plucked(point: Table) -> Table:
        return np.asarray(np.sin(np.pi * point[:, :1]) + np.sin(4 * np.pi * point[:, :1]) / 2)

    domain = with_time(dde.geometry.Interval(0, 1))
    conditions = [
        dde.icbc.DirichletBC(domain, lambda _: 0, marked),
        dde.icbc.IC(domain, plucked, marked),
        dde.icbc.OperatorBC(domain, lambda x, u, _: first(u, x, 1), lambda x, _: x[1] == 0),
    ]
    data = dde.data.TimePDE(
        domain,
        lambda x, u: second(u, x, 1) - 4 * second(u, x, 0),
        conditions,
        num_domain=360,
        num_boundary=360,
        num_initial=360,
    )
    decay = ("inverse time", 2000, 0.9)
    return Recipe(data, SpaceTimeFourier(100), 10_000, decay, balances_losses=True)


def heat_5d(_: Table) -> Recipe:
    """It has no demo. The initial condition is built in, as in that of diffusion."""

    def squared_radius(x: Tensor) -> Tensor:
        return (x * x) @ np.array([[1.0]] * 5 + [[0]])

    def residual(x: Tensor, u: Tensor) -> Tensor:
        r2 = squared_radius(x)
        laplacian = sum(second(u, x, axis) for axis in range(5))
        return first(u, x, 5) - laplacian / 5 + r2 / 5 * tf.exp(r2 / 2 + column(x, 5))

    domain = with_time(dde.geometry.Hypersphere([0] * 5, 1))
    flux = dde.icbc.NeumannBC(domain, lambda x: np.exp(0.5 + x[:, 5:]), marked)
    data = dde.data.TimePDE(
        domain, residual, [flux], num_domain=1000, num_boundary=500, train_distribution="pseudo"
    )
    network = tanh_network(6, 32, 32, 1)
    network.apply_output_transform(lambda x, u: tf.exp(squared_radius(x) / 2) + column(x, 5) * u)
    return Recipe(data, network, 10_000)


RECIPES = {
    "burgers": burgers,
    "allen-cahn": allen_cahn,
    "kovasznay": kovasznay,
    "wave": wave,
    "inverse-burgers": inverse_burgers,
    "heat-5d": heat_5d,
}


class Training(dde.callbacks.Callback):  # type: ignore[misc]
    def __init__(self, recipe: Recipe, race: Race) -> None:
        super().__init__()
        self.recipe, self.race = recipe, race
        self.model = dde.Model(recipe.data, recipe.network)
        self.adam_steps = self.lbfgs_steps = 0

    def measure(self, is_last: bool = False) -> None:
        note = (
            f"{self.adam_steps} of {self.recipe.adam_steps} steps of Adam, and {self.lbfgs_steps} "
            f"of at most {dde.optimizers.LBFGS_options['maxiter']} of L-BFGS"
        )
        self.race.measure(lambda x: (self.model.predict(x), self.recipe.constants()), note, is_last)

    def on_epoch_begin(self) -> None:
        self.race.start()

    def on_epoch_end(self) -> None:
        self.adam_steps += 1
        if self.adam_steps > 1:  # The first one compiles.
            self.race.stop()
            self.measure()
        is_late = self.race.seconds >= ADAM_SHARE * self.race.limit
        self.model.stop_training = is_late or self.adam_steps == self.recipe.adam_steps

    def run_adam(self) -> None:
        recipe, model = self.recipe, self.model
        settings = {"lr": 1e-3, "external_trainable_variables": list(recipe.variables)}
        model.compile("adam", decay=recipe.decay, verbose=0, **settings)
        if recipe.balances_losses:
            weights = 5 / model.train(0, verbose=0)[0].loss_train[0]
            model.compile("adam", decay=recipe.decay, loss_weights=weights, verbose=0, **settings)
        # The callback ends the training, so that DeepXDE's own tests never fall in a timed step.
        never = recipe.adam_steps + 1
        model.train(never, display_every=never, callbacks=[self], verbose=0)

    def run_lbfgs(self) -> None:
        """With SciPy's L-BFGS and DeepXDE's options for it, as on its TensorFlow 1 backend.

        Its manual finds that better than this backend's own, which also cannot be watched.
        """
        variables = [*self.recipe.network.trainable_variables, *self.recipe.variables]
        sizes = [int(np.prod(variable.shape)) for variable in variables]

        def packed(tensors: list[Tensor]) -> Tensor:
            return tf.concat([tf.reshape(tensor, [-1]) for tensor in tensors], 0)

        def loss_and_gradient(weights: Tensor, points: Tensor) -> tuple[Tensor, Tensor]:
            for variable, part in zip(variables, tf.split(weights, sizes), strict=True):
                variable.assign(tf.reshape(part, variable.shape))
            with tf.GradientTape() as tape:
                loss = tf.reduce_sum(self.model.outputs_losses_train(points, None, None)[1])
            return loss, packed(tape.gradient(loss, variables))

        compiled = tf.function(loss_and_gradient, jit_compile=True)
        points = tf.constant(self.recipe.data.train_x)

        def objective(weights: Table) -> tuple[float, Table]:
            loss, gradient = compiled(weights, points)
            return loss.numpy(), gradient.numpy()

        def after_step(_: Table) -> None:
            self.race.stop()
            self.lbfgs_steps += 1
            self.measure()
            if self.race.seconds >= self.race.limit:
                raise StopIteration
            self.race.start()

        names = ("maxcor", "ftol", "gtol", "maxfun", "maxiter", "maxls")
        options = {name: dde.optimizers.LBFGS_options[name] for name in names}
        start = packed(variables).numpy()
        objective(start)
        self.race.start()
        best = minimize(
            objective, start, method="L-BFGS-B", jac=True, callback=after_step, options=options
        )
        objective(best.x)
        self.measure(is_last=True)


def main() -> None:
    dde.config.set_default_float("float64")
    dde.config.enable_xla_jit()
    # DeepXDE's own function for this also asks for deterministic operations, which are slower.
    tf.keras.utils.set_random_seed(0)
    race = Race()
    training = Training(RECIPES[race.problem](race.truth.samples), race)
    training.run_adam()
    training.run_lbfgs()


if __name__ == "__main__":
    main()
