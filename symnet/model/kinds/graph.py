"""Graph layers, whose examples are nodes × features, and the readout that joins the nodes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import sympy
from sympy import Expr, sqrt

from symnet.model.errors import SymnetError, TooLarge, brief, choose, place, truth, whole
from symnet.model.kinds.base import LayerKind, Part, Shape, Shapes, Weighted, shape_text
from symnet.model.kinds.maximum import WINNER, maximum
from symnet.model.nodes import Kronecker, Quantity
from symnet.model.numbers import Floats, Numbers, exact
from symnet.model.roles import Role, computed_role, parameter_role, shared_role
from symnet.model.tensors import Equation, indices, total

MAX_NODES = 1000
ADJACENCY, DEGREE, MIXING = (
    shared_role("adjacency", is_kept=True),
    shared_role("degree"),
    shared_role("mixing"),
)
GATHERED, ROOT_WEIGHT = computed_role("gathered"), parameter_role("root_weight", Role.WEIGHT)


def _require_nodes(source: Shape, what: str) -> None:
    if len(source) != 2:
        raise SymnetError(
            f"{what} takes nodes × features, such as {source[0]}×1, but it is fed {shape_text(source)}. "
            "Give the inputs such a shape."
        )


@dataclass(frozen=True)
class Graph(LayerKind):
    """Each node gathers its neighbours' features, and a dense layer of `units` takes the result.

    Row i of `adjacency` receives from column j. Or else give `edges`: pairs of nodes from 1, both ways.
    `aggregation` is "sum", "mean", "kipf" (divided by the roots of both degrees) or "max". `self_loops` are
    added before that, and `self_weight` times the node itself after it. With `root`, the node itself also
    goes through weights of its own: True, or ``{"weights": …}``.
    """

    name = "graph"
    symbols: ClassVar = {
        ADJACENCY: "A or C",
        DEGREE: "d",
        MIXING: "M",
        GATHERED: "g",
        WINNER: r"m or \chi",
        ROOT_WEIGHT: "w^{r}",
    }
    units: int
    adjacency: Any = None
    edges: Any = None
    aggregation: str = "sum"
    self_loops: bool = True
    self_weight: Any = 0
    root: Any = None

    def __post_init__(self) -> None:
        for key in ("adjacency", "edges"):
            if (given := getattr(self, key)) is not None:
                rows = Numbers.of(given, key).floats
                if rows.size and rows.ndim != 2:
                    raise SymnetError(f"{key} is {brief(given)}. Give a list of rows, [[…], […]].")
                vars(self)[key] = tuple(
                    tuple(int(n) if n % 1 == 0 else n for n in row) for row in rows.tolist()
                )
        vars(self)["aggregation"] = choose(self.aggregation, ["sum", "mean", "kipf", "max"], "aggregation")
        vars(self)["root"] = Weighted.of(self.root, "root", has_bias=False)

    def equation(self, x: Quantity, w: Any, b: Any, f: Quantity) -> Sequence[Equation]:
        t, u, i, j = indices("tuij", (x.dims[0], x.dims[0], *w.dims))
        gathered = Quantity(GATHERED, f.layer, x.dims)[t, j]
        steps, share = self._mixing(f.layer, t, u)
        if self.aggregation == "max":
            steps += maximum(gathered, x[u, j], [u], condition=share)
        else:
            steps.append(Equation(gathered, total(share * x[u, j], u)))
        own = total(Quantity(ROOT_WEIGHT, f.layer, w.dims)[i, j] * x[t, j], j) if self.root else 0
        return [*steps, Equation(f[t, i], b[i] + total(w[i, j] * gathered, j) + own)]

    def _mixing(self, layer: Any, t: Any, u: Any) -> tuple[list[Equation], Expr]:
        """How much node t takes of node u, and the equations that lead to that."""
        adjacent, mixing = (Quantity(role, layer, (t.size, u.size))[t, u] for role in (ADJACENCY, MIXING))
        degree, itself = Quantity(DEGREE, layer, (t.size,)), Kronecker(t, u)
        share: Expr = adjacent + int(self.self_loops) * itself
        steps = []
        if self.aggregation in ("mean", "kipf"):
            steps = [Equation(degree[t], total(adjacent, u) + int(self.self_loops))]
            share /= degree[t] if self.aggregation == "mean" else sqrt(degree[t] * degree[u])
        share += sympy.Rational(exact(self.self_weight)) * itself
        return (steps, share) if share == adjacent else ([*steps, Equation(mixing, share)], mixing)

    def kept(self, source: Shape) -> Mapping[Role, Numbers]:
        return {ADJACENCY: Numbers(self._matrix(source[0]))}

    def rows_joined(self, source: Shape) -> Floats:
        is_own_source = bool(self.self_loops or exact(self.self_weight) or self.root)
        return self._matrix(source[0]) + is_own_source * np.eye(source[0])

    def _matrix(self, nodes: int) -> Floats:
        if (self.adjacency is None) == (self.edges is None):
            raise SymnetError("a graph layer needs either adjacency or edges. Give one of the two.")
        if self.edges is None:
            return np.array(self.adjacency, dtype=float)
        matrix = np.zeros((nodes, nodes))
        for edge in self.edges:
            with place(f"the edge {list(edge)}"):
                if len(edge) != 2:
                    raise SymnetError("it is no pair. List each edge as two nodes, such as [1, 2].")
                one, other = (whole(end, "a node", 1, nodes) - 1 for end in edge)
            matrix[one, other] = matrix[other, one] = 1
        return matrix

    def _check_graph(self, nodes: int) -> None:
        if nodes > MAX_NODES:
            raise TooLarge(f"the graph has {nodes:,} nodes. The limit is {MAX_NODES:,}.")
        matrix = self._matrix(nodes)
        if matrix.shape != (nodes, nodes):
            raise SymnetError(
                f"adjacency is {shape_text(matrix.shape)}, but the layer is fed {nodes} nodes. "
                f"Give {nodes}×{nodes}, with a row for each receiving node."
            )
        if looped := np.flatnonzero(matrix.diagonal()).tolist():
            raise SymnetError(f"node {looped[0] + 1} is joined to itself. Leave that to self_loops.")
        if matrix.min() < 0:
            raise SymnetError(
                f"adjacency holds {matrix.min():g}. Give 0 for no edge, and else its weight above 0."
            )
        lonely = np.flatnonzero(~matrix.any(axis=1)).tolist()
        if not truth(self.self_loops, "self_loops") and self.aggregation != "sum" and lonely:
            raise SymnetError(
                f"node {lonely[0] + 1} is isolated: it has 0 neighbours to take the {self.aggregation} over. "
                "Give it an edge, or set self_loops."
            )

    def shapes(self, source: Shape) -> Shapes:
        _require_nodes(source, "a graph layer")
        self._check_graph(source[0])
        with place("self_weight"):
            if exact(self.self_weight) and self.aggregation == "max":
                raise SymnetError("a maximum has no weighted shares. Use self_loops or root.")
        weights = (whole(self.units, "units", 1), source[1])
        more = (Part((ROOT_WEIGHT, Role.BIAS), weights, None, "root"),) if self.root else ()
        return Shapes(units=(source[0], weights[0]), weights=weights, bias=weights[:1], more=more)

    @classmethod
    def settings_from(cls, weights: Shape) -> dict[str, Any]:
        return {"units": weights[0]}


@dataclass(frozen=True)
class Readout(LayerKind):
    """One vector for all nodes or tokens: the "mean", "sum" or "max" of each feature."""

    name = "readout"
    symbols: ClassVar = {WINNER: "m"}
    aggregation: str = "mean"

    def __post_init__(self) -> None:
        vars(self)["aggregation"] = choose(self.aggregation, ["mean", "sum", "max"], "aggregation")

    def equation(self, x: Quantity, w: Any, b: Any, f: Quantity) -> Equation | Sequence[Equation]:
        t, i = indices("ti", x.dims)
        if self.aggregation == "max":
            return maximum(f[i], x[t, i], [t])
        return Equation(f[i], total(x[t, i], t) / (t.size if self.aggregation == "mean" else 1))

    def shapes(self, source: Shape) -> Shapes:
        _require_nodes(source, "a readout")
        return Shapes(units=source[1:])
