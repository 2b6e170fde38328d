"""Drawing the variants of a paper: sound numbers, equal effort, and answers that differ."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NoReturn

import numpy as np

from symnet.documents.exercises.draws import Variant, drawn_network
from symnet.documents.exercises.history import EFFORT, WHOLE, History, Search
from symnet.documents.exercises.paper import Item, Paper
from symnet.documents.exercises.question import Draft, Question, Unsuitable, UnsuitableWeights
from symnet.documents.subject import Subject
from symnet.formats.words import reworded
from symnet.model.errors import CheckFailed, SymnetError, count
from symnet.numeric.compile import parameters

_ATTEMPTS = 3_000  # networks, for one variant
_ATTEMPTS_ON_ONE_NETWORK = 400
_FRESH_WEIGHTS = 100  # after so many attempts, a tiny network may repeat its weights with other inputs
_DRAFTS = 16  # of one question on one network
_HOPELESS = 800  # networks in which no sound draft was found
_CROWDED = 6  # questions on one network
_SAMPLE = 40  # drafts from which the usual effort is taken
_REPEATED_SHEETS = 20


@dataclass(frozen=True)
class Posed:
    item: Item
    s: Subject  # with this variant's weights, if the question needs numbers
    question: Question


@dataclass(frozen=True)
class Sheet:
    number: int
    questions: Sequence[Posed]


class _Refused(Exception):
    """No draft of the item was good. `condition` is the one that most of them failed, if any was sound."""

    def __init__(self, item: Item, condition: int | None = None) -> None:
        self.item, self.condition = item, condition


def _as_draft(made: Draft | Question) -> Draft:
    """A kind that is quick to work out may give its question at once."""
    if isinstance(made, Draft):
        return made
    effort = tuple(len(ask.steps) for ask in made.asks)
    return Draft([ask.right.key for ask in made.asks], effort, lambda: made)


def _drafts_of(item: Item, v: Variant, tries: int) -> Iterator[Draft]:
    """The input of one that is passed over is free again."""
    used = set(v.used)
    for _ in range(tries):
        v.used = set(used)
        try:
            with reworded(item.words):
                made = item.kind.make(v)
        except CheckFailed:
            raise
        except UnsuitableWeights:
            return
        except (Unsuitable, SymnetError):  # the latter: a custom activation is undefined somewhere
            continue
        yield _as_draft(made)


def _finished(item: Item, draft: Draft) -> Question:
    try:
        with reworded(item.words):
            return draft.finish()
    except CheckFailed:
        raise
    except (Unsuitable, SymnetError):
        raise _Refused(item) from None


class _Group:
    """Questions that are drawn together, since they share a network's numbers."""

    def __init__(self, items: list[Item], is_one_of_many: bool, rng: np.random.Generator) -> None:
        self.items, self.is_one_of_many = items, is_one_of_many
        self.draws_weights = items[0].kind.by_hand and not items[0].stage.keeps_weights
        self.memory: dict[Hashable, object] = {}
        self.attempts = _ATTEMPTS if self.draws_weights else _ATTEMPTS_ON_ONE_NETWORK
        self.histories = {item: History(self._usual_effort(item, rng)) for item in items}
        self.refusals: Counter[Item] = Counter()
        self.weights: set[bytes] = set()

    def _variant(self, rng: np.random.Generator) -> Variant:
        s = self.items[0].stage.s
        own = replace(s, net=drawn_network(s.net, rng)) if self.draws_weights else s
        return Variant(
            own, rng, self.is_one_of_many, keeps_weights=not self.draws_weights, memory=self.memory
        )

    def _usual_effort(self, item: Item, rng: np.random.Generator) -> Hashable:
        """The commonest, so that the variants that have it are quickly found."""
        efforts: Counter[Hashable] = Counter()
        for attempt in range(self.attempts):
            if attempt == _HOPELESS and not efforts:
                break
            if draft := next(_drafts_of(item, self._variant(rng), 1), None):
                efforts[draft.effort] += 1
                if (
                    efforts.total() == _SAMPLE
                    or efforts[draft.effort] > _SAMPLE // 4
                    or not item.kind.by_hand
                ):
                    break
        if not efforts:
            self._give_up(item)
        return efforts.most_common(1)[0][0]

    def _give_up(self, item: Item) -> NoReturn:
        question = "question" if item.kind.is_own else f"'{item.key}' question on this network"
        if item.kind.is_own:
            remedy = "An answer may always be 0, or the loss never fall: ask for something else"
        else:
            remedy = "Leave it out" if item.place else "Leave it out with --questions"
        other = "let the weights be drawn" if item.stage.keeps_weights else "use a shallower network"
        if len(self.items) > _CROWDED and item.place:
            other = f"ask fewer than {len(self.items)} questions on it, since each needs an input of its own"
        with item.placed():
            raise SymnetError(
                f"no small numbers were found that make a sound {question}. {remedy}, or {other}."
            )

    def _good_draft(self, item: Item, v: Variant) -> Draft:
        history, unmet = self.histories[item], Counter[int]()
        v.effort = history.effort if history.keeps_effort else None
        for draft in _drafts_of(item, v, _DRAFTS if self.draws_weights else _DRAFTS // 4):
            if not (conditions := history.unmet(draft)):
                return draft
            unmet.update(conditions)
        of_answers = [condition for condition, _ in unmet.most_common() if condition != EFFORT]
        of_parts = [condition for condition in of_answers if condition != WHOLE]
        raise _Refused(item, next(iter([*of_parts, *of_answers, *unmet]), None))

    def _drafts(self, v: Variant, search: Search) -> dict[Item, Draft]:
        drafts = {}
        for item in sorted(self.items, key=lambda item: -self.refusals[item]):
            drafts[item] = self._good_draft(item, v)
            search.passed(self.histories[item])
        return drafts

    def drawn(self, number: int, rng: np.random.Generator) -> list[Posed]:
        search = Search(number)
        for attempt in range(self.attempts):
            v = self._variant(rng)
            weights = b"".join(own.tobytes() for own in parameters(v.s.net)) if self.draws_weights else b""
            if weights and weights in self.weights and attempt < _FRESH_WEIGHTS:
                continue
            try:
                drafts = self._drafts(v, search)
                posed = [Posed(item, v.s, _finished(item, draft)) for item, draft in drafts.items()]
            except _Refused as refused:
                self.refusals[refused.item] += 1
                if refused.condition is not None:
                    search.failed(self.histories[refused.item], refused.condition)
                if attempt > self.attempts // 2:
                    self.histories[refused.item].relax(EFFORT)
                continue
            for item, draft in drafts.items():
                self.histories[item].add(draft)
            self.weights.add(weights)
            return posed
        self._give_up(max(self.items, key=self.refusals.__getitem__))


def _content(questions: Sequence[Posed]) -> Hashable:
    """The plain paragraphs and the network hold the given numbers."""
    return tuple(
        (
            own.s.net if own.item.kind.by_hand else None,
            tuple(getattr(block, "text", None) for block in own.question.prompt),
            tuple((ask.prompt, ask.right) for ask in own.question.asks),
        )
        for own in questions
    )


class Variants:
    """Variant n depends on those before it, and not on how many follow."""

    def __init__(self, paper: Paper, seed: int, total: int) -> None:
        self.paper, self.seed, self.total = paper, seed, total
        together: dict[object, list[Item]] = {}
        for item in paper.items:
            together.setdefault(item.stage if item.kind.by_hand else item, []).append(item)
        self.groups = [_Group(items, total > 1, self._rng(0, n)) for n, items in enumerate(together.values())]

    def _rng(self, number: int, group: int, turn: int = 0) -> np.random.Generator:
        return np.random.default_rng([self.seed, number, group, turn])

    def _questions(self, number: int, turn: int) -> list[Posed]:
        drawn = (group.drawn(number, self._rng(number, n, turn)) for n, group in enumerate(self.groups))
        by_item = {own.item: own for questions in drawn for own in questions}
        return [by_item[item] for item in self.paper.items]

    def __iter__(self) -> Iterator[Sheet]:
        seen: set[Hashable] = set()
        for number in range(1, self.total + 1):
            for turn in range(_REPEATED_SHEETS):
                if (content := _content(questions := self._questions(number, turn))) not in seen:
                    break
            else:
                raise SymnetError(
                    f"these questions gave only {count(number - 1, 'different variant')}. Ask for fewer, "
                    "or add questions."
                )
            seen.add(content)
            yield Sheet(number, questions)

    @property
    def uneven(self) -> list[int]:
        """The numbers of the questions whose variants could not all be given the same effort."""
        histories = {item: own for group in self.groups for item, own in group.histories.items()}
        return [n for n, item in enumerate(self.paper.items, 1) if not histories[item].keeps_effort]
