"""A recursive-descent parser for the formulas of this subject."""

import re
from dataclasses import replace

from symnet.proofreading.cursor import EULER, NAMED_FUNCTIONS, Cursor, Habits
from symnet.proofreading.scripts import is_digit, lower_slots, spelled
from symnet.proofreading.splitting import COMPARISONS, split
from symnet.proofreading.sums import continued_sum, read_ranges
from symnet.proofreading.tables import read_table
from symnet.proofreading.tokens import Token, argument, text_at
from symnet.proofreading.tree import Kind, Node, Symbol, contains, joined, negated, opaque

DIFFERENTIALS = (r"\partial", "d", r"\delta")
INDICATORS = (r"\mathbb{I}", r"\mathds{I}")
_CLOSING = {"(": ")", "[": "]", r"\{": r"\}", r"\langle": r"\rangle"}
_BIG = {r"\sum": Kind.BIG_SUM, r"\prod": Kind.BIG_PRODUCT}
_STARTS = {*_CLOSING, *_BIG, "{", r"\frac", r"\sqrt", r"\partial", r"\nabla", r"\dots", r"\infty"}
_JOINS = {
    r"\odot": Kind.ELEMENTWISE,
    r"\otimes": Kind.OUTER,
    r"\circledast": Kind.OPAQUE,
    r"\star": Kind.OPAQUE,
}


def parse(tokens: list[Token], habits: Habits) -> Node:
    if len(halves := split(tokens, r"\over")) == 2:
        return Parser([], habits).fraction(*halves)
    parser = Parser(tokens, habits)
    node = parser.comparison()
    if parser.peek():
        raise parser.surprise()
    return node


def call(name: str, *arguments: Node) -> Node:
    return Node(Kind.CALL, (Symbol(text=name), *arguments))


def _without_dots(function: Symbol, arguments: list[Node]) -> list[Node]:
    """softmax(z₁, …, zₙ) is softmax(z)."""
    first = arguments[0]
    if function.text.lower() == "softmax" and opaque("dots") in arguments and isinstance(first, Symbol):
        return [replace(first, lower=first.lower[:-1])]
    return arguments


class Parser(Cursor):
    open_bar = ""
    is_after_bare_derivative = False

    def inner(self, tokens: list[Token]) -> Node:
        return parse(tokens, self.habits)

    def comparison(self) -> Node:
        parts, relations = [self.expression()], []
        while self.peek() in ("=", r"\in", *COMPARISONS):
            relations.append(self.peek())
            self.place += 1
            parts.append(self.expression())
        return Node(Kind.COMPARISON, tuple(parts), " ".join(relations)) if relations else parts[0]

    def expression(self) -> Node:
        terms = [self.signed()]
        takes_the_rest = self.is_after_bare_derivative and terms[0].kind is Kind.DERIVATIVE
        while self.peek() in ("+", "-"):
            terms.append(self.signed())
            if grown := continued_sum(terms[-2], terms[-1]):
                terms[-2:] = [grown]
        if takes_the_rest and not any(contains(term, Kind.DERIVATIVE) for term in terms[1:]):
            top, bottom = terms[0].parts
            return Node(Kind.DERIVATIVE, (joined(Kind.SUM, [top, *terms[1:]]), bottom))
        return joined(Kind.SUM, terms)

    def signed(self) -> Node:
        if self.take("-"):
            return Node(Kind.NEGATIVE, (self.signed(),))
        self.take("+")
        term = self.product()
        while self.peek() in _JOINS:
            kind = _JOINS[self.peek()]
            self.place += 1
            term = Node(kind, (term, self.product()), "a convolution" if kind is Kind.OPAQUE else "")
        return term

    def at_factor(self) -> bool:
        text = self.peek()
        if text in ("|", r"\|"):
            return text != self.open_bar and any(t.text == text for t in self.tokens[self.place + 1 :])
        return text in _STARTS or text.startswith(r"\begin") or is_digit(text) or self.at_name()

    def product(self) -> Node:
        factors = [self.factor()]
        while True:
            if self.take("/"):
                factors = [Node(Kind.FRACTION, (joined(Kind.PRODUCT, factors), self.factor()))]
                if self.at_factor() and self.peek() not in _BIG:
                    factors = [opaque("a slash whose reach is unclear", *factors)]
            elif self.take(r"\cdot", r"\times", "*", "."):
                factors.append(negated(self.factor()) if self.take("-") else self.factor())
            elif self.peek() == "{" and self.peek(1) in ("+", "-"):
                raise self.surprise()
            elif self.at_factor():
                factors.append(self.factor())
            else:
                break
        return joined(Kind.PRODUCT, factors)

    def factor(self) -> Node:
        text = self.peek()
        if text in _BIG:
            return self.big_operator()
        if text in (r"\partial", r"\nabla") or (text == "d" and self.slash_ahead()):
            return self.derivative_in_line()
        if self.at_name():
            return self.named(self.name())
        node = self.atom()
        if isinstance(node, Symbol) and text == "{":
            return self.named(node)
        return self.postfixed(node)

    def atom(self) -> Node:
        text = self.peek()
        if is_digit(text) or (text == "." and is_digit(self.peek(1))):
            is_bold = self.tokens[self.place].bold
            node = self.number()
            return opaque("a vector of ones") if is_bold and node.text != "0" else node
        if text == "{":
            return self.inner(self.group())
        if text == r"\{" and self.peek(1).startswith(r"\begin"):
            self.place += 1
            return read_table(self, True, self.inner)
        if text.startswith(r"\begin"):
            return read_table(self, "cases" in text, self.inner)
        if text in _CLOSING:
            items = self.bracketed()
            return items[0] if len(items) == 1 and text != r"\langle" else opaque("a list", *items)
        if self.take(r"\frac"):
            return self.fraction(self.group(), self.group())
        if self.take(r"\sqrt") and self.peek() != "[":
            return call("sqrt", self.inner(self.group()))
        if self.take(r"\dots", r"\infty"):
            return opaque("dots")
        if self.take("|", r"\|"):
            outer, self.open_bar = self.open_bar, text
            content = self.expression()
            self.open_bar = outer
            self.expect(text)
            which = spelled(self.group()).strip() if self.take("_") else ""
            return Node(Kind.ABSOLUTE if text == "|" and not which else Kind.NORM, (content,), which)
        raise self.surprise()

    def bracketed(self) -> list[Node]:
        closing = _CLOSING[self.peek()]
        self.place += 1
        outer, self.open_bar = self.open_bar, ""
        items = [self.comparison()]
        while self.peek() in (",", ";", "|"):
            is_given = self.peek() == "|"
            self.place += 1
            items.append(opaque("a condition", self.comparison()) if is_given else self.comparison())
        self.expect(closing)
        self.open_bar = outer
        return items

    def raised(self, base: Node, script: list[Token]) -> Node:
        if spelled(script).strip() in ("T", r"\top"):
            return Node(Kind.TRANSPOSE, (base,))
        if isinstance(base, Symbol) and base == Symbol(text=EULER):
            return call("exp", self.inner(script))
        return Node(Kind.POWER, (base, self.inner(script)))

    def postfixed(self, node: Node) -> Node:
        while self.peek() in ("^", "_", "'"):
            if self.take("'"):
                node = opaque("a prime on a bracket", node)
            elif self.take("^"):
                node = self.raised(node, self.group())
            elif self.take("_") and isinstance(node, Symbol):
                node = replace(node, lower=node.lower + lower_slots(self.group()))
            else:
                node = Node(Kind.ENTRY, (node, Symbol(lower=lower_slots(self.group()))))
        return node

    def named(self, name: Symbol) -> Node:
        is_operator = f"\\{name.text}" in NAMED_FUNCTIONS
        symbol, powers = self.scripted(name)
        node: Node = symbol
        self.unbrace_brackets()
        if self.peek() in _CLOSING and (
            symbol.text in INDICATORS or (symbol.text == "I" and self.at_condition())
        ):
            node = self.bracketed()[0]
        elif self.peek() in ("(", "[") and (is_operator or self.is_call(symbol, powers)):
            node = Node(Kind.CALL, (symbol, *_without_dots(symbol, self.bracketed())))
        elif re.match(
            r"\(t([-+]1)?\)", spelled(self.tokens[self.place : self.place + 5])
        ):  # the time of W(t+1)
            node = replace(symbol, upper=symbol.upper + lower_slots(self.group("()")))
        elif is_operator and self.at_factor():
            node = Node(Kind.CALL, (symbol, self.bare_argument()))
        if node.kind is Kind.CALL and "-1" in map(spelled, powers):
            return opaque("an inverse function", node)
        for script in powers:
            node = self.raised(node, script)
        return self.postfixed(node)

    def unbrace_brackets(self) -> None:
        """f{(z)} is f(z)."""
        if (self.peek(), self.peek(1)) == ("{", "("):
            content, end = argument(self.tokens, self.place)
            if content[-1].text == ")":
                self.tokens = [*self.tokens[: self.place], *content, *self.tokens[end:]]

    def ahead_in_brackets(self) -> list[Token]:
        return argument(self.tokens, self.place, (self.peek(), _CLOSING[self.peek()]))[0]

    def at_condition(self) -> bool:
        return len(split(self.ahead_in_brackets(), "=", *COMPARISONS)) > 1

    def bare_argument(self) -> Node:
        """What follows a function without brackets: one factor, or a number and the next."""
        first = self.factor()
        return (
            Node(Kind.PRODUCT, (first, self.factor()))
            if first.kind is Kind.NUMBER and self.at_name()
            else first
        )

    def is_call(self, symbol: Symbol, powers: list[list[Token]]) -> bool:
        if any(spelled(script) != "2" for script in powers):
            return False
        content = self.ahead_in_brackets()
        if self.habits.functions is None or len(split(content, ",", ";")) > 1:
            return True
        if len(symbol.text) == 1 and any(token.text == r"\partial" for token in content):
            return False
        return (symbol.text, symbol.primes, symbol.bold) in self.habits.functions

    def fraction(self, top: list[Token], bottom: list[Token]) -> Node:
        mark = text_at(bottom, 0)
        if mark == r"\partial" and (text_at(top, 0) != mark or text_at(top, 1) == "^"):
            return opaque("a higher derivative, or a ∂ without its partner")
        if mark not in DIFFERENTIALS or text_at(top, 0) != mark or text_at(bottom, 1) in ("", "_", "^"):
            return Node(Kind.FRACTION, (self.inner(top), self.inner(bottom)))
        if text_at(top, 1) == "^":
            return opaque("a higher derivative")
        variable = self.inner(bottom[1:])
        if not top[1:]:
            return Node(Kind.DERIVATIVE, (self.operand(), variable))
        if self.peek() == "(" and spelled(self.ahead_in_brackets()) == spelled(bottom[1:]):
            self.group("()")  # df/dx (x) says where it is taken
        return Node(Kind.DERIVATIVE, (self.inner(top[1:]), variable))

    def operand(self) -> Node:
        """What an operator such as ∂/∂x acts on: a bracket, or the rest of the product."""
        if self.peek() in _CLOSING:
            return self.factor()
        node = self.product()
        factors = node.parts if node.kind is Kind.PRODUCT else (node,)
        if any(contains(factor, Kind.DERIVATIVE) for factor in factors[1:]):
            return opaque("a derivative whose reach is unclear", node)
        self.is_after_bare_derivative = node.kind in (Kind.PRODUCT, Kind.BIG_SUM)
        return node

    def differentiated(self, variable: Node) -> Node:
        """What ∇ acts on: the next factor, or the whole product if the rest of it has the variable."""
        first = self.factor()
        rest = {token.text for token in split(self.tokens[self.place :], "+", "-", *_JOINS)[0]}
        if first.kind is Kind.CALL or variable.text not in rest or rest & {r"\nabla", r"\partial"}:
            return first
        return Node(Kind.PRODUCT, (first, self.product())) if self.at_factor() else first

    def slash_ahead(self) -> bool:
        return any(self.peek(ahead) == "/" and self.peek(ahead + 1) == "d" for ahead in range(2, 12))

    def derivative_in_line(self) -> Node:
        mark = self.peek()
        self.place += 1
        if self.take("_"):
            variable = self.inner(self.group())
            if self.at_factor():
                return Node(Kind.DERIVATIVE, (self.differentiated(variable), variable))
            return opaque("a gradient that does not name its function", variable)
        if mark == r"\nabla":
            function = self.factor()
            if (
                function.kind is Kind.CALL
                and len(function.parts) == 2
                and isinstance(function.parts[1], Symbol)
            ):
                return Node(Kind.DERIVATIVE, (function, function.parts[1]))
            return opaque("a gradient that does not name its variable", function)
        top = self.factor()
        self.expect("/")
        self.expect(mark)
        return Node(Kind.DERIVATIVE, (top, self.factor()))

    def big_operator(self) -> Node:
        kind = _BIG[self.peek()]
        self.place += 1
        ranges = read_ranges(self, self.inner)
        return Node(kind, (self.signed(), *ranges))
