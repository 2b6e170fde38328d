"""What a quantity is to its layer."""

from enum import StrEnum
from typing import cast


class Role(StrEnum):
    """The values name variables in compiled code."""

    UNIT = "unit"  # after the activation; in layer 0, an input
    PRE = "pre"  # before the activation
    WEIGHT = "weight"
    BIAS = "bias"

    # On the way from a layer's source to its sums.
    MEAN = "mean"  # within one example
    VARIANCE = "variance"
    BATCH_MEAN = "batch_mean"
    BATCH_VARIANCE = "batch_variance"
    KEPT_MEAN = "kept_mean"  # from training, for use afterwards
    KEPT_VARIANCE = "kept_variance"
    NORMALIZED = "normalized"
    MASK = "mask"
    DROPPED = "dropped"  # the probability of that
    EPSILON = "epsilon"
    BATCH_SIZE = "batch_size"

    TARGET = "target"
    LOSS = "loss"
    OBJECTIVE = "objective"
    RATE = "rate"
    SLOPE = "slope"  # of the activation

    UNIT_GRADIENT = "dunit"
    ERROR = "delta"  # the gradient of PRE
    WEIGHT_GRADIENT = "dweight"
    BIAS_GRADIENT = "dbias"
    MEAN_GRADIENT = "dmean"
    VARIANCE_GRADIENT = "dvariance"
    BATCH_MEAN_GRADIENT = "dbatch_mean"
    BATCH_VARIANCE_GRADIENT = "dbatch_variance"
    NORMALIZED_GRADIENT = "dnormalized"
    WEIGHT_STEP = "Δweight"
    BIAS_STEP = "Δbias"


# The loss's derivative by a quantity, a parameter's step, and the ways back.
GRADIENT_OF = {
    Role.UNIT: Role.UNIT_GRADIENT,
    Role.PRE: Role.ERROR,
    Role.WEIGHT: Role.WEIGHT_GRADIENT,
    Role.BIAS: Role.BIAS_GRADIENT,
    Role.MEAN: Role.MEAN_GRADIENT,
    Role.VARIANCE: Role.VARIANCE_GRADIENT,
    Role.BATCH_MEAN: Role.BATCH_MEAN_GRADIENT,
    Role.BATCH_VARIANCE: Role.BATCH_VARIANCE_GRADIENT,
    Role.NORMALIZED: Role.NORMALIZED_GRADIENT,
}
STEP_OF = {Role.WEIGHT: Role.WEIGHT_STEP, Role.BIAS: Role.BIAS_STEP}
GRADIENT_BY = {gradient: role for role, gradient in GRADIENT_OF.items()}
STEP_IN = {step: role for role, step in STEP_OF.items()}

PARAMETERS = {Role.WEIGHT, Role.BIAS}
KEPT = {Role.KEPT_MEAN, Role.KEPT_VARIANCE}  # the layer holds their numbers, and no gradient moves them
# These are the same for all examples of a batch. An equation for one adds up its right side over them.
SHARED = {
    *PARAMETERS,
    *KEPT,
    Role.BATCH_MEAN,
    Role.BATCH_VARIANCE,
    Role.DROPPED,
    Role.EPSILON,
    Role.BATCH_SIZE,
}
SHARED |= {GRADIENT_OF[role] for role in SHARED if role in GRADIENT_OF}
AIDS: set[Role] = set()  # defined by the forward pass, but of use to the backward pass alone
_FAMILIES: dict[Role, Role] = {}


def family(role: Role) -> Role:
    """A query's weights are weights, and their gradient is a gradient of weights."""
    return _FAMILIES.get(role, role)


def is_gradient_of_a_parameter(role: Role) -> bool:
    return GRADIENT_BY.get(role) in PARAMETERS


# A kind of layer may bring roles of its own. A role is no more than its name.


def computed_role(name: str) -> Role:
    """Of a tensor that each example has, and through which gradients pass."""
    role, gradient = cast(Role, name), cast(Role, f"d{name}")
    GRADIENT_OF[role], GRADIENT_BY[gradient] = gradient, role
    return role


def parameter_role(name: str, like: Role) -> Role:
    role, step = computed_role(name), cast(Role, f"Δ{name}")
    STEP_OF[role], STEP_IN[step] = step, role
    _FAMILIES.update({role: like, GRADIENT_OF[role]: GRADIENT_OF[like], step: STEP_OF[like]})
    PARAMETERS.add(role)
    SHARED.update([role, GRADIENT_OF[role]])
    return role


def shared_role(name: str, is_kept: bool = False) -> Role:
    """Of a tensor that depends on no example and no parameter."""
    role = cast(Role, name)
    SHARED.add(role)
    if is_kept:
        KEPT.add(role)
    return role


def aiding_role(name: str) -> Role:
    AIDS.add(cast(Role, name))
    return cast(Role, name)
