"""A network in words: its layers, which weight is which, and how its matrices lie."""

from symnet.checking import counts
from symnet.documents.prose import listed, quoted, say
from symnet.documents.subject import Subject
from symnet.typeset.prose import Prose
from symnet.typeset.spelling import activation_name


def description(s: Subject) -> Prose:
    """2 inputs, a hidden layer of 3 ReLU units and 1 linear output."""
    inputs, *hidden, outputs = (counts.width(s.net, k) for k in range(len(s.net.sizes)))
    *names, last = (quoted(activation_name(a)) for a in s.net.activations)
    depth = counts.hidden_layers(s.net)
    if len(hidden) > 1 and len({n.value for n in hidden}) == len(set(names)) == 1:
        layers = [say("remarks.description.like_layers", depth=depth, n=hidden[0], activation=names[0])]
    elif len(hidden) > 3:
        layers = [say("remarks.description.many_layers", depth=depth, n=max(hidden, key=lambda n: n.value))]
    else:
        keys = ["remarks.description.first_layer", *["remarks.description.next_layer"] * 2]
        layers = [say(key, n=n, activation=name) for key, n, name in zip(keys, hidden, names, strict=False)]
    start = say("remarks.description.inputs", n=inputs)
    return listed([start, *layers, say("remarks.description.outputs", n=outputs, activation=last)])


def reading(s: Subject) -> Prose:
    """Which weight is which, by one example."""
    link = s.links[0]
    i, j = min(2, link.units), 1 if link.units > 1 else min(2, link.sources)
    weight, source, unit = map(s.symbol, (link.weights.entry(i, j), link.source.entry(j), link.out.entry(i)))
    if link.bias is None:
        return say("remarks.reading.without_bias", weight=weight, source=source, unit=unit)
    bias = s.symbol(link.bias.entry(i))
    return say("remarks.reading.with_bias", weight=weight, source=source, unit=unit, bias=bias)


def orientation(s: Subject) -> Prose:
    rows = "sending" if s.convention.sender_first else "receiving"
    return say(f"remarks.orientation.{s.convention.vectors}_{rows}")
