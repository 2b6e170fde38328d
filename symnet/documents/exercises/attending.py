"""One head of attention by hand, for one of three tokens."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from symnet.checking.warrant import equal, given
from symnet.documents.blocks import Block, Bullets, line
from symnet.documents.exercises.architecture import pitfall
from symnet.documents.exercises.by_layer import by_hand, computed, first_of
from symnet.documents.exercises.draws import Variant
from symnet.documents.exercises.question import DECIMALS, Question, numbers, unsuitable_unless
from symnet.documents.explain.arithmetic import RootOf
from symnet.documents.prose import joined, listed, say
from symnet.documents.subject import Subject
from symnet.formats.words import phrase
from symnet.model.kinds import Attention
from symnet.model.kinds.attention import ATTENTION, SCORE
from symnet.model.numbers import Floats
from symnet.typeset.prose import Table

_TOKENS, _FEATURES = 3, 2
_LARGEST_SCORE = 3
_PARTS = ("query", "key", "value")


@dataclass(frozen=True)
class _Head:
    """In plain NumPy, with a row for each token. Its last fields make the usual mistakes."""

    queries: Floats
    keys: Floats
    values: Floats
    token: int
    scale: float
    is_causal: bool
    masked: float = -np.inf
    axis: int = 1
    decimals: int = 15

    def scores(self) -> Floats:
        return np.asarray(self.queries @ self.keys.T / self.scale)

    def weights(self) -> Floats:
        scores = np.where(np.tri(_TOKENS) + (not self.is_causal), self.scores(), self.masked)
        powers = np.exp(scores)
        return np.asarray((powers / powers.sum(self.axis, keepdims=True))[self.token].round(self.decimals))

    def output(self) -> Floats:
        return np.asarray(self.weights() @ self.values)


def _drawn(v: Variant, kind: Any) -> tuple[Floats, Floats, _Head]:
    """The tokens, and a matrix for each of the `_PARTS`. Scores are small and unlike."""
    token = 1 if kind.causal else v.one_of(range(_TOKENS))
    for _ in range(200):
        x, matrices = (
            v.rng.integers(0, 3, (_TOKENS, _FEATURES)),
            v.rng.integers(-1, 2, (3, _FEATURES, _FEATURES)),
        )
        queries, keys, values = (x @ own.T for own in matrices)
        head = _Head(queries, keys, values, token, _FEATURES ** (0.5 * kind.scaled), kind.causal)
        scores = head.scores()[token]
        is_plain = (
            len(set(scores)) == _TOKENS and np.abs(scores).max() <= _LARGEST_SCORE and x.any(axis=1).all()
        )
        if is_sound := is_plain and np.linalg.det(matrices).all() and np.ptp(values[:2], axis=0).all():
            break
    unsuitable_unless(is_sound)
    return x.astype(float), matrices.astype(float), head


def _mistaken(head: _Head) -> dict[str, _Head]:
    found = {
        "swapped": replace(head, queries=head.keys, keys=head.queries),
        "wrong_axis": replace(head, axis=0),
    }
    if head.is_causal:
        found |= {"masked_with_zero": replace(head, masked=0), "unmasked": replace(head, is_causal=False)}
    if head.scale != 1:
        found |= {"unscaled": replace(head, scale=1), "no_root": replace(head, scale=_FEATURES)}
    return found


def _tokens(s: Subject, x: Floats, matrices: Floats) -> Table:
    def cell(matrix: Floats, token: Floats) -> Any:
        found = [sum(int(w * own) for w, own in zip(row, token, strict=True)) for row in matrix]
        return joined(s.cell(equal(found, (matrix @ token).tolist(), "a token is projected")))

    header = [say(f"layer_sheets.attention.columns.{name}") for name in ("token", *_PARTS)]
    rows = [[joined(given(t)), *(cell(own, token) for own in matrices)] for t, token in enumerate(x, 1)]
    return Table(header, rows, "rccc")


def attention(v: Variant) -> Question:
    s, layer = v.s, first_of(v.s.net, Attention)
    kind: Any = layer.kind
    x, matrices, head = _drawn(v, kind)
    parts: dict[str, Any] = {
        name: {"weights": own, "bias": False} for name, own in zip(_PARTS, matrices, strict=True)
    }
    small, t = Attention(scaled=kind.scaled, causal=kind.causal, **parts), head.token
    hand = by_hand(s)
    seen, root = t + 1 if kind.causal else _TOKENS, RootOf([_FEATURES]) if kind.scaled else None

    scores = [hand.sum_of(list(zip(head.queries[t], key, strict=True)), root) for key in head.keys[:seen]]
    powers = [hand.exp(score) for _, score in scores]
    summed, total = hand.sum_of([[power] for _, power in powers])
    weights = [hand.sum_of([[power]], total) for _, power in powers]
    shares = [weight for _, weight in weights]
    outputs = [hand.sum_of(list(zip(shares, own, strict=False))) for own in head.values.T]

    wrong, token = _mistaken(head), given(t + 1)
    values = {"token": token, "is_causal": kind.causal}
    of_scores = [pitfall(name, partial(np.take, own.scores()[t], range(seen))) for name, own in wrong.items()]
    of_outputs = {
        "inputs_for_values": replace(head, values=x),
        "rounded_early": replace(head, decimals=1),
        **wrong,
    }
    of_weights = [pitfall(name, own.weights) for name, own in wrong.items()]
    of_output = [pitfall(name, own.output) for name, own in of_outputs.items()]
    sought: dict[str, Any] = {  # what is carried, what the network computes, and the mistakes
        "scores": ([own for _, own in scores], computed(small, x, SCORE)[t, :seen], of_scores),
        "weights": (shares + [0] * (_TOKENS - seen), computed(small, x, ATTENTION)[t], of_weights),
        "output": ([own for _, own in outputs], computed(small, x)[t], of_output),
    }
    asks = [
        numbers(s, say(f"layer_sheets.attention.ask_{key}", **values), *own) for key, own in sought.items()
    ]
    asks[0] = asks[0].after(say("layer_sheets.attention.step"))
    prompt: list[Block] = [
        line("layer_sheets.attention.given", tokens=listed([hand.array(own) for own in x])),
        hand.arrays(matrices, [phrase(f"layer_sheets.attention.matrices.{name}") for name in _PARTS]),
        line("layer_sheets.attention.rule", is_scaled=kind.scaled, is_causal=kind.causal),
        line("layer_sheets.rounding", n=given(DECIMALS)),
    ]
    solution: list[Block] = [line("layer_sheets.attention.projected"), _tokens(s, x, matrices)]
    for key, lines in (("scores", scores), ("weights", weights), ("output", outputs)):
        said = line(
            f"layer_sheets.attention.{key}", powers=listed([own for own, _ in powers]), total=summed, **values
        )
        solution += [said, Bullets([joined(worked) for worked, _ in lines])]
    return Question(prompt, asks, solution)
