"""The size of a math tree, estimated from Computer Modern's metrics and erring on the wide side."""

from symnet.typeset import tree
from symnet.typeset.tree import Node

_LETTERS = {
    char: em
    for chars, em in (("ilt", 0.37), ("jcersz", 0.52), ("wψωΘΦΨΩσ", 0.79), ("mMW", 1.09), ("ϕφ", 0.66))
    for char in chars
}
_SIGNS = {"binary": 1.23, "relation": 1.34, "comma": 0.45}
_MARKS = {"⋯": 1.2, "…": 1.35, "⋱": 1.3, "⋮": 0.3, ",": 0.28, "/": 0.5} | dict.fromkeys("()[]", 0.39)


def width(node: Node | None) -> float:
    """In ems of the surrounding type."""
    if node is None:
        return 0
    if not hasattr(node, "known_width"):
        object.__setattr__(node, "known_width", _width(node))
    return node.known_width


def _width(node: Node) -> float:
    match node:
        case tree.Letter(char, style):
            return _LETTERS.get(char, 0.9 if char.isupper() else 0.6) * (1.14 if "bold" in style else 1)
        case tree.Word(text, bold=True):
            return 1.16 * width(tree.Word(text))
        case tree.Word(text) | tree.Text(text):
            return sum(0.85 if c.isupper() or c in "mw" or not c.isascii() else 0.53 for c in text)
        case tree.Digits(text):
            return sum(0.28 if c == "." else 0.5 for c in text)
        case tree.Sign(char, kind):
            return _SIGNS.get(kind) or _MARKS.get(char, 0.78)
        case tree.Space(wide):
            return 1 if wide else 0.17
        case tree.Row(items):
            return sum(map(width, items))
        case tree.Accent(body) | tree.Colored(body):
            return width(body)
        case tree.Script(base, sub, sup, primes):
            return width(base) + 0.05 + max(0.81 * width(sub), 0.81 * width(sup) + 0.24 * primes)
        case tree.Fence(pair, body):
            return width(body) + 2 * width(tree.Half(pair[0], True, height(body)))
        case tree.Half(_, _, rows) if rows:
            return 1.2
        case tree.Half(char):
            return 0.39 if char in "()" else 0.28
        case tree.Frac(above, below, small):
            return 0.24 + max(width(above), width(below)) * (0.81 if small else 1)
        case tree.Root(body):
            return 0.9 + width(body)
        case tree.Sigma(below, above):
            return 0.34 + max(1.45, 0.7 * width(below), 0.81 * width(above))
        case tree.Matrix(rows):
            return 0.7 + sum(1 + max(map(width, column)) for column in zip(*rows, strict=True))
        case tree.Cases(rows):
            return 3.3 + sum(max(map(width, column)) for column in zip(*rows, strict=True))
    raise TypeError(f"no width for {node!r}")


def height(node: Node | None) -> int:
    """0 for what fits between ordinary brackets; else about the number of matrix rows it takes."""
    match node:
        case tree.Row(items):
            return max(map(height, items), default=0)
        case tree.Fence(_, body) | tree.Colored(body) | tree.Script(body) | tree.Root(body):
            return height(body)
        case tree.Frac(small=False) | tree.Sigma():
            return 2
        case tree.Matrix(rows) | tree.Cases(rows):
            if any(height(cell) for row in rows for cell in row):
                return round(1.35 * len(rows))
            return len(rows) if len(rows) > 1 else 0
        case tree.Half(_, _, rows):
            return rows
    return 0


def display_width(lines: list[tree.Line]) -> float:
    return max(width(line.left) for line in lines) + max(width(line.right) for line in lines)


def _depth(node: Node | None) -> float:
    """From top to bottom, in ems."""
    match node:
        case tree.Row(items):
            return max(map(_depth, items), default=0)
        case tree.Colored(body, ink) if ink.underline:
            return _depth(body) + 0.25
        case tree.Fence(_, body) | tree.Colored(body) | tree.Root(body):
            return _depth(body)
        case tree.Script(base, sub, sup):
            return max(_depth(base), 1.45 if sup and (sub or isinstance(sup, tree.Row)) else 1.25)
        case tree.Frac(above, below, small=False):
            return _depth(above) + _depth(below) - 0.1
        case tree.Sigma(_, above):
            return 3.2 if above else 2.6
        case tree.Matrix(rows):
            return sum(min(1.9, max(map(_depth, row))) + 0.08 for row in rows) + 0.2
        case tree.Cases(rows):
            return sum(max(1.5, min(2.0, *(_depth(cell) for cell in row[:1]))) for row in rows)
        case tree.Half(_, _, rows) if rows:
            return 1.3 * rows + 0.7
        case tree.Sign("⋮" | "⋱"):
            return 1.9
    return 1.2


def display_height(lines: list[tree.Line]) -> float:
    """In ems, with the space between lines."""
    return sum(0.33 + max(_depth(line.left), _depth(line.right)) for line in lines)
