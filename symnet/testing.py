"""An assertion for a course's own test suite."""

from collections.abc import Callable
from typing import Any

from symnet.api.verification import given_functions, report_on
from symnet.model.errors import SymnetError
from symnet.model.network import Network

__all__ = ["assert_matches"]


def assert_matches(
    net: Network,
    against: Callable[..., Any] | None = None,
    *,
    against_gradients: Callable[..., Any] | None = None,
    loss: str = "half_squared",
    reduction: str = "sum",
    convention: str | None = None,
    seed: int = 0,
) -> None:
    """Fail unless ``against(X)`` gives the network's outputs, and ``against_gradients(X, Y)`` its gradients.

    The arguments are those of `symnet.verify`. The AssertionError shows the smallest failing input found,
    says which parameters go wrong, and names the mistake if it is a usual one.
    """
    __tracebackhide__ = True  # pytest then points at the caller's line
    if against is None and against_gradients is None:
        raise SymnetError("there is nothing to check. Give a forward function, or against_gradients.")
    report = report_on(net, given_functions(against, against_gradients), loss, reduction, convention, seed)
    if not report:
        raise AssertionError(repr(report))
