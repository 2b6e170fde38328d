"""The ways in which a function might be called, from the names of its arguments; the likeliest first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, product

import numpy as np

from symnet.marking.calls import (
    OF_THE_NETWORK,
    Argument,
    Bias,
    Bundle,
    Call,
    Given,
    Layout,
    Plan,
    Source,
    Style,
)
from symnet.marking.names import USUAL_NAMES, Parameter, Part, bare, parameter_named, place_of
from symnet.marking.program import Contents, Signature
from symnet.model.errors import SymnetError, brief, choose

MAX_CALLS = 2000
_MOST_RESULTS = 8  # items of the forward pass's result that are tried as arguments
_USUAL = {
    Given.INPUTS: "x xs input inputs netinput xbatch batch xtrain data features sample example",
    Given.TARGETS: "y ys t target targets label labels ytrue ybatch ytrain yonehot onehoty",
    Given.BUNDLE: "params parameters param p model net network nn layers",
    Given.COUNT: "m n batchsize",
}
_GIVEN = {name: given for given, names in _USUAL.items() for name in names.split()}
_LAYOUTS = {
    "rows": (Layout.ROWS,),
    "columns": (Layout.COLUMNS,),
    "single": (Layout.VECTOR, Layout.COLUMN, Layout.ROW),
}
_MATRICES = {"units-first": (False,), "inputs-first": (True,)}


@dataclass(frozen=True)
class Allowed:
    """The conventions that the lecturer has left open."""

    layouts: tuple[Layout, ...] = (Layout.ROWS, Layout.COLUMNS, Layout.VECTOR, Layout.COLUMN)
    transposed: tuple[bool, ...] = (False, True)

    @classmethod
    def of(cls, convention: str | None) -> "Allowed":
        if not isinstance(convention, str | None):
            raise SymnetError(
                f"the convention is {brief(convention)}. Give words such as 'rows,units-first'."
            )
        given = (convention or "").replace(",", " ").split()
        words = [choose(word, [*_LAYOUTS, *_MATRICES], "convention") for word in given]
        layouts = tuple(own for word in _LAYOUTS if word in words for own in _LAYOUTS[word])
        transposed = tuple(own for word in _MATRICES if word in words for own in _MATRICES[word])
        return cls(layouts or cls.layouts, transposed or cls.transposed)


def _by_name(arguments: Sequence[Argument], parameters: Sequence[Parameter]) -> dict[Argument, Source]:
    named = {own: name for own in arguments if own.is_required and (name := parameter_named(own.name))}
    sources: dict[Argument, Source] = {}
    for own in arguments:
        given, name = _GIVEN.get(bare(own.name)), named.get(own)
        is_wanted = own.is_required or given in (Given.INPUTS, Given.TARGETS)
        if name and name.number is None:
            sources[own] = Source(Given.WEIGHTS if name.is_weight else Given.BIASES)
        elif name and (place := place_of(name, list(named.values()), parameters)) is not None:
            sources[own] = Source(Given.PARAMETER, place)
        elif given and is_wanted and Source(given) not in sources.values():
            sources[own] = Source(given)
    return sources


def _fillings(count: int, parameters: Sequence[Parameter], has_forward: bool) -> Iterator[Sequence[Source]]:
    """For `count` arguments whose names say nothing: the forward pass's results, or the parameters."""
    if count == 0:
        yield []
        return
    if has_forward:
        for chosen in combinations(range(min(count + 2, _MOST_RESULTS)), count):
            yield [Source(Given.RESULT, n) for n in chosen]
    if count == 1:
        if has_forward:
            yield [Source(Given.RESULT)]
        yield [Source(Given.BUNDLE)]
    if count == 2:
        yield [Source(Given.WEIGHTS), Source(Given.BIASES)]
    if count == len(parameters):
        each = [Source(Given.PARAMETER, n) for n in range(count)]
        yield each
        yield [each[n] for n in sorted(range(count), key=lambda n: not parameters[n].is_weight)]


def plans(signature: Signature, part: Part, parameters: Sequence[Parameter], has_forward: bool) -> list[Plan]:
    arguments = signature.arguments
    data = [Source(Given.INPUTS), Source(Given.TARGETS)][: 1 + (part is Part.GRADIENTS)]
    known = _by_name(arguments, parameters)
    if part is Part.FORWARD:
        known = {own: source for own, source in known.items() if source.given is not Given.TARGETS}
    found = []
    # Inputs go to the first argument without a telling name, unless the forward pass has kept them.
    for needed in [data, data[1:]] if has_forward else [data]:
        lacking = [source for source in needed if source not in known.values()]
        unknown = [own for own in arguments if own not in known]
        if len(unknown) < len(lacking):
            continue
        sources = known | dict(zip(unknown, lacking, strict=False))
        rest = [own for own in arguments if own not in sources and own.is_required]
        for filling in _fillings(len(rest), parameters, has_forward):
            found.append(sources | dict(zip(rest, filling, strict=True)))
        weights = [own for own, source in known.items() if source.given is Given.WEIGHTS]
        if weights and not rest and Source(Given.BIASES) not in known.values():
            found.append(sources | {weights[0]: Source(Given.BUNDLE)})  # "weights" may hold the biases too
    if len({own.layer for own in parameters}) == 1:  # w and b may be the arrays themselves, not lists of one
        arrays = {
            Source(Given.WEIGHTS if own.is_weight else Given.BIASES): Source(Given.PARAMETER, n)
            for n, own in enumerate(parameters)
        }
        found[:0] = [{own: arrays.get(source, source) for own, source in one.items()} for one in found]
    if sum(own.is_required for own in arguments) <= len(data) <= len(arguments):
        found.append(dict(zip(arguments, data, strict=False)))
    return list(dict.fromkeys(tuple((own, one[own]) for own in arguments if own in one) for one in found))


def _sources(call_plans: Sequence[Plan | None]) -> list[Source]:
    return [source for plan in call_plans for _, source in plan or ()]


def takes_weights(call: Call) -> bool:
    return any(source.given in OF_THE_NETWORK for source in _sources([call.plan, call.forward_plan]))


def name_of_inputs(call: Call) -> str:
    pairs = (*call.plan, *(call.forward_plan or ()))
    return next((own.name for own, source in pairs if source.given is Given.INPUTS), "")


@dataclass(frozen=True)
class Conventions:
    """Of one network."""

    parameters: Sequence[Parameter]
    is_flat: bool  # whether an example's inputs and outputs are vectors
    allowed: Allowed

    def calls(self, contents: Contents, part: Part) -> list[Call]:
        signature, forward = contents.functions[part], contents.functions.get(Part.FORWARD)
        has_forward = part is Part.GRADIENTS and forward is not None
        pairs: list[tuple[Plan, Plan | None]] = []
        own_plans = plans(signature, part, self.parameters, has_forward)
        for plan in own_plans:
            given = {source.given for _, source in plan}
            if Given.INPUTS in given and Given.RESULT not in given:
                pairs.append((plan, None))
        if has_forward and forward:
            pairs += product(own_plans, plans(forward, Part.FORWARD, self.parameters, False))
        flat_targets = (False, True) if part is Part.GRADIENTS and self.is_flat else (False,)
        layouts = [own for own in self.allowed.layouts if self.is_flat or not own.is_upright]
        calls = (
            Call(layout, style, plan, forward_plan, flat)
            for layout, flat, (plan, forward_plan) in product(layouts, flat_targets, pairs)
            for style in self._styles(_sources([plan, forward_plan]), layout, signature.is_given_weights)
        )
        return list(islice(calls, MAX_CALLS))

    def needs_targets(self, signature: Signature) -> bool:
        """Whether it is no forward pass, but like g(X, Y). Its second argument may also be the parameters."""
        required = [own for own in signature.arguments if own.is_required]
        known = _by_name(required, self.parameters)
        is_unnamed = len(required) == 2 and required[1] not in known
        has_usual_name = bare(signature.name.rpartition(".")[2]) in bare(USUAL_NAMES[Part.FORWARD]).split()
        return Source(Given.TARGETS) in known.values() or (is_unnamed and not has_usual_name)

    def guessed(self, call: Call) -> list[str]:
        """The arguments whose names do not say what they were given."""
        known = _by_name([own for own, _ in call.plan], self.parameters)
        others = (own for own, source in call.plan if source.given not in (Given.INPUTS, Given.TARGETS))
        return [own.name for own in others if own not in known and "cache" not in own.name]

    def _styles(self, sources: Sequence[Source], layout: Layout, on_object: bool) -> list[Style]:
        sources = [source for source in sources if source.given in OF_THE_NETWORK]
        if not sources and not on_object:
            return [Style()]
        given = {source.given for source in sources}
        single = [self.parameters[own.index] for own in sources if own.index is not None]
        has_biases = given & {Given.BIASES, Given.BUNDLE} or any(not own.is_weight for own in single)
        biases = [Bias.COLUMN, Bias.FLAT] if layout.is_upright else [Bias.FLAT, Bias.ROW]
        if layout is Layout.VECTOR:
            biases.append(Bias.COLUMN)
        if not has_biases and not on_object:
            biases = [Bias.FLAT]
            if all(np.ndim(own.values) == 2 for own in self.parameters if own.is_weight):
                biases += [Bias.FIRST, Bias.LAST]
        bundles = list(Bundle) if Given.BUNDLE in given else [Bundle.DICT]
        return [
            Style(way, bias, bundle)
            for bundle, bias, way in product(bundles, biases, self.allowed.transposed)
        ]


def written(call: Call, signature: Signature) -> str:
    return f"{signature.name}({', '.join(own.name for own, _ in call.plan)})"


def described(call: Call, signature: Signature) -> list[str]:
    """What the arguments were, in clauses."""
    clauses = [str(call.layout)]
    if call.flat_targets:
        clauses.append("a number as each target")
    given = {source.given for source in _sources([call.plan, call.forward_plan])}
    if Given.BUNDLE in given:
        clauses.append(f"parameters as {call.style.bundle}")
    if signature.is_given_weights:
        clauses.append("the network's weights put into the object")
    if takes_weights(call) or signature.is_given_weights:
        clauses.append(matrices(call.style.transposed))
    if takes_weights(call) and call.style.bias is not Bias.FLAT:
        clauses.append(str(call.style.bias))
    if call.forward_plan is not None:
        clauses.append("after the forward pass")
    return clauses


def matrices(transposed: bool) -> str:
    return "matrices (inputs, units)" if transposed else "matrices (units, inputs)"
