"""Steps of gradient descent: w ← w − η ∂L/∂w, however the new value is marked."""

from dataclasses import dataclass, replace

from symnet.proofreading.edits import Edit, Slip
from symnet.proofreading.naming import letter_of
from symnet.proofreading.statements import Statement
from symnet.proofreading.tree import Kind, Node, Slot, Symbol, joined, negated, unsigned, variables, walk
from symnet.proofreading.trials import Claim

_RATES = (r"\eta", r"\alpha", r"\epsilon", r"\gamma", r"\mu", r"\rho")
_PARAMETERS = ("w", "b", r"\theta", r"\beta", r"\omega", r"\phi", r"\psi")
_TIMES = ("t", "new", "old", "*", r"\tau")


def _timeless(symbol: Symbol) -> Symbol:
    def kept(slots: tuple[Slot, ...]) -> tuple[Slot, ...]:
        return tuple(slot for slot in slots if slot.letter not in _TIMES)

    return replace(symbol, upper=kept(symbol.upper), lower=kept(symbol.lower))


@dataclass(frozen=True)
class Step:
    new: Symbol
    old: Symbol
    change: Node  # with its sign
    rate: Symbol

    @property
    def gradient(self) -> Node | None:
        """The derivative, if the change is only the rate times one."""
        factors = [factor for factor in unsigned(self.change).parts if factor != self.rate]
        return factors[0] if len(factors) == 1 and factors[0].kind is Kind.DERIVATIVE else None

    def as_claim(self, loss: Symbol) -> Claim:
        """That a change which is written out is the rate times the loss's gradient."""
        gradient = Node(Kind.DERIVATIVE, (loss, _timeless(self.old)))
        return Claim(negated(joined(Kind.PRODUCT, [self.rate, gradient])), self.change)

    def named(self) -> list[Symbol]:
        """The three mentions of the parameter, if they can be compared."""
        variable = self.gradient.parts[1] if self.gradient else None
        if not isinstance(variable, Symbol):
            return []
        mentions = [self.new, self.old, variable]
        forms = {(each.key, len(each.upper), len(each.lower)) for each in map(_timeless, mentions)}
        return mentions if len(forms) == 1 else []

    def is_consistent(self) -> bool:
        return len({_timeless(each).slots for each in self.named()}) == 1

    def slip(self, descends: bool) -> tuple[Edit, str] | None:
        """The one mention that differs from the other two, or a plus sign in a document about descent."""
        mentions = self.named()
        for odd in mentions:
            first, second = (_timeless(each) for each in mentions if each is not odd)
            is_a_time = odd is self.new and any(slot.offset == 1 and slot.letter for slot in odd.slots)
            if first.slots == second.slots != _timeless(odd).slots and not is_a_time and odd is not self.new:
                slip = Slip.INDEX if first.upper == _timeless(odd).upper else Slip.LAYER
                new = replace(odd, upper=first.upper, lower=first.lower)
                return Edit(slip, odd, new, new), "the step mixes two parameters"
        climbs = self.change.kind is not Kind.NEGATIVE and letter_of(self.old).lower() in _PARAMETERS
        if self.is_consistent() and climbs and descends:
            down = negated(self.change)
            return Edit(
                Slip.SIGN, self.change, down, down
            ), "this step goes up the gradient, and descent goes down"
        return None


def step_of(statement: Statement) -> Step | None:
    if len(statement.sides) < 2 or statement.relations[0] not in ("=", ":=", r"\leftarrow"):
        return None
    new, body = statement.sides[:2]
    if not isinstance(new, Symbol) or body.kind is not Kind.SUM or len(body.parts) != 2:
        return None
    old, change = body.parts
    if not isinstance(old, Symbol) or old.key != new.key or unsigned(change).kind is not Kind.PRODUCT:
        return None
    rates = [symbol for symbol in variables(change) if letter_of(symbol) in _RATES]
    if len(rates) != 1 or any(node.kind is Kind.BIG_SUM for node in walk(change)):
        return None
    return Step(new, old, change, rates[0])
