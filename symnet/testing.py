"""An assertion for a course's own test suite."""

from collections.abc import Callable
from typing import Any

from symnet.api.numbers import checks_against
from symnet.model.errors import SymnetError
from symnet.model.network import Network, shape_name
from symnet.numeric.report import Report

__all__ = ["assert_matches"]


def assert_matches(
    net: Network,
    against: Callable[..., Any] | None = None,
    *,
    against_gradients: Callable[..., Any] | None = None,
    loss: str = "half_squared",
    reduction: str = "sum",
    seed: int = 0,
) -> None:
    """Fail unless ``against(X)`` gives the network's outputs, and ``against_gradients(X, Y)`` its gradients.

    The arguments are those of `symnet.verify`. The AssertionError shows the smallest failing input found,
    and names the mistake if it is a usual one.
    """
    __tracebackhide__ = True  # pytest then points at the caller's line
    if against is None and against_gradients is None:
        raise SymnetError("there is nothing to check. Give a forward function, or against_gradients.")
    checks = checks_against(net, against, against_gradients, loss, reduction, seed)
    if not (report := Report(shape_name(net), tuple(checks), ())):
        raise AssertionError(repr(report))
