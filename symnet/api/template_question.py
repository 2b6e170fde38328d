"""`question(…)` in a lecturer's template: drawn numbers and checked answers, to be worded there."""

from collections.abc import Mapping, Sequence
from types import SimpleNamespace
from typing import Any

from symnet.api.own_questions import own_question, require_weights_to_keep, wanted_in
from symnet.api.papers import by_hand, checked_variants
from symnet.api.results import Explained
from symnet.checking.warrant import given
from symnet.documents.blocks import flowed
from symnet.documents.exercises.key import MAX_PARTS, parts
from symnet.documents.exercises.own import OwnPart, OwnQuestion, kind_of_own
from symnet.documents.exercises.paper import Item, Paper, Stage
from symnet.documents.exercises.sheets import introduction, rounding
from symnet.documents.exercises.solutions import marking_scheme, spelled
from symnet.documents.exercises.variants import Posed, Variants
from symnet.documents.explain.by_hand import given_parameters
from symnet.documents.subject import Subject
from symnet.formats.exam_file import checked_marks
from symnet.model.errors import SymnetError, whole


def question_maker(s: Subject, usual_variant: int) -> Any:
    def question(
        *find: str, seed: int = 0, variant: int = usual_variant, keep_weights: bool = False,
        input: Any = None, target: Any = None, rate: Any = None, loss: str | None = None,
        positive: bool | None = None, marks: Any = None,
    ) -> SimpleNamespace:  # fmt: skip
        if not 1 <= len(find) <= MAX_PARTS:
            raise SymnetError(f'name 1 to {MAX_PARTS} things to find, as in question("output", "loss").')
        if keep_weights:
            require_weights_to_keep(s.net)
        stage = Stage(by_hand(s), keeps_weights=bool(keep_weights))
        givens = {"input": input, "target": target, "rate": rate, "loss": loss, "positive": positive}
        item = _item(stage, find, givens, marks)
        variants = Variants(
            Paper("", [item], {}, []), whole(seed, "seed", 0), checked_variants(variant, "variant")
        )
        *_, sheet = variants
        return _as_seen(sheet.questions[0])

    return question


def _item(stage: Stage, find: Sequence[str], givens: Mapping[str, Any], marks: Any) -> Item:
    own = own_question(stage, [], [OwnPart(wanted=wanted_in(name, stage.s)) for name in find], givens)
    return Item("own", kind_of_own(own), stage, marks=checked_marks(marks))


def _as_seen(posed: Posed) -> SimpleNamespace:
    s, question = posed.s, posed.question
    assert isinstance(question, OwnQuestion)
    asked = [
        SimpleNamespace(
            symbol=symbol,
            answer=ask.right.shown[0],
            tolerance=s.cell(given(ask.tolerance)),
            marks=spelled(marks),
        )
        for symbol, (_, ask, marks) in zip(question.symbols, parts(posed), strict=True)
    ]
    displays = {
        "network": introduction(s),
        "parameters": [given_parameters(s)],
        "loss": question.loss,
        "rounding": rounding([posed]),
        "solution": question.solution,
        "scheme": [marking_scheme(posed)],
    }
    printable = {name: Explained(flowed(blocks)) for name, blocks in displays.items()}
    return SimpleNamespace(parts=asked, **question.givens, **printable)
