"""What a quantity is to its layer."""

from enum import StrEnum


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

PARAMETERS = (Role.WEIGHT, Role.BIAS)
KEPT = (Role.KEPT_MEAN, Role.KEPT_VARIANCE)
# These are the same for all examples of a batch. An equation for one adds up its right side over them.
_SHARED = (
    *PARAMETERS,
    *KEPT,
    Role.BATCH_MEAN,
    Role.BATCH_VARIANCE,
    Role.DROPPED,
    Role.EPSILON,
    Role.BATCH_SIZE,
)
SHARED = frozenset([*_SHARED, *(GRADIENT_OF[role] for role in _SHARED if role in GRADIENT_OF)])
