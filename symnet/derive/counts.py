"""How many linear regions a ReLU network can have (Prince, Understanding Deep Learning, chapters 3 and 4)."""

from math import prod

from symnet.model.network import Network


def _cut_by(planes: int, dimensions: int) -> int:
    """Σⱼ C(planes, j) for j up to `dimensions`: the most regions that the planes cut the space into."""
    if dimensions >= planes:
        return int(2**planes)
    total = term = 1
    for j in range(dimensions):
        term = term * (planes - j) // (j + 1)
        total += term
    return total


def regions(net: Network) -> tuple[int, str] | None:
    """A count, and whether the network has "at most" that many regions or "can reach" it.

    With one input, each layer at best cuts every piece into units + 1. With more, the deep count comes from
    folding each axis into D/Dᵢ + 1 strokes. That takes three units an axis: two cannot make a zigzag.
    """
    inputs, *hidden, _ = net.sizes
    if not hidden or any(a.name not in ("relu", "leaky_relu") for a in net.activations[:-1]):
        return None
    if net.activations[-1].name in ("relu", "leaky_relu"):
        return None
    if inputs == 1:
        return prod(width + 1 for width in hidden), "at most"
    if len(hidden) == 1:
        return _cut_by(hidden[0], inputs), "at most"
    if any(width % inputs or width < 3 * inputs for width in hidden[:-1]):
        return None
    return prod((width // inputs + 1) ** inputs for width in hidden[:-1]) * _cut_by(
        hidden[-1], inputs
    ), "can reach"
