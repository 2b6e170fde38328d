"""A question on counting: examples, batches, iterations and epochs."""

from itertools import cycle, islice

import sympy
from sympy import Expr

from symnet.checking.warrant import equal, given
from symnet.documents.blocks import line
from symnet.documents.exercises.draws import Variant
from symnet.documents.exercises.question import Pitfall, Question, count_of, unsuitable_unless
from symnet.documents.explain.formulas import Formulas
from symnet.documents.prose import Inline, say
from symnet.model.nodes import Factors, Ratio, Statement, Terms

_BATCHES = (16, 32, 64, 128)
_COUNTED = "a count of iterations or epochs is that of going through the batches"


def epochs(v: Variant) -> Question:
    """The last batch is always a smaller one."""
    s, size, batch = v.s, 100 * v.one_of(range(5, 51)), v.one_of(_BATCHES)
    short, long = (int(own) for own in 5 * v.rng.choice(range(1, 11), 2, replace=False))
    full, rest = divmod(size, batch)
    unsuitable_unless(rest > 1)
    each, starts = full + 1, range(0, size, batch)
    total = each * long
    begun = sum(start == 0 for start in islice(cycle(starts), total))
    per_epoch = equal(each, len(starts), _COUNTED)
    asks = [
        count_of(
            s,
            say("sheets.epochs.ask_each"),
            per_epoch,
            [Pitfall("last_batch", lambda: full), Pitfall("each_example", lambda: size)],
        ),
        count_of(
            s,
            say("sheets.epochs.ask_iterations", n=given(short)),
            equal(short * each, len([*starts] * short), _COUNTED),
            [
                Pitfall("last_batch", lambda: short * full),
                Pitfall("each_example", lambda: short * size),
                Pitfall("each_epoch", lambda: short),
            ],
        ),
        count_of(
            s,
            say("sheets.epochs.ask_epochs", n=given(total)),
            equal(long, begun, _COUNTED),
            [Pitfall("batch_size", lambda: total / batch), Pitfall("each_epoch", lambda: total)],
        ),
    ]

    def stated(left: Expr, right: Expr) -> Inline:
        return Formulas(s, {}).stated(Statement(left, right), {})

    how = line(
        "sheets.epochs.how",
        split=stated(sympy.Integer(size), Terms(Factors(full, batch), rest)),
        full=equal(full, len(starts[:-1]), _COUNTED),
        rest=equal(rest, size - starts[-1], _COUNTED),
        each=per_epoch,
        short=given(short),
        product=stated(Factors(short, each), sympy.Integer(short * each)),
        total=given(total),
        quotient=stated(Ratio(total, each), sympy.Integer(long)),
    )
    return Question([line("sheets.epochs.task", size=given(size), batch=given(batch))], asks, [how])
