"""What training adds to a scene, from the code that runs: the gradients, and one real step of descent."""

from dataclasses import replace

import numpy as np

from symnet.checking.scene import Scene, parameter_arrays, scene_at
from symnet.checking.warrant import Number, close, require_close
from symnet.model.losses import Loss
from symnet.model.network import Network, layers_of, with_layers
from symnet.model.numbers import Floats, Numbers
from symnet.model.roles import GRADIENT_OF, PARAMETERS, STEP_OF, Role, is_gradient_of_a_parameter
from symnet.numeric.descent import descend
from symnet.numeric.verify_gradients import case_for

_STEP = 1e-6


def _running(scene: Scene) -> tuple[Network, Floats, Floats]:
    """The scene's network with its numbers, and its input and target as rows."""

    layers = [
        replace(layer, activation=scene.stand_ins.get(layer.activation, layer.activation)).with_values(
            {role: Numbers(scene.values[role, k]) for role in layer.parameter_shapes}
        )
        for k, layer in enumerate(layers_of(scene.net), 1)
    ]
    x, y = scene.values[Role.UNIT, 0], scene.values[Role.TARGET, len(layers)]
    return with_layers(scene.net, layers), x.reshape(1, -1), y.reshape(1, -1)


def add_gradients(scene: Scene) -> None:
    assert scene.loss is not None
    (net, x, y), last = _running(scene), len(scene.net.sizes) - 1
    for key, found in case_for(net, scene.loss, x, y).values.items():
        scene.values.setdefault(key, found[..., 0])
    if (Role.UNIT_GRADIENT, last) not in scene.values:  # the compiled code skips it where slopes cancel
        outputs = scene.values[Role.UNIT, last]
        step = _STEP * np.minimum(outputs, 1 - outputs) if scene.loss.partner else _STEP
        with np.errstate(all="ignore"):
            change = scene.loss_terms(outputs + step) - scene.loss_terms(outputs - step)
            scene.values[Role.UNIT_GRADIENT, last] = change / (2 * step)


def require_true_gradients(scene: Scene) -> None:
    """What prints as ∂L/∂w must be that derivative. The first parameters' gradient passes every layer."""
    for role, layer in [key for key in scene.values if key[0] in PARAMETERS][:1]:
        gradient = scene.values[GRADIENT_OF[role], layer]
        direction = np.random.default_rng(0).uniform(0.5, 1, gradient.shape) / gradient[0].size
        expected = scene.slopes((role, layer), direction)[Role.LOSS, len(scene.net.sizes) - 1]
        require_close(
            np.vdot(gradient, direction), expected, "the gradients are the loss's derivatives", 1e-4
        )


def add_step(scene: Scene, rate: float | None = None) -> None:
    """Adds the rate, and what `descend` adds to each parameter. Without a rate, a safe one is taken."""
    assert scene.loss is not None
    net, x, y = _running(scene)
    if rate is None:
        gradients = [found for (role, _), found in scene.values.items() if is_gradient_of_a_parameter(role)]
        rate = 0.3 / max(1.0, sum(float(np.vdot(g, g)) for g in gradients))
    after, _ = descend(net, x, y, scene.loss, rate=rate, steps=1, in_use=True)
    scene.values[Role.RATE, len(net.sizes) - 1] = np.asarray(rate)
    for (role, layer), new in parameter_arrays(after).items():
        scene.values[STEP_OF[role], layer] = new - scene.values[role, layer]


def scene_with_loss(net: Network, loss: Loss, x: Floats, y: Floats) -> Scene:
    scene = replace(scene_at(net, x), loss=loss)
    scene.values[Role.TARGET, len(net.sizes) - 1] = y.reshape(net.shapes[-1])
    scene.run(first=len(net.sizes))
    return scene


def loss_reached(found: float, trained: Network, loss: Loss, x: Floats, y: Floats) -> Number:
    expected = scene_with_loss(trained, loss, x, y).values[Role.LOSS, len(trained.sizes) - 1]
    return close(found, expected, "the last loss is that of the trained network")
