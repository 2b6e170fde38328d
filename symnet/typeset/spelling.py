"""Spelling the quantities of one network in one notation, so that no two look alike."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

from symnet.derive.chain import Link, has_tokens
from symnet.formats.words import phrase
from symnet.model import activations
from symnet.model.activations import Activation
from symnet.model.nodes import LAST, WIDTH, LayerIndex, Nonlinearity, Quantity
from symnet.model.roles import GRADIENT_BY, SHARED, STEP_IN, Role, family
from symnet.typeset import pattern, tree
from symnet.typeset.notation import Notation, Spellings
from symnet.typeset.numbers import number_node
from symnet.typeset.tree import Node, Script

_MOST_PRIMES = 2  # with more look-alikes than that, the layer's number is the mark
_LIKE_UNITS = (Role.PRE, Role.ERROR, Role.TARGET)  # in their shape
_NO_CASE = -1  # hidden layers: a book's cases for shallow networks are for multilayer perceptrons


def name_of(activation: Activation) -> Node:
    text = activations.label(activation)
    return tree.Word(text) if text.isascii() and text.isalnum() and text[0].isalpha() else tree.Text(text)


def activation_name(activation: Activation) -> str:
    """For prose and captions. In a formula it is `name_of`."""
    if activations.kind_of(activation) is None:
        return activation.name
    return phrase(f"activations.{activation.name}.name")


class Speller:
    """Given the speller of the `forward` pass, this one spells the backward pass.

    Its links may then end in a softmax that the forward ones lack, since the loss applies it to scores.
    """

    def __init__(
        self, notation: Notation, links: list[Link], single: bool = False, forward: "Speller | None" = None
    ) -> None:
        self.single = single  # some weights are float32
        self.notation = notation.for_backward() if forward else notation
        self.links, self.forward = links, forward
        self.ends_in_scores = forward is not None and forward.links[-1].linear and links[-1].joint
        self._last = links[-1].out.layer
        self._hidden = None if self._last == LAST else len(links) - 1
        if not all(link.layer.is_plain for link in links):
            self._hidden = _NO_CASE
        self.settings = self.notation.settings(self._hidden)
        self.convention = replace(self.notation.convention(self._hidden), has_tokens=has_tokens(links))
        if self._hidden is None and self.convention.objective and self._loss_looks_like_depth():
            self.settings["training.loss"] = self.settings["training.objective"]
            self.settings["training.objective"] = None
            self.convention = replace(self.convention, objective=False)
        self._spellings: dict[tuple[Role, Any], Spellings] = {}
        self._symbols: dict[Quantity, Script] = {}
        self._own = {(role, link.out.layer): link for link in links for role in link.layer.kind.symbols}
        self._unweighted = {link.out.layer for link in links if not link.parameters}
        wholes = (q for link in links for q in (link.source, link.out, *link.between, *link.given))
        self._matrices = {
            (q.role, q.layer) for q in wholes if len(q.dims) == 2 and self.convention.has_tokens
        }
        self._marks: dict[tuple[Role, Any], tuple[int, bool]] = {}  # primes, and whether the layer shows
        self._sum_is_output: tuple[Role, Any] | None = None  # if the two have one symbol
        self._named_errors = self.notation.spellings("error", self._hidden, None, False) is not None
        self._used = {link.activation for link in links}
        self.generic = self._generic_activation()
        self._settle_marks()

    def quantity(self, q: Quantity) -> Node:
        if q.role == Role.SLOPE:
            return self._slope(q)
        if q.role in STEP_IN:
            return tree.row(tree.Letter("Δ"), self.symbol(q.as_role(STEP_IN[q.role])))
        has_a_name = q.role == Role.ERROR and self._named_errors
        if q.role in GRADIENT_BY and not has_a_name:
            return self._derivative(q.as_role(GRADIENT_BY[q.role]))
        return self.symbol(q)

    @property
    def entrywise_sign(self) -> tree.Sign:
        return tree.CIRC if self.settings["training.product"] == "circ" else tree.ODOT

    @property
    def total_loss(self) -> Script:
        """Of several examples. Unless the book has a letter for it, that of one example, without an index."""
        settings = self.settings
        own = settings["training.total"] or settings["training.objective"]
        written = own or replace(settings["training.loss"], sub=None)
        return tree.meaning(pattern.fill(written, {"l": self.layer_number(self._last)}), "total")

    def _loss_looks_like_depth(self) -> bool:
        (depth,) = self.settings["last_layer"].free_symbols
        return bool(self.settings["training.loss"] == Script(tree.Letter(depth.name)))

    def _derivative(self, q: Quantity) -> Node:
        loss = self.symbol(
            Quantity(Role.OBJECTIVE if self.convention.objective else Role.LOSS, self._last, ())
        )
        if (
            self.settings["training.gradient"] == "nabla"
            and not q.at
            and self.symbol(q) != self.symbol(q.entry(*[1] * len(q.dims)))
        ):
            return tree.row(Script(tree.Sign("∇"), self.symbol(q)), loss)
        return tree.partial(loss, self.symbol(q))

    def _slope(self, q: Quantity) -> Node:
        """a′[f], or for ReLU in some books 𝕀[f > 0]."""
        link = next(link for link in self.links if link.out.layer == q.layer)
        return self.slope_at(
            link.function, self.symbol(q.as_role(Role.PRE)), on_vector=not q.at and q.dims != (1,)
        )

    def slope_at(self, function: Nonlinearity, argument: Node, on_vector: bool = False) -> Node:
        if self.settings["training.indicator"] and function.activation == Activation("relu"):
            return tree.row(
                tree.INDICATOR,
                tree.Fence("[]", tree.row(argument, tree.Sign(">", "relation"), tree.Digits("0"))),
            )
        name = self.function(function, on_vector)
        primed = (
            replace(name, primes=name.primes + 1)
            if isinstance(name, Script) and not name.sup
            else Script(name, primes=1)
        )
        return tree.row(
            tree.meaning(primed, "slope"), tree.Fence(self.settings["function.brackets"], argument)
        )

    def symbol(self, q: Quantity) -> Script:
        if q not in self._symbols:
            self._symbols[q] = self._symbol(q)
        return self._symbols[q]

    def _symbol(self, q: Quantity) -> Script:
        symbol = self._unmarked(q)
        if not any(isinstance(i, LayerIndex) for i in q.at):
            symbol = self._marked(symbol, q.layer, *self._marks[q.role, q.layer])
        if q.folded:
            symbol = replace(symbol, base=tree.Accent(symbol.base, "tilde"))
        return tree.meaning(symbol, self._meaning(q))

    def _meaning(self, q: Quantity) -> str:
        if q.folded:
            return "folded"
        if (q.role, q.layer) in self._own:
            return f"kinds.{q.role}"
        if q.role == Role.UNIT or (q.role, q.layer) == self._sum_is_output:
            kind = {0: "input", self._last: "output"}.get(q.layer, "hidden")
        elif q.role == Role.PRE and q.layer in self._unweighted:
            kind = "unactivated"
        else:
            kind = {Role.PRE: "sum", Role.ERROR: "error"}.get(q.role, str(q.role))
        if q.at or all(size == 1 for size in q.dims):
            return kind
        return f"all_{kind}"

    def family(self, q: Quantity) -> Node:
        """An entry without its indices: what an `IndexedBase` is called."""
        if (q.role, q.layer) not in self._marks:
            loss = self.symbol(Quantity(Role.LOSS, self._last, ()))
            return tree.partial(loss, self.family(q.as_role(GRADIENT_BY[q.role])))
        bare = pattern.without_slots(self._patterns(q)["entry"], "ij")
        symbol = pattern.fill(bare, {"l": self.layer_number(q.layer)})
        return self._marked(symbol, q.layer, *self._marks[q.role, q.layer])

    def layer_number(self, layer: Any) -> Any:
        """A layer's number, or a size that depends on it, in the book's letter for the depth."""
        if isinstance(layer, int):
            return layer
        inputs = self.settings["input_width"] or WIDTH(0)
        return layer.xreplace({LAST: self.settings["last_layer"], WIDTH(0): inputs})

    def name(self, activation: Activation) -> Node:
        """The book's name for it, unless that is unexplained here or is the book's letter for another."""
        own = self.settings["function.names"].get(activation.name)
        taken = self.generic is not None and own == pattern.fill(self.settings["function.symbol"], {"l": 0})
        if not own or activation not in self._used or taken:
            return name_of(activation)
        return tree.meaning(own, "letter", activation_name(activation)) if isinstance(own, Script) else own

    def function(self, function: Nonlinearity, on_vector: bool = False) -> Node:
        """The book's letter where it has one meaning here, else the activation's name."""
        activation, letter = function.activation, self.settings["function.symbol"]
        layer = self.layer_number(function.layer)
        if activation is not None and not self.is_generic(function):
            name = self.name(activation)
            if sum(other is not None and other.name == activation.name for other in self._used) > 1:
                (value,) = activations.settings(activation).values()
                return Script(name, number_node(value, 17)[0])
            return name
        symbol = pattern.fill(letter or Script(tree.Letter("f")), {"l": layer})
        if activation is None and (letter is None or symbol == pattern.fill(letter, {"l": layer + 1})):
            symbol = replace(symbol, sub=pattern.index_node(layer))
        if on_vector and self.settings["function.bold"]:
            return tree.meaning(pattern.styled(symbol, "bold"), "entrywise")
        if activation is None:
            return tree.meaning(symbol, "activation")
        return tree.meaning(symbol, "letter", activation_name(activation))

    def is_generic(self, function: Nonlinearity) -> bool:
        if self.generic is None or function.activation != self.generic:
            return False
        named_anyway = self.generic.name == self.settings["function.stands_for"]
        return function.layer != self._last or len(self.links) == 1 or named_anyway

    def _generic_activation(self) -> Activation | None:
        """What the book's letter means: the activation of all hidden layers, or a perceptron's step."""
        links = self.links[:-1] or self.links
        links = [link for link in links if link.parameters or not link.linear] or links
        shared = {link.activation for link in links}
        if self.settings["function.symbol"] is None or len(shared) > 1 or None in shared:
            return None
        link = links[0]
        assert link.activation is not None
        lone = link.activation.name in ("step", "heaviside", self.settings["function.stands_for"])
        return None if link.linear or link.joint or (len(self.links) == 1 and not lone) else link.activation

    def _patterns(self, q: Quantity) -> Spellings:
        if (q.role, q.layer) not in self._spellings:
            found = self._of_kind(q) if (q.role, q.layer) in self._own else self._of_role(q.role, q.layer)
            if self._is_one_of_a_batch() and q.role not in SHARED:
                found = _relettered(found, _in_lower_case)
            if (Role.UNIT if q.role in _LIKE_UNITS else q.role, q.layer) in self._matrices:
                found = {**found, "whole": pattern.relettered(found["whole"], capital)}
            self._spellings[q.role, q.layer] = found
        return self._spellings[q.role, q.layer]

    def _is_one_of_a_batch(self) -> bool:
        return self.forward is not None and self.forward.convention.vectors == "batch"

    def _of_kind(self, q: Quantity) -> Spellings:
        """A letter that the kind of layer brings along."""
        link = self._own[q.role, q.layer]
        given = self._letters[q.role]
        borrowed = {
            "x": (Role.UNIT, link.source.layer),
            "w": (Role.WEIGHT, q.layer),
            "b": (Role.BIAS, q.layer),
        }

        def lettered(variant: str) -> Script:
            def change(own: Any) -> Node:
                if own.char in borrowed:
                    return self._of_role(*borrowed[own.char])[variant].base
                return own if variant == "entry" else replace(own, style=self._vector_style)

            return pattern.relettered(given, change)

        entry = replace(lettered("entry"), sub=tree.Row((pattern.Slot("i"),)))
        if family(q.role) == Role.WEIGHT and len(link.layer.parameter_shapes[q.role]) == 2:
            order = "ji" if self.convention.sender_first else "ij"
            entry = replace(entry, sub=tree.Row(tuple(map(pattern.Slot, order))))
        return {"entry": entry, "whole": lettered("whole"), "number": lettered("entry")}

    @cached_property
    def _letters(self) -> dict[Role, Script]:
        """Of the choices that a kind offers, the first that nothing else has, be it as a capital."""
        layers = [link.out.layer for link in self.links]
        usual = (self._of_role(role, k)["entry"] for role in (Role.PRE, Role.UNIT, Role.BIAS) for k in layers)
        taken, letters = {_as_capital(own) for own in usual}, {}
        for (role, _), link in self._own.items():
            if role not in letters:
                choices = [pattern.parse(own) for own in link.layer.kind.symbols[role].split(" or ")]
                letters[role] = next((own for own in choices if _as_capital(own) not in taken), choices[0])
                taken.add(_as_capital(letters[role]))
        return letters

    @property
    def _vector_style(self) -> str:
        """As the book sets its inputs."""
        return getattr(self._of_role(Role.UNIT, 0)["whole"].base, "style", "bold")

    def _of_role(self, role: Role, layer: Any) -> Spellings:
        last = layer == self._last

        def first_of(*roles: str) -> Spellings:
            options = (self.notation.spellings(name, self._hidden, layer, last) for name in roles)
            return next(filter(None, options))

        if last and role in (Role.PRE, Role.UNIT):
            scores, outputs = first_of("linear_output", "output"), first_of("output")
            if role == Role.PRE:
                return scores if self.ends_in_scores else first_of("pre")
            if self.ends_in_scores and outputs == scores:
                return _relettered(outputs, _as_probability)
            return scores if self.links[-1].linear else outputs
        if role == Role.UNIT:
            return first_of("input" if layer == 0 else "hidden")
        return first_of("error" if role == Role.ERROR else role)

    def _unmarked(self, q: Quantity) -> Script:
        if not q.dims and (q.role, q.layer) in self._own:
            return pattern.fill(self._of_kind(q)["number"], {})
        if not q.dims:
            return pattern.fill(self.settings[f"training.{q.role}"], {"l": self.layer_number(q.layer)})
        patterns, lone = self._patterns(q), all(size == 1 for size in q.dims)
        if lone and q.is_flat and not q.at and not q.folded and "single" in patterns:
            q = q.entry(*q.dims)  # a vector of one number is that number
        chosen = next(patterns[variant] for variant in _variants(q) if variant in patterns)
        at = tuple(map(self.layer_number, q.at))
        values: dict[str, Any] = dict(zip("ij", at, strict=False), l=self.layer_number(q.layer))
        if at and not q.is_flat:  # all its indices stand together, in PyTorch's order
            first, *others = pattern.slots(chosen)
            if others and len(at) > 1:
                values |= {first: at[0], others[0]: at[1:]}
            else:
                chosen, values = pattern.without_slots(chosen, others), values | {first: at}
        sizes = q.dims
        if q.role == Role.BIAS and self._hidden is not None:
            sizes = self.links[q.layer - 1].parameters[0].dims
        return pattern.fill(chosen, values, wide=any(isinstance(n, int) and n > 9 for n in sizes))

    def _marked(self, symbol: Script, layer: Any, primes: int, numbered: bool) -> Script:
        if numbered:  # as the book numbers the layer's units
            offset = pattern.layer_offset(self._of_role(Role.UNIT, layer)["entry"])
            mark = [tree.Sign("("), pattern.index_node(self.layer_number(layer) + offset), tree.Sign(")")]
            symbol = replace(symbol, sup=tree.row(*filter(None, [symbol.sup, *mark])))
        return replace(symbol, primes=symbol.primes + primes) if primes else symbol

    def _settle_marks(self) -> None:
        """The first of several look-alikes prints as the book has it, and each later one gets a mark."""
        families = {
            (q.role, q.layer): q
            for link in self.links
            for q in (link.source, *link.parameters, link.pre, link.out)
        }
        families |= {
            (q.role, q.layer): q
            for link in self.links
            for q in (*link.given, *link.between, *(aid.left.entry() for aid in link.aids))
        }
        later = [link.pre.as_role(Role.ERROR) for link in self.links if self._named_errors]
        later.append(self.links[-1].out.as_role(Role.TARGET))
        later += [
            Quantity(role, self._last, ())
            for role in (Role.LOSS, Role.OBJECTIVE, Role.RATE)
            if self.settings[f"training.{role}"]
        ]
        families |= {(q.role, q.layer): q for q in later}
        for key in [key for key in families if key[0] == Role.BATCH_SIZE]:  # one number, in any layer
            self._marks[key] = 0, False
            del families[key]
        last = self.links[-1]
        if last.sums_are_units and self._looks(last.pre) == self._looks(last.out):
            self._sum_is_output = Role.PRE, self._last
            del families[self._sum_is_output]
        looks = {key: self._looks(q) for key, q in families.items()}
        alike = Counter(look for both in looks.values() for look in both)
        seen: set[Script] = set()
        taken: set[Script] = set()
        for (role, layer), own in looks.items():
            crowd = max(alike[look] for look in own)
            if self._hidden in (None, _NO_CASE):
                numbered = crowd > 1
            else:
                numbered = crowd > _MOST_PRIMES + 1 and bool(own & seen)
            if self.forward and crowd > 1:  # the same marks in both passes
                numbered |= self.forward._marks.get((role, layer), (0, False))[1]
            primes = 0
            while (marked := {self._marked(look, layer, primes, numbered) for look in own}) & taken:
                primes += 1
            self._marks[role, layer] = primes, numbered
            seen |= own
            taken |= marked
        self._marks.setdefault((Role.PRE, self._last), self._marks[Role.UNIT, self._last])

    def _looks(self, q: Quantity) -> set[Script]:
        """The whole and its first entry, with the commas of wide layers ignored."""
        dims = q.dims if q.is_flat else (2, 2)[: 1 + q.is_weights]
        narrow = Quantity(q.role, q.layer, tuple(1 if size == 1 else 2 for size in dims))
        found = {self._unmarked(narrow), self._unmarked(narrow.entry(*[1] * len(dims)))}
        return {replace(s, sub=_without_commas(s.sub)) for s in found}


def _variants(q: Quantity) -> list[str]:
    """The spellings that suit it, the most particular first."""
    if not q.at:
        return ["vector", "whole"] if q.is_flat and 1 in q.dims else ["whole"]
    if q.is_flat and q.dims[0] == 1 and q.at[0] == 1:
        return ["scalar", "single", "entry"] if q.dims[-1] == 1 else ["single", "entry"]
    return ["entry"]


def _in_lower_case(own: Node) -> Node:
    return replace(own, char=own.char.lower()) if isinstance(own, tree.Letter) else own


def capital(own: Any) -> Node:
    """For a matrix. A Greek letter whose capital is Latin becomes that: α gives A."""
    if not isinstance(own, tree.Letter):
        return own
    char = {"α": "A"}.get(own.char, own.char.upper())
    if char in tree.GREEK.values():
        return tree.Letter(char, "upright" if own.style == "italic" else own.style)
    return replace(own, char=char) if char.isascii() else own


def _as_capital(symbol: Script) -> Any:
    return getattr(capital(symbol.base), "char", symbol.base)


def _as_probability(own: tree.Letter | tree.Word) -> Node:
    if isinstance(own, tree.Word):
        return tree.Letter("p", "bold" if own.bold else "italic")
    return replace(own, char="p")


def _relettered(spellings: Spellings, change: Callable[[Any], Node]) -> Spellings:
    return {variant: pattern.relettered(symbol, change) for variant, symbol in spellings.items()}


def _without_commas(node: Node | None) -> Node | None:
    return tree.row(*(i for i in node.items if i != tree.Sign(","))) if isinstance(node, tree.Row) else node
