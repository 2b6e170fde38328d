"""The lessons on a network that is no chain of dense layers: the whole, and each pass layer by layer."""

from dataclasses import replace
from itertools import count

from symnet.documents.blocks import Part, Slide
from symnet.documents.lecture import Lecture
from symnet.documents.lessons import FIRST_ON_OTHER_LAYERS, LESSONS, Lesson
from symnet.documents.lessons.data import on_data
from symnet.documents.lessons.tour.architecture import architecture
from symnet.documents.lessons.tour.backward import backward_pass
from symnet.documents.lessons.tour.forward import forward_pass, is_small
from symnet.documents.lessons.tour.repeats import Spare
from symnet.documents.subject import Subject
from symnet.model.kinds import Flatten
from symnet.model.network import Network, layers_of, sequential
from symnet.numeric.verification import why_no_gradients

_NEEDED = {"attention": 4, "graphs": 3, "residual": 1}  # of a lesson's slides; else two


def _with_spare_end(lesson: Lesson) -> Lesson:
    """A network of many kinds has no time for all of each lesson. Its last slides go first."""

    def parts(lec: Lecture, s: Subject) -> list[Part]:
        beyond = count(1 - _NEEDED.get(lesson.key, 2))

        def marked(slide: Slide) -> Slide:
            n = next(beyond)
            return replace(slide, spare=Spare.NEW_IDEA + n) if n > 0 else slide

        return [replace(part, slides=list(map(marked, part.slides))) for part in lesson.parts(lec, s)]

    return replace(lesson, parts=parts)


def _on_data(lec: Lecture, s: Subject) -> list[Part]:
    """Targets are flat rows, so outputs along several axes are lined up like them."""
    if len(s.net.shapes[-1]) > 1:
        layers = [*(layer.described() for layer in layers_of(s.net)), Flatten()]
        s = Subject(sequential(s.net.shapes[0], layers), s.notation, s.digits)
    return on_data(lec, s)


def lessons_on(net: Network, has_data: bool) -> list[Lesson]:
    lessons = [
        Lesson("architecture", architecture, "", lambda _: True),
        Lesson("data", _on_data, "", lambda _: has_data),
        *(_with_spare_end(lesson) for n, lesson in LESSONS.items() if n >= FIRST_ON_OTHER_LAYERS),
        Lesson("forward", forward_pass, "", is_small),
        Lesson("backward", backward_pass, "", lambda net: why_no_gradients(net) is None),
    ]
    return [lesson for lesson in lessons if lesson.applies(net)]
