"""A network in words: its layers, which weight is which, and how its matrices lie."""

from symnet.checking import counts
from symnet.documents.prose import in_words, listed, say
from symnet.documents.subject import Subject
from symnet.model.activations import label
from symnet.typeset.prose import Prose


def description(s: Subject) -> Prose:
    """2 inputs, a hidden layer of 3 ReLU units and 1 linear output."""
    inputs, *hidden, outputs = (counts.width(s.net, k) for k in range(len(s.net.sizes)))
    names, depth = [label(a) for a in s.net.activations], in_words(counts.hidden_layers(s.net))
    middle = [in_words(n, f"{name} unit") for n, name in zip(hidden, names, strict=False)]
    if len(hidden) > 1 and len(set(middle)) == 1:
        layers = [say("{} hidden layers of {} each", depth, middle[0])]
    elif len(hidden) > 3:
        layers = [
            say("{} hidden layers of up to {}", depth, in_words(max(hidden, key=lambda n: n.value), "unit"))
        ]
    else:
        layers = [
            say("a hidden layer of {}" if n == 0 else "then one of {}", text) for n, text in enumerate(middle)
        ]
    return listed([in_words(inputs, "input"), *layers, in_words(outputs, f"{names[-1]} output")])


def reading(s: Subject) -> Prose:
    """Which weight is which, by one example."""
    link = s.links[0]
    i, j = min(2, link.units), 1 if link.units > 1 else min(2, link.sources)
    into, source = s.symbol(link.out.entry(i)), s.symbol(link.source.entry(j))
    text = say("The weight {} carries {} into {}", s.symbol(link.weights.entry(i, j)), source, into)
    return (
        say("{}, and {} is that unit's bias.", text, s.symbol(link.bias.entry(i)))
        if link.bias
        else say("{}.", text)
    )


def orientation(s: Subject) -> Prose:
    vectors = {"column": "Vectors are columns", "row": "Vectors are rows", "batch": "Each example is a row"}[
        s.convention.vectors
    ]
    return say(
        "{}, and a weight matrix has one row for each {} unit.",
        vectors,
        "sending" if s.convention.sender_first else "receiving",
    )
