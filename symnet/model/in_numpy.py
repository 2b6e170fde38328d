"""SymPy expressions as NumPy functions."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import sympy


def in_numpy(
    arguments: Any, expr: Any, special: Mapping[str, Any] = {}, steps: Sequence[tuple[Any, Any]] = ()
) -> Callable[..., Any]:
    """As `sympy.lambdify` with "numpy", which would import all of NumPy, its tests and compilers included.

    `steps` are assignments that come before `expr`.
    """
    from sympy.printing.numpy import NumPyPrinter

    settings = {"fully_qualified_modules": False, "inline": True, "allow_unknown_functions": True}
    printer = NumPyPrinter(settings | {"user_functions": {name: name for name in special}})
    return sympy.lambdify(arguments, expr, [dict(special), vars(np)], printer, cse=lambda own: (steps, own))
