"""Every small change to the right programs of `submissions`, and what marking says to it.

A change is wrong if the program, called in its own convention, then raises or gives other numbers.
`python tests/mutants.py [N]` tries N seeded ones of each program, or all.
"""

import ast
import random
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
from submissions import NET, STYLES, answers

import symnet
from symnet.marking.conventions import Allowed
from symnet.marking.findings import Verdict
from symnet.marking.judge import Judge
from symnet.marking.names import Part
from symnet.marking.program import Running, Submission
from symnet.marking.source import NotLoaded
from symnet.marking.task import Task

OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add, ast.Div],
    ast.Div: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.Pow: [ast.Mult],
}
ATTRIBUTES = {"sum": ["mean", "max"], "tanh": ["sin"], "exp": ["exp2"], "ones": ["zeros"]}


def changes(node, local_names, is_result):
    """A whole result in the reverse order is left out: that is another convention, and right."""
    if isinstance(node, ast.BinOp):
        yield from (ast.BinOp(node.left, other(), node.right) for other in OPERATORS.get(type(node.op), []))
        yield from (node.left, node.right, ast.BinOp(node.right, node.op, node.left))
    elif isinstance(node, ast.UnaryOp):
        yield node.operand
    elif isinstance(node, ast.Constant) and type(node.value) in (int, float):
        yield from (ast.Constant(node.value + step) for step in (1, -1, 0.01))
    elif isinstance(node, ast.Attribute) and node.attr == "T":
        yield node.value
    elif isinstance(node, ast.Attribute):
        yield from (ast.Attribute(node.value, other, node.ctx) for other in ATTRIBUTES.get(node.attr, []))
    elif isinstance(node, ast.Call):
        yield from node.args[:1]
        if isinstance(node.func, ast.Attribute) and node.func.attr == "sum":
            yield node.func.value
        for n in range(len(node.keywords)):
            yield ast.Call(node.func, node.args, node.keywords[:n] + node.keywords[n + 1 :])
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id in local_names:
        yield ast.Name(local_names[local_names.index(node.id) - 1], node.ctx)
    elif isinstance(node, ast.List | ast.Tuple) and isinstance(node.ctx, ast.Load) and not is_result:
        yield type(node)(node.elts[::-1], node.ctx)


def written_with(tree, parent, old, new):
    before = dict(vars(parent))
    for field, value in ast.iter_fields(parent):
        if value is old:
            setattr(parent, field, new)
        elif isinstance(value, list):
            setattr(parent, field, [new if own is old else own for own in value])
    source = ast.unparse(tree)
    vars(parent).update(before)
    return source


def mutants(source, chosen=list):
    """The sources that differ in one place inside a function. `chosen` picks among the changes."""
    tree, edits = ast.parse(source), []
    functions = [own for own in ast.walk(tree) if isinstance(own, ast.FunctionDef)]
    for function in (own for own in functions if own.name != "__init__"):  # its weights are replaced
        inside = [node for statement in function.body for node in ast.walk(statement)]
        stored = [own.id for own in inside if isinstance(own, ast.Name) and isinstance(own.ctx, ast.Store)]
        names = list(dict.fromkeys([*(own.arg for own in function.args.args), *stored]))
        for parent in inside:
            for old in ast.iter_child_nodes(parent):
                edits += [(parent, old, new) for new in changes(old, names, isinstance(parent, ast.Return))]
    found = dict.fromkeys(written_with(tree, *edit) for edit in chosen(edits))
    return [own for own in found if own != ast.unparse(tree)]


def is_wrong(mutant, calling, right, *weights):
    try:
        with warnings.catch_warnings(action="ignore"):
            found = answers(mutant, calling, *weights)
    except Exception:
        return True
    return not all(
        a.shape == b.shape and np.allclose(a, b, 1e-6, 1e-9) for a, b in zip(found, right, strict=True)
    )


def findings(task, source, folder):
    """As `mark` finds them, but in this process, which is faster."""
    (file := Path(folder, "answer.py")).write_text(source)
    program = Running(Submission(file, {part: [] for part in Part}), task.parameters, task.net.sizes)
    try:
        judge = Judge(task, program, program.start())
        return [judge.finding(part) for part in Part if part in judge.contents.functions]
    except NotLoaded:
        return []


def task_for(net, loss="half_squared", reduction="sum"):
    return Task(net, symnet.gradients, loss, reduction, Allowed(), 0)


def passes(found):
    return len(found) == 2 and all(own.verdict is Verdict.RIGHT for own in found)


def drawn(edits):
    return random.Random(0).sample(edits, min([len(edits), *map(int, sys.argv[1:])]))


if __name__ == "__main__":
    task, counts = task_for(NET), Counter()
    with tempfile.TemporaryDirectory() as folder:
        for style in STYLES.values():
            right = answers(style.source, style.calling)
            for mutant in mutants(style.source, drawn):
                wrong, passed = is_wrong(mutant, style.calling, right), passes(findings(task, mutant, folder))
                counts["wrong" if wrong else "unchanged", "passed" if passed else "failed"] += 1
                if wrong == passed:
                    before = ast.unparse(ast.parse(style.source)).splitlines()
                    print(
                        "passed:" if passed else "failed:",
                        *(a for a in mutant.splitlines() if a not in before),
                    )
    print(dict(counts))
