"""Notation files: how a book spells and arranges the quantities of a network."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import sympy

from symnet.derive.chain import Convention
from symnet.formats import shipped
from symnet.formats.files import known_keys
from symnet.model.activations import BUILT_IN
from symnet.model.errors import SymnetError, brief, choose, place, whole
from symnet.model.optimizers import BOOKS
from symnet.typeset import macros, pattern
from symnet.typeset.tree import Letter, Node, Script, Word

DEFAULT = "prince"
ROLES = ("input", "pre", "hidden", "output", "linear_output", "weight", "bias", "target", "error")
_OPTIONAL_ROLES = ("linear_output", "target", "error")
_CHOICES = {
    "bias": ("first", "last"),
    "vectors": ("column", "row", "batch"),
    "pre_activation": ("inline", "separate", "softmax"),
    "function.logarithm": ("ln", "log"),
    "training.squared_loss": ("half_squared", "squared"),
    "training.error_sign": ("positive", "negative"),
    "training.slope": ("first", "last"),
    "training.gradient": ("partial", "nabla"),
    "training.product": ("odot", "circ"),
    "training.optimizers": tuple(BOOKS),
}
_TABLES = {
    "function": ("symbol", "brackets", "bold", "stands_for", "names", "logarithm"),
    "training": (
        "loss",
        "objective",
        "total",
        "parameter",
        "rate",
        "optimizers",
        "squared_loss",
        "error_sign",
        "slope",
        "gradient",
        "product",
        "named_steps",
        "indicator",
        "index_letters",
    ),
}
_SETTINGS = (
    "bias",
    "vectors",
    "pre_activation",
    "index_letters",
    "sum_limits",
    "dot_product",
    "last_layer",
    "input_width",
    *_TABLES,
)
_CONDITIONS = ("hidden_layers", "layer", "pass")
_DEFAULTS: Mapping[str, Any] = {
    "bias": "last",
    "vectors": "column",
    "pre_activation": "inline",
    "index_letters": ("i", "j"),
    "sum_limits": True,
    "dot_product": False,
    "last_layer": sympy.Symbol("L"),
    "input_width": None,
    "function.symbol": None,
    "function.names": {},
    "function.logarithm": "ln",
    "function.brackets": "()",
    "function.bold": False,
    "function.stands_for": None,
    "training.loss": pattern.parse("E"),
    "training.objective": None,
    "training.total": None,
    "training.parameter": pattern.parse("w"),
    "training.optimizers": "pytorch",
    "training.rate": pattern.parse(r"\eta"),
    "training.squared_loss": "half_squared",
    "training.error_sign": "positive",
    "training.slope": "last",
    "training.gradient": "partial",
    "training.product": "odot",
    "training.named_steps": False,
    "training.indicator": False,
    "training.index_letters": None,
}

Spellings = Mapping[str, Script]  # by variant: entry, whole, single, scalar, vector
Macros = Mapping[str, str]  # what each stands for


@dataclass(frozen=True)
class Rule:
    """Settings and symbols, for the networks and the layer that it names (None is all)."""

    hidden_layers: tuple[int, ...] | None
    layer: int | str | None
    backward: bool  # it holds only in the backward pass
    settings: Mapping[str, Any]
    symbols: Mapping[str, Spellings]


@dataclass(frozen=True)
class Notation:
    """Later rules override earlier ones. `hidden` counts hidden layers, and is None for any depth."""

    name: str
    description: str
    rules: tuple[Rule, ...]
    backward: bool = False  # as the book writes the backward pass
    macros: tuple[str, ...] = ()  # the lines of LaTeX that define them

    def for_backward(self) -> "Notation":
        return replace(self, backward=True)

    def _matching(self, hidden: int | None) -> Iterator[Rule]:
        for rule in self.rules:
            fits = rule.hidden_layers is None or hidden in rule.hidden_layers
            if fits and (self.backward or not rule.backward):
                yield rule

    def settings(self, hidden: int | None) -> dict[str, Any]:
        found = dict(_DEFAULTS) | {k: v for rule in self._matching(hidden) for k, v in rule.settings.items()}
        if self.backward:
            found["index_letters"] = found["training.index_letters"] or found["index_letters"]
            if found["vectors"] == "batch":  # the backward pass is derived for one example
                found["vectors"] = "row"
        return found

    def spellings(self, role: str, hidden: int | None, layer: Any, last: bool) -> Spellings | None:
        found = None
        for rule in self._matching(hidden):
            if rule.layer is None or rule.layer == layer or (rule.layer == "last" and last):
                found = rule.symbols.get(role, found)
        return found

    def convention(self, hidden: int | None) -> Convention:
        s = self.settings(hidden)
        weight = self.spellings("weight", hidden, 1, hidden == 0)
        assert weight is not None
        return Convention(
            bias_first=s["bias"] == "first",
            vectors=s["vectors"],
            sender_first=pattern.slots(weight["entry"])[0] == "j",
            split=s["pre_activation"] == "separate",
            split_softmax=s["pre_activation"] == "softmax",
            dot=s["dot_product"],
            letters=s["index_letters"],
            slope_first=s["training.slope"] == "first",
            negative_error=s["training.error_sign"] == "negative",
            named_steps=s["training.named_steps"],
            reserved=_letters_in(s["training.loss"].sub) if self.backward else (),
            objective=s["training.objective"] is not None,
        )


def _letters_in(subscript: Node | None) -> tuple[str, ...]:
    return tuple(item.char for item in getattr(subscript, "items", ()) if isinstance(item, Letter))


def load_notation(name: Any) -> Notation:
    """A shipped notation by name, or a notation file by path."""
    rules = [_rule({"symbols": {"target": {"entry": "t_{#i}", "single": "t", "whole": r"\mathbf{t}"}}}, {})]
    files = shipped.lineage(name, "notation", ["description", "symbols", "case", "macros", *_SETTINGS])
    own: dict[str, str] = {}
    for where, table in files:
        with place(where), place("macros"):
            own |= macros.read(table.get("macros", {}))
    with place(where):
        definitions = macros.definitions(own)
    for where, table in files:
        with place(where):
            rules.append(_rule(table, own))
            cases = table.get("case", [])
            for number, case in enumerate(cases if isinstance(cases, list) else [cases], 1):
                with place(f"case {number}"):
                    rules.append(_rule(known_keys(case, [*_CONDITIONS, "symbols", *_SETTINGS]), own))
    notation = Notation(Path(where).stem, str(table.get("description", "")), tuple(rules), macros=definitions)
    with place(where):
        _check_complete(notation)
        _check_weight_order(notation)
    return notation


def _check_complete(notation: Notation) -> None:
    for role in ROLES:
        if role not in _OPTIONAL_ROLES and notation.spellings(role, None, None, False) is None:
            raise SymnetError(
                f"[symbols] has no '{role}'. Add it, or start from a shipped notation with based_on."
            )
    backward = notation.for_backward()
    negative = backward.settings(None)["training.error_sign"] == "negative"
    if negative and not backward.spellings("error", None, None, False):
        raise SymnetError("a negative error term needs a symbol of its own. Add 'error' to [symbols].")


def _check_weight_order(notation: Notation) -> None:
    depths = {None, *(n for rule in notation.rules for n in rule.hidden_layers or ())}
    layers = {1, *(rule.layer for rule in notation.rules)}
    passes = (notation, notation.for_backward())
    for hidden in depths:
        inside = [k for k in layers if hidden is None or not isinstance(k, int) or k <= hidden + 1]
        weights = [own.spellings("weight", hidden, k, k == "last") for k in inside for own in passes]
        if len({pattern.slots(w["entry"])[0] for w in weights if w}) > 1:
            raise SymnetError("some weights put #i first and others #j. Use one order in all layers.")


def _rule(table: Mapping[str, Any], own: Macros) -> Rule:
    settings = {}
    for key in _SETTINGS:
        if key in table:
            with place(key):
                settings.update(_setting(key, table[key], own))
    symbols = {}
    for role, given in known_keys(table.get("symbols", {}), ROLES).items():
        with place(f"symbols.{role}"):
            symbols[role] = _spellings(role, given, own)
    hidden, layer = table.get("hidden_layers"), table.get("layer")
    if hidden is not None:
        hidden = tuple(
            whole(n, "hidden_layers", 0) for n in (hidden if isinstance(hidden, list) else [hidden])
        )
    if layer is not None:
        layer = choose(layer, ["last"], "layer") if isinstance(layer, str) else whole(layer, "layer", 1)
        if settings:
            raise SymnetError(
                f"{', '.join(settings)} cannot differ by layer. Move it to a case without layer."
            )
    backward = "pass" in table and bool(choose(table["pass"], ["backward"], "pass"))
    return Rule(hidden, layer, backward, settings, symbols)


def _setting(key: str, value: Any, own: Macros) -> dict[str, Any]:
    if key in _TABLES:
        settings: dict[str, Any] = {}
        for name, part in known_keys(value, _TABLES[key]).items():
            with place(name):
                settings |= _setting(f"{key}.{name}", part, own)
        return settings
    if key in _CHOICES:
        value = choose(value, _CHOICES[key], "value")
    elif key == "function.brackets":
        value = choose(value, ["()", "[]"], "brackets")
    elif key == "function.stands_for":
        value = choose(value, BUILT_IN, "activation")
    elif key == "function.names":
        value = {name: _function_name(text, own) for name, text in known_keys(value, BUILT_IN).items()}
    elif key == "input_width":
        _unnumbered(value, {})
        value = sympy.Symbol(value)
    elif key in ("training.loss", "training.total", "training.parameter", "training.rate"):
        value = _checked(value, "", own)
    elif key in ("function.symbol", "training.objective"):
        value = _checked(value, "", own) if value else None
    elif key.endswith("index_letters"):
        letters = isinstance(value, list) and all(re.fullmatch("[A-Za-z]", str(v)) for v in value)
        if not letters or not 2 <= len(set(value)) == len(value):
            raise SymnetError(f'{brief(value)} will not do. List two or more different letters: ["i", "j"].')
        value = tuple(value)
    elif key == "last_layer":
        if not (match := re.fullmatch(r"([A-Za-z])([+-]\d)?", str(value).replace(" ", ""))):
            raise SymnetError(f'{brief(value)} will not do. Give a letter, perhaps shifted: "L" or "K+1".')
        value, shift = sympy.Symbol(match[1]), int(match[2] or 0)
        if shift:
            value = sympy.Add(shift, value, evaluate=False)  # the first evaluated sum imports much of SymPy
    elif not isinstance(value, bool):
        raise SymnetError(f"{brief(value)} will not do. Write true or false.")
    return {key: value}


def _function_name(text: Any, own: Macros) -> Node:
    """A word such as sig, or a symbol such as σ."""
    if isinstance(text, str) and re.fullmatch("[A-Za-z][A-Za-z0-9]{1,23}", text):
        return Word(text)
    return _unnumbered(text, own)


def _unnumbered(text: Any, own: Macros) -> Script:
    if "#" in str(text):
        raise SymnetError(f"'{text}' belongs to no unit or layer. Write it without #.")
    return pattern.fill(pattern.parse(text, own), {})


def _spellings(role: str, given: Any, own: Macros) -> Spellings:
    needs = {"entry": "i", "whole": "", "single": ""}
    if role == "weight":
        needs = {"entry": "ij", "whole": "", "single": "j", "scalar": "", "vector": ""}
    table = known_keys(given, needs)
    if not {"entry", "whole"} <= set(table):
        raise SymnetError("it needs both entry (one number) and whole (the vector or matrix). Give both.")
    return {variant: _checked(text, needs[variant], own) for variant, text in table.items()}


def _checked(text: Any, needed: str, own: Macros) -> Script:
    parsed = pattern.parse(text, own)
    if sorted(pattern.slots(parsed)) != list(needed):
        wanted = " and ".join(f"#{name} once" for name in needed) or "neither #i nor #j"
        raise SymnetError(f"'{text}' must hold {wanted}. #i is the unit, #j its source and #l the layer.")
    return parsed
