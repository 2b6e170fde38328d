"""Recognizing self-attention, however it is written, by following each entry through its steps."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any, NoReturn

import numpy as np

from symnet.formats.models import rows
from symnet.formats.models.blocks import Block
from symnet.formats.models.draft import Draft
from symnet.formats.models.places import Places, counted
from symnet.formats.models.refusals import BatchMisread, Misfit, refuse
from symnet.formats.models.stack import Stack
from symnet.formats.models.steps import (
    Activate,
    Dense,
    Dropout,
    Move,
    Product,
    Scale,
    Step,
    Unknown,
    ancestry,
)
from symnet.model import kinds
from symnet.model.activations import is_joint

_MASKED = -1e4  # a score that is lowered this far has no weight
_FORM = "Write it as softmax(Q Kᵀ / √d) V, where Q, K and V are linear in the same tokens."


class _Stage(Enum):
    SOURCE = auto()
    PROJECTED = auto()
    SCORES = auto()
    WEIGHTS = auto()
    MIXED = auto()


@dataclass(frozen=True)
class _Entries:
    """What each entry of an array stands for. Its value is factor × (that + offset)."""

    stage: _Stage
    token: Any  # from 1, and 0 in other examples; of a score or a weight, the first of its two
    item: Any  # a row of the projections, a head, or a feature of the result
    offset: Any
    other: Any  # the second token of a score or a weight
    factor: float = 1
    has_bias: bool = False

    @property
    def arrays(self) -> dict[str, Any]:
        return {"token": self.token, "item": self.item, "offset": self.offset, "other": self.other}


@dataclass(frozen=True)
class _Projection:
    """One head's queries, keys or values."""

    items: Any
    bias: Any
    factor: float
    has_bias: bool


@dataclass
class _Head:
    query: _Projection
    key: _Projection
    value: _Projection | None = None
    factor: float = 1  # of its scores
    causal: bool = False


def is_attention(block: Block) -> bool:
    products = [step for step in block if isinstance(step.action, Product)]
    return any(earlier in ancestry(later) - {later} for earlier in products[:1] for later in products)


def attend(stack: Stack, places: Places, block: Block) -> Places:
    """The block runs from the tokens, or from one dense layer for all three projections, to the heads."""
    what = next(step.what for step in block if isinstance(step.action, Product))
    if stack.layers and stack.inputs.first_axis == "channels":
        refuse(f"{what}, attention on the output of a convolution,", "Import the two parts one by one.")
    if not stack.layers and not stack.inputs.layout.is_guess:
        stack.arrange(_as_tokens(stack, places, block), what, rows.ROWS)
        places = Places(stack.inputs.renumbered(places.numbers))
    if len(stack.shape) < 2:
        remedy = "Give the shape of one example, as in from_torch(model, input_shape=(tokens, features))."
        refuse(f"{what}, attention on a single vector,", remedy, Misfit)
    reader = _Reader(stack, what)
    result = reader.follow(places, block)
    layer = reader.layer()
    stack.add(layer, what)
    numbers = (result.token - 1) * layer.shape[1] + result.item + 1
    return Places(np.where(result.token > 0, numbers, 0))


def _as_tokens(stack: Stack, places: Places, block: Block) -> Any:
    """The inputs, with the axis that the first projection runs along as their features."""
    reached = {block[0].sources[0]: places.numbers}
    for step in block:
        if step.sources[0] not in reached:
            continue
        if isinstance(step.action, Dense):
            lines = rows.lines_of(stack, Places(reached[step.sources[0]]), step.action.axis, step.what)
            return lines[np.argsort(lines[:, 0])]
        if isinstance(step.action, Move | Dropout) and step.replay and len(step.sources) == 1:
            reached[step] = np.asarray(step.replay(reached[step.sources[0]])).astype(int)
    return counted(stack.inputs.layout.example).reshape(-1, stack.inputs.layout.example[-1])


class _Reader:
    def __init__(self, stack: Stack, what: str) -> None:
        self.stack, self.what = stack, what
        self.tokens, self.features = stack.shape
        self.matrices: list[Any] = []  # their rows are the items that follow the source's own features
        self.heads: list[_Head] = []

    def follow(self, places: Places, block: Block) -> _Entries:
        token, item = np.divmod(places.numbers - 1, self.features)
        zeros = np.zeros_like(token)
        reached = {block[0].sources[0]: _Entries(_Stage.SOURCE, token + 1, item, zeros * 0.0, zeros)}
        for step in block:
            reached[step] = self._after(step, *(reached[source] for source in step.sources))
        if reached[block[-1]].stage is not _Stage.MIXED:
            self._refuse(block[-1])
        return reached[block[-1]]

    def _refuse(self, step: Step) -> NoReturn:
        refuse(f"{step.what}, at this place within attention,", _FORM)

    def _after(self, step: Step, first: _Entries, *others: _Entries) -> _Entries:
        linear = (_Stage.SOURCE, _Stage.PROJECTED)
        stages = {entries.stage for entries in (first, *others)}
        match step.action:
            case Dropout():
                self.stack.note_dropout(step.what)
                return first
            case Move() if not others or stages == {_Stage.MIXED}:
                return _moved(step, first, *others)
            case Dense() as dense if first.stage is _Stage.SOURCE and not first.offset.any():
                return self._projected(first, dense, step)
            case Scale() as scale if first.stage in (*linear, _Stage.SCORES):
                return self._scaled(first, scale, step)
            case Product() as product if stages <= set(linear):
                return self._scaled(self._scores(first, others[0], step), product.then, step)
            case Unknown() if first.stage is _Stage.SCORES and not others:
                return self._masked(first, step)
            case Activate(activation, int(axis), False) if (
                is_joint(activation) and first.stage is _Stage.SCORES
            ):
                return self._weights(first, axis, step)
            case Product() if _Stage.WEIGHTS in stages and stages & set(linear):
                return self._mixed(first, others[0], step)
        self._refuse(step)

    def _projected(self, source: _Entries, dense: Dense, step: Step) -> _Entries:
        token, item = (np.moveaxis(own, dense.axis, -1) for own in (source.token, source.item))
        whole = item.shape[-1] == self.features and (item == np.arange(self.features))[token > 0].all()
        if not whole or (token != token[..., :1]).any():
            rows.refuse_mixed(step.what)
        items = self.features + sum(map(len, self.matrices)) + np.arange(len(dense.weights))
        self.matrices.append(dense.weights)
        token, item = (
            np.moveaxis(own, -1, dense.result_axis).reshape(step.shape)
            for own in np.broadcast_arrays(token[..., :1], items)
        )
        projected = _Entries(_Stage.PROJECTED, token, item, token * 0.0, token * 0, source.factor)
        return projected if dense.bias is None else self._scaled(projected, Scale(1, dense.bias), step, True)

    def _scaled(self, entries: _Entries, scale: Scale, step: Step, is_bias: bool = False) -> _Entries:
        factors = np.unique(scale.factor)
        if len(factors) > 1 or not factors[0] or entries.token.size != np.prod(step.shape):
            self._refuse(step)
        factor = entries.factor * float(factors[0])
        arrays = {key: own.reshape(step.shape) for key, own in entries.arrays.items()}
        arrays["offset"] = arrays["offset"] + np.asarray(scale.offset, dtype=float) / factor
        has_bias = entries.has_bias or is_bias or np.size(scale.offset) > 1 or bool(np.any(scale.offset))
        return replace(entries, **arrays, factor=factor, has_bias=has_bias)

    def _masked(self, scores: _Entries, step: Step) -> _Entries:
        """A step that leaves each score as it is, or puts a very low one in its place."""
        if step.replay is None or step.shape != scores.token.shape:
            self._refuse(step)
        probe = np.float32(np.cos(counted(step.shape)) * 100)
        found = step.replay(probe)
        if not ((found == probe) | (found <= _MASKED)).all():
            refuse(f"{step.what}, which changes the scores of attention,", "Mask them with -inf.")
        return replace(scores, offset=np.where(found == probe, scores.offset, -np.inf))

    def _projection(self, entries: _Entries, at: np.integer[Any], step: Step) -> _Projection:
        """`entries` are matrices of tokens × features, and `at` picks one."""
        token, item, offset = entries.token[at], entries.item[at], entries.offset[at]
        if (token != token[:, :1]).any() or (item != item[0]).any():
            rows.refuse_mixed(step.what)
        if sorted(token[:, 0]) != list(range(1, self.tokens + 1)):
            remedy = "Let every token of one example attend to all of them."
            refuse(f"{step.what}, attention among only some of the tokens,", remedy, BatchMisread)
        if (offset != offset[0]).any():
            refuse(f"{step.what}, with a bias for each token,", "Add positional encodings to the inputs.")
        return _Projection(item[0], offset[0], entries.factor, entries.has_bias)

    def _scores(self, left: _Entries, right: _Entries, step: Step) -> _Entries:
        left, right = _matrices(left), _matrices(right, turned=True)
        token, other = np.broadcast_arrays(left.token[:, :, :1], right.token[:, None, :, 0])
        item = np.zeros_like(token)
        for at in np.flatnonzero(token.any(axis=(1, 2))):
            item[at] = len(self.heads)
            self.heads.append(_Head(self._projection(left, at, step), self._projection(right, at, step)))
        return _Entries(_Stage.SCORES, token, item, token * 0.0, other, left.factor * right.factor)

    def _weights(self, scores: _Entries, axis: int, step: Step) -> _Entries:
        """The softmax runs over the keys, which shows which of the two factors holds them."""
        own = scores.token > 0
        is_turned = bool(np.ptp(scores.token, axis=axis).any())
        query, key = (scores.other, scores.token) if is_turned else (scores.token, scores.other)
        if np.ptp(query, axis=axis).any() or np.ptp(scores.item, axis=axis).any():
            self._refuse(step)
        if query.shape[axis] != self.tokens:
            self._refuse(step)
        shift = scores.factor * scores.offset
        is_masked = shift <= _MASKED * 0.99
        causal = bool(is_masked[own].any())
        if shift[own & ~is_masked].any() or (causal and (is_masked != (key > query))[own].any()):
            remedy = "Hide from each token all later ones, or none."
            refuse(f"{step.what}, with another mask than the causal one,", remedy)
        for head in (self.heads[number] for number in np.unique(scores.item[own])):
            if is_turned:
                head.query, head.key = head.key, head.query
            head.factor, head.causal = scores.factor, causal
        return _Entries(_Stage.WEIGHTS, query, scores.item, query * 0.0, key)

    def _mixed(self, left: _Entries, right: _Entries, step: Step) -> _Entries:
        is_turned = right.stage is _Stage.WEIGHTS
        weights, values = (
            _matrices(own, is_turned) for own in ((right, left) if is_turned else (left, right))
        )
        size = values.token.shape[-1]
        for at in np.flatnonzero(weights.token.any(axis=(1, 2))):
            head = self.heads[weights.item[at, 0, 0]]
            if head.value or values.factor != 1 or (weights.other[at] != values.token[at, :, 0]).any():
                self._refuse(step)
            head.value = self._projection(values, at, step)
        arrays = np.broadcast_arrays(weights.token[:, :, :1], weights.item[:, :, :1] * size + np.arange(size))
        token, item = ((own.swapaxes(1, 2) if is_turned else own).reshape(step.shape) for own in arrays)
        return _Entries(_Stage.MIXED, token, item, token * 0.0, token * 0)

    def layer(self) -> Draft:
        first, heads = self.heads[0], self.heads
        kinds_of_head = {
            (head.factor, head.causal, len(head.key.items), head.value and len(head.value.items))
            for head in heads
        }
        if len(kinds_of_head) > 1 or not first.value:
            refuse(f"{self.what}, attention whose heads differ,", "Give them the same size, scale and mask.")
        parts = self._parts()
        rest = first.factor * np.sqrt(len(first.key.items))
        is_standard, is_unscaled = np.isclose([rest, first.factor], 1, rtol=1e-6, atol=0).tolist()
        scaled = is_standard or not is_unscaled
        if scaled and not is_standard:
            parts["query"] = tuple(
                None if own is None else own.astype(float) * rest for own in parts["query"]
            )
            self.stack.notes.append(
                f"{self.what} scales its scores by {first.factor:.4g}, not by 1/√{len(first.key.items)}. "
                "The difference was folded into the query's weights and biases."
            )
        settings = {"heads": len(heads), "scaled": scaled, "causal": first.causal}
        return Draft(kinds.Attention, (self.tokens, len(parts["value"][0])), settings=settings, parts=parts)

    def _parts(self) -> dict[str, tuple[Any, ...]]:
        """The weights and the bias of each projection, with one head's rows after another's."""
        chosen = {name: [getattr(head, name) for head in self.heads] for name in ("query", "key", "value")}
        items = {name: np.concatenate([own.items for own in found]) for name, found in chosen.items()}
        used = np.concatenate(list(items.values()))
        packed = self.stack.take_back() if not self.matrices and len(set(used)) == len(used) else None
        if packed:
            table = packed.weights
        else:
            table = np.vstack([np.eye(self.features, dtype=np.float32), *self.matrices])
            if used.min() < self.features:
                note = "takes the tokens as they are. Its layer has the identity as weights there."
                self.stack.notes.append(f"{self.what} {note}")
        parts = {}
        for name, found in chosen.items():
            bias = np.concatenate([own.bias for own in found]) if any(own.has_bias for own in found) else None
            if packed and packed.bias is not None:
                bias = packed.bias[items[name]] + (0 if bias is None else bias)
            if bias is not None and (bias == bias.astype(table.dtype)).all():
                bias = bias.astype(table.dtype)
            parts[name] = table[items[name]], bias
        return parts


def _moved(step: Step, *sources: _Entries) -> _Entries:
    """Replaying the step on the entries' positions shows where each one goes."""
    assert step.replay is not None
    starts = np.cumsum([0, *(own.token.size for own in sources)])
    positions = [start + counted(own.token.shape) - 1 for start, own in zip(starts, sources, strict=False)]
    moved = np.asarray(step.replay(*positions)).astype(int)
    arrays = {
        key: np.concatenate([own.arrays[key].ravel() for own in sources])[moved] for key in sources[0].arrays
    }
    return replace(sources[0], **arrays)


def _matrices(entries: _Entries, turned: bool = False) -> _Entries:
    """As a stack of matrices, each transposed if `turned`."""
    arrays = {key: own.reshape(-1, *own.shape[-2:]) for key, own in entries.arrays.items()}
    return replace(entries, **{key: own.swapaxes(1, 2) if turned else own for key, own in arrays.items()})
