"""A place in a list of tokens, and the reading of numbers and names."""

import re
from dataclasses import dataclass, field, replace

from symnet.proofreading.scripts import COMPUTED, is_digit, is_letter, lower_slots, spelled, upper_slots
from symnet.proofreading.tokens import WORD, Token, argument, names, text_at
from symnet.proofreading.tree import Kind, Node, Symbol, Unreadable

ACCENTS = names(
    r"\hat \tilde \bar \dot \ddot \check \underline \mathcal \mathbb \mathscr \mathfrak \mathds \mathsf"
)
NAMED_FUNCTIONS = names(r"\exp \log \ln \tanh \sinh \cosh \sin \cos \tan \max \min \arg \det \lim \arctan")
EULER = "e"
_AFTER_D = set("AZWazwb")


@dataclass
class Habits:
    """What a first reading of the whole document shows about its letters."""

    labelled: set[str] = field(default_factory=set)  # a bare superscript on these is no power
    functions: set[tuple[str, int, bool]] | None = None  # name, primes, bold. None: all of them
    has_decimal_commas: bool = False


class Cursor:
    def __init__(self, tokens: list[Token], habits: Habits) -> None:
        self.tokens = tokens
        self.habits = habits
        self.place = 0

    def peek(self, ahead: int = 0) -> str:
        return text_at(self.tokens, self.place + ahead)

    def take(self, *texts: str) -> bool:
        found = self.peek() in texts
        self.place += found
        return found

    def expect(self, text: str) -> None:
        if not self.take(text):
            raise self.surprise()

    def surprise(self) -> Unreadable:
        if not self.peek():
            return Unreadable("it ends too early")
        return Unreadable(f"{self.peek().removeprefix(WORD)[:30]} is not understood here")

    def group(self, brackets: str = "{}") -> list[Token]:
        """An argument or a script. An accent or a fraction needs no braces round it."""
        start = self.place
        if self.take(r"\frac", *ACCENTS):
            for _ in range(2 if self.peek(-1) == r"\frac" else 1):
                self.group()
            return self.tokens[start : self.place]
        content, self.place = argument(self.tokens, self.place, brackets)
        return content

    def number(self) -> Node:
        line = self.tokens[self.place].line
        digits = ""
        while True:
            is_comma = (self.peek(), self.peek(1), self.peek(2)) == ("{", ",", "}")
            if is_comma and is_digit(self.peek(3)):
                digits += "." if self.habits.has_decimal_commas else ","
                self.place += 3
            elif is_digit(self.peek()) or (self.peek() == "." and is_digit(self.peek(1))):
                digits += self.peek()
                self.place += 1
            else:
                break
        if len(digits) > 30 or not re.fullmatch(r"(\d*|\d{1,3}(,\d{3})+)(\.\d+)?", digits):
            raise Unreadable(f"{digits[:30]} is not a number")
        return Node(Kind.NUMBER, text=digits.replace(",", ""), line=line)

    def at_name(self) -> bool:
        text = self.peek()
        return is_letter(text) or text.startswith(WORD) or text in ACCENTS or text in NAMED_FUNCTIONS

    def name(self) -> Symbol:
        """A letter or word with its accents, and the scripts inside those."""
        token = self.tokens[self.place]
        self.place += 1
        if token.text in ACCENTS:
            inner = Cursor(self.group(), self.habits)
            while inner.peek() == "{" and inner.tokens[-1].text == "}":
                inner.tokens = inner.tokens[1:-1]
            if inner.take("1"):
                return Symbol(text=r"\mathbb{I}", line=token.line)
            if not inner.at_name():
                raise inner.surprise()
            symbol, rest = inner.scripted(inner.name())
            if inner.peek() or rest:
                raise Unreadable("an accent stands over more than a symbol")
            return replace(symbol, text=f"{token.text}{{{symbol.text}}}", bold=symbol.bold or token.bold)
        is_a_change = token.text == r"\Delta" and self.at_name() and self.peek() not in NAMED_FUNCTIONS
        if is_a_change or (token.text == "d" and self.peek() in _AFTER_D):  # ΔW and dW are one name each
            changed = self.name()
            return replace(changed, text=f"{token.text} {changed.text}")
        text = token.text[1:] if token.text.startswith(WORD) or token.text in NAMED_FUNCTIONS else token.text
        return Symbol(text=text, bold=token.bold, line=token.line)

    def scripted(self, symbol: Symbol) -> tuple[Symbol, list[list[Token]]]:
        """The symbol with its indices, labels and primes; and its powers and transposes."""
        powers: list[list[Token]] = []
        while self.peek() in ("_", "^", "'"):
            if self.take("'"):
                symbol = replace(symbol, primes=symbol.primes + 1)
            elif self.take("_"):
                symbol = replace(symbol, lower=symbol.lower + lower_slots(self.group()))
            else:
                self.place += 1
                symbol = self._raised(symbol, self.group(), powers)
        return symbol, powers

    def _raised(self, symbol: Symbol, script: list[Token], powers: list[list[Token]]) -> Symbol:
        is_euler = symbol.text == EULER and not (symbol.bold or symbol.lower or self.peek() == "_")
        if is_euler or symbol.text in ("R", r"\mathbb{R}"):
            powers.append(script)
            return symbol
        ending: list[list[Token]] = []
        if (
            script
            and script[-1].text in (r"\top", "T")
            and text_at(script, len(script) - 2) not in ("-", "+")
        ):
            script, ending = script[:-1], [script[-1:]]
        while (
            script
            and "'" in (script[0].text, script[-1].text)
            and (len(script) != 2 or script[0].text == "'")
        ):
            script = script[1:] if script[0].text == "'" else script[:-1]
            symbol = replace(symbol, primes=symbol.primes + 1)
        if script and script[-1].text == "2" and text_at(script, len(script) - 2) in (")", "]"):
            script, ending = script[:-1], [script[-1:]]
        if script:
            slots, brackets = upper_slots(script)
            is_computed = script[0].text == "-" or any(slot.letter.startswith(COMPUTED) for slot in slots)
            is_exponent = re.fullmatch(r"[2-9]", spelled(script)) and symbol.text not in self.habits.labelled
            is_first_reading = self.habits.functions is None
            if not brackets and (is_computed or symbol.upper or (is_exponent and not is_first_reading)):
                powers.append(script)
            else:
                symbol = replace(symbol, upper=symbol.upper + slots, brackets=brackets)
        powers += ending
        return symbol
