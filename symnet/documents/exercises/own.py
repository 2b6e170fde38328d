"""A lecturer's own question: their words, with drawn numbers, and answers that are worked out and checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial

from symnet.checking.warrant import given
from symnet.derive import backward
from symnet.documents.blocks import Block, Paragraph, flowed, line
from symnet.documents.exercises import Kind
from symnet.documents.exercises.draws import Values, Variant, is_curved, live_units, sound_passes, values_for
from symnet.documents.exercises.example import (
    BOUNDED,
    LARGEST,
    SMALLEST,
    Example,
    backward_of,
    drawn_target,
    saturates,
)
from symnet.documents.exercises.forward import stated
from symnet.documents.exercises.own_answers import Calculation, Wanted
from symnet.documents.exercises.question import Answer, Ask, Draft, Question, is_short, unsuitable_unless
from symnet.documents.explain import remarks
from symnet.documents.prose import Inline, joined, listed, quoted, say
from symnet.documents.subject import Subject
from symnet.model.losses import Loss
from symnet.model.nodes import Quantity
from symnet.model.numbers import Numbers
from symnet.model.roles import Role
from symnet.typeset.prose import Prose


@dataclass(frozen=True)
class Slot:
    """Stands for a given value, or for the symbol that a part asks for."""

    name: str


Text = Sequence[str | Slot | Quantity]  # one paragraph


@dataclass(frozen=True)
class OwnPart:
    """Without anything `wanted`, it is for the lecturer to mark."""

    text: Text = ()
    wanted: Wanted | None = None
    answer: Text = ()


@dataclass(frozen=True)
class Own:
    """The numbers that are None are drawn."""

    paragraphs: Sequence[Text]
    parts: Sequence[OwnPart]
    x: Numbers | None = None
    y: Numbers | None = None
    rate: Fraction | None = None
    loss: Loss | None = None
    keeps_weights: bool = False
    positive: bool = False  # the input, the outputs and the target, as for prices or sizes

    @property
    def wanted(self) -> list[Wanted]:
        return [part.wanted for part in self.parts if part.wanted]

    @property
    def pieces(self) -> list[str | Slot | Quantity]:
        texts = [*self.paragraphs, *(text for part in self.parts for text in (part.text, part.answer))]
        return [piece for text in texts for piece in text]

    @property
    def has_numbers(self) -> bool:
        return bool(self.wanted) or any(isinstance(piece, Slot) for piece in self.pieces)

    @property
    def has_rate(self) -> bool:
        return Slot("rate") in self.pieces or any(own.is_new for own in self.wanted)

    @property
    def has_target(self) -> bool:
        return (
            self.has_rate or Slot("target") in self.pieces or not all(own.is_forward for own in self.wanted)
        )

    @property
    def is_fixed(self) -> bool:
        """Then the numbers are the lecturer's, and are taken as they are."""
        return self.keeps_weights and self.x is not None


@dataclass(frozen=True)
class OwnQuestion(Question):
    """With the pieces that a template places for itself."""

    givens: Mapping[str, Inline] = field(default_factory=dict)
    loss: Sequence[Block] = ()
    symbols: Sequence[Inline] = ()


def filled(text: Text, s: Subject, slots: Mapping[str, Inline]) -> Prose:
    def printed(piece: str | Slot | Quantity) -> str | Inline:
        if isinstance(piece, str):
            return quoted(piece)
        return slots[piece.name] if isinstance(piece, Slot) else s.symbol(piece)

    return joined(*map(printed, text))


def _essay(part: OwnPart, s: Subject, slots: Mapping[str, Inline]) -> Ask:
    answer = filled(part.answer, s, slots) or say("sheets.own.no_answer")
    return Ask(filled(part.text, s, slots), Answer(answer, ""), [], is_essay=True)


def _in_words_alone(own: Own, v: Variant) -> Question:
    prompt = [Paragraph(filled(text, v.s, {})) for text in own.paragraphs]
    return Question(prompt, [_essay(part, v.s, {}) for part in own.parts], [])


def _input(own: Own, v: Variant) -> tuple[Numbers, Values]:
    def suits(values: Values) -> bool:
        ends = values[Role.UNIT, 0], values[Role.UNIT, len(v.s.links)]
        return not own.positive or all(end.min() > 0 for end in ends)

    if own.x is None:
        return v.input(suits)
    if own.is_fixed:
        return own.x, values_for(v.s.net, own.x)
    return own.x, v.one_of(filter(suits, sound_passes(v.s, own.x.floats[None])))


def _draft(own: Own, v: Variant) -> Draft:
    x, values = _input(own, v)
    calculation = Calculation(v.s, x, values)
    if own.has_target:
        s, loss, compiled = backward_of(v, own.loss)
        values = values_for(s.net, x)  # the loss may apply a softmax
        example = Example(s, loss, x, own.y or drawn_target(v, s, values), values, compiled)
        unsuitable_unless(not saturates(loss, values[Role.UNIT, len(s.links)]))
        is_class = s.net.activations[-1].name in BOUNDED
        unsuitable_unless(not own.positive or own.y or is_class or example.y.floats.min() > 0)
        moved = [wanted.q for wanted in own.wanted if wanted.is_new]
        rate = (own.rate or example.falling_rate(moved)) if own.has_rate else None
        calculation = Calculation(s, x, values, example, rate)
    answers = list(map(calculation.value, own.wanted))
    if not own.is_fixed:
        telling = map(calculation.telling_size, own.wanted)
        unsuitable_unless(all(SMALLEST <= size <= LARGEST for size in telling))
        is_whole = not (is_curved(calculation.s.net) or own.keeps_weights or own.x or own.y or own.rate)
        unsuitable_unless(not is_whole or all(map(is_short, answers)))
    return Draft(answers, live_units(values), partial(_question, own, calculation))


def _givens(c: Calculation) -> dict[str, Inline]:
    s = c.s
    givens = {"input": stated(s, s.links[0].source, c.x)}
    if c.example:
        givens["target"] = stated(s, s.links[-1].out.as_role(Role.TARGET), c.example.y)
    if c.rate:
        givens["rate"] = s.equals(backward.scalar_of(Role.RATE, s.links), given(c.rate))
    return givens


def _loss(own: Own, c: Calculation) -> list[Block]:
    """With whatever else the backward pass needs to be understood."""
    if c.example is None:
        return []
    blocks = [*c.example.symbols, line("sheets.own.loss"), c.example.loss_formula]
    if any(wanted.q.role == Role.ERROR for wanted in own.wanted):
        defined = remarks.error_term(c.s)
        if defined != c.s.symbol(backward.delta(c.s.links[0]).entry(1)):
            blocks.append(line("sheets.own.error", example=defined))
    return blocks


def _question(own: Own, c: Calculation) -> OwnQuestion:
    """A given value that the lecturer's words leave out is stated after them."""
    s, givens = c.s, _givens(c)
    asks, earlier = [], list[Wanted]()
    worked = c.worked(own.wanted)
    for part in own.parts:
        if part.wanted is None:
            asks.append(_essay(part, s, givens))
            continue
        symbol = s.symbol(part.wanted.q)
        prompt = filled(part.text, s, {**givens, "symbol": symbol})
        usual = say("sheets.own.ask_new" if part.wanted.is_new else "sheets.own.ask", symbol=symbol)
        asks.append(worked.ask(prompt or usual, part.wanted, earlier))
        earlier.append(part.wanted)
    read_by_all = [*own.paragraphs, *([own.parts[0].text] if len(own.parts) == 1 else [])]
    left_out = [
        say(f"sheets.own.{name}", **{name: value})
        for name, value in givens.items()
        if not any(Slot(name) in text for text in read_by_all)
    ]
    rest: list[Block] = [line("sheets.own.given", values=listed(left_out))] if left_out else []
    loss = _loss(own, c)
    prompt_blocks = [
        *(Paragraph(filled(text, s, givens)) for text in own.paragraphs),
        *flowed([*rest, *loss]),
    ]
    symbols = [s.symbol(wanted.q) for wanted in own.wanted]
    return OwnQuestion(prompt_blocks, asks, worked.solution(own.wanted), givens, loss, symbols)


def kind_of_own(own: Own) -> Kind:
    if own.has_numbers:
        return Kind(partial(_draft, own), dense_only=False, is_own=True)
    on_network = any(isinstance(piece, Quantity) for piece in own.pieces)
    make = partial(_in_words_alone, own)
    return Kind(make, by_hand=False, on_network=on_network, dense_only=False, is_own=True)
