"""Index equations as JavaScript. No kind of layer, activation or loss is known here.

A tensor is a flat array, named as in compiled NumPy. All names in the code are generated.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import sympy
from sympy import Expr
from sympy.printing.jscode import JavascriptCodePrinter

from symnet.model import nodes
from symnet.model.errors import SymnetError
from symnet.model.nodes import Quantity, Statement
from symnet.model.roles import Role

# Functions of templates/page/numerics.js.
SETTLED, LARGEST, LOG_ONE_PLUS_EXP = map(sympy.Function, ("settled", "largest", "logOnePlusExp"))
_NUMERICS = {name: name for name in ("erf", "erfc", "logOnePlusExp", "settled")}


def array_name(q: Quantity) -> str:
    return f"{q.role}{q.layer}"


def expression(expr: Expr) -> str:
    """Of ordinary SymPy."""
    stable = expr.replace(_is_log_of_one_plus_exp, lambda own: LOG_ONE_PLUS_EXP((own.args[0] - 1).args[0]))
    printer = JavascriptCodePrinter({"user_functions": _NUMERICS, "strict": True})
    try:
        return " ".join(printer.doprint(stable).split())
    except (NotImplementedError, ValueError):
        raise SymnetError(f"a browser cannot compute {expr}. Write it with elementary functions.") from None


def _is_log_of_one_plus_exp(expr: Expr) -> bool:
    return isinstance(expr, sympy.log) and isinstance(expr.args[0] - 1, sympy.exp)


class _Body:
    """The lines of one function. A sum becomes a loop before the line that reads it."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.arrays: dict[str, None] = {}
        self._counters: dict[Expr, str] = {}

    def _emit(self, line: str) -> None:
        self.lines.append("  " * (len(self._counters) + 1) + line)

    @contextmanager
    def _loop(self, index: Expr, size: Any) -> Iterator[None]:
        counter = f"i{len(self._counters)}"
        self._emit(f"for (let {counter} = 0; {counter} < {size}; {counter}++) {{")
        self._counters[index] = counter
        yield
        del self._counters[index]
        self._emit("}")

    def assign(self, statement: Statement) -> None:
        with ExitStack() as loops:
            for index, size in statement.ranges.items():
                loops.enter_context(self._loop(index, size))
            value = self.code(statement.rhs)
            self._emit(f"{self._entry(statement.lhs)} = {value};")

    def _place(self, index: Any) -> str:
        """Counted from 0."""
        return self._counters.get(index) or str(int(index) - 1)

    def _array(self, q: Quantity) -> str:
        self.arrays[array_name(q)] = None
        return array_name(q)

    def _entry(self, q: Quantity) -> str:
        if q.role == Role.SLOPE:
            pre, unit = (self._entry(q.as_role(role)) for role in (Role.PRE, Role.UNIT))
            return f"activations[{q.layer - 1}].slope({pre}, {unit})"
        places = list(map(self._place, q.at)) or ["0"]
        if len(places) == 2:
            places[0] += f" * {q.dims[1]}"
        return f"{self._array(q)}[{' + '.join(places)}]"

    def _sum(self, index: Expr, size: Any, term: Expr) -> str:
        name = f"sum{len(self.lines)}"
        self._emit(f"let {name} = 0;")
        with self._loop(index, size):
            self._emit(f"{name} += {self.code(term)};")
        return name

    def code(self, expr: Expr) -> str:
        match expr:
            case Quantity():
                return self._entry(expr)
            case sympy.Symbol():
                return expr.name
            case nodes.Summation() | nodes.Repeated():
                return self._sum(*expr.args)
            case nodes.Terms() | sympy.Add():
                return f"({' + '.join(map(self.code, expr.args))})"
            case nodes.Factors():
                return f"({' * '.join(map(self.code, expr.args))})"
            case nodes.Minus():
                return f"(-{self.code(expr.args[0])})"
            case nodes.Ratio():
                return f"({' / '.join(map(self.code, expr.args))})"
            case nodes.Raised() if expr.args[1] == sympy.S.Half:
                return f"Math.sqrt({self.code(expr.args[0])})"
            case nodes.Raised():
                return f"Math.pow({', '.join(map(self.code, expr.args))})"
            case nodes.Kronecker():
                return f"Number({' === '.join(map(self._place, expr.args))})"
            case nodes.Applied():
                return f"activations[{expr.args[0].layer - 1}].value({self.code(expr.args[1])})"
            case nodes.Called():
                return self.code(expr.args[0].function(*expr.args[1:], evaluate=False))
        if expr.func == LARGEST:
            return f"largest({self._array(expr.args[0])})"
        operands = {arg: sympy.Dummy() for arg in expr.args if arg.has(Quantity)}
        codes = {dummy: sympy.Symbol(f"({self.code(arg)})") for arg, dummy in operands.items()}
        return f"({expression(expr.xreplace(operands).xreplace(codes))})"


def procedure(statements: Iterable[Statement]) -> str:
    """A function of the arrays and of each layer's activation, which works the statements in order."""
    body = _Body()
    for statement in statements:
        body.assign(statement)
    return "\n".join(
        ["(values, activations) => {", f"  const {{ {', '.join(body.arrays)} }} = values;", *body.lines, "}"]
    )


def entrywise(statements: Sequence[Statement], arrays: Sequence[Expr], numbers: Sequence[Expr]) -> str:
    """A function of the arrays and the numbers, which works the statements in order for each entry.

    They are made of plain symbols. One that is neither an array nor a number lasts for one entry.
    """
    used = {own for line in statements for own in (line.lhs, *line.rhs.free_symbols)}
    entries = {own: sympy.Symbol(f"{own}[i]") for own in arrays if own in used}
    parameters = (", ".join(str(own) for own in group if own in used) for group in (arrays, numbers))
    lines = ["({{ {} }}, {{ {} }}) => {{".format(*parameters)]
    lines.append(f"  for (let i = 0; i < {next(iter(entries))}.length; i++) {{")
    for line in statements:
        left = entries.get(line.lhs, f"const {line.lhs}")
        lines.append(f"    {left} = {_Body().code(line.rhs.xreplace(entries))};")
    return "\n".join([*lines, "  }", "}"])


def function(arguments: Sequence[sympy.Symbol], expr: Expr) -> str:
    return f"({', '.join(symbol.name for symbol in arguments)}) => {expression(expr)}"
