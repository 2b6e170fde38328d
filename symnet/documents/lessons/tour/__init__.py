"""The lessons on a network that is no chain of dense layers: the whole, and each pass layer by layer."""

from symnet.documents.blocks import Part
from symnet.documents.lecture import Lecture
from symnet.documents.lessons import FIRST_ON_OTHER_LAYERS, LESSONS, Lesson
from symnet.documents.lessons.data import on_data
from symnet.documents.lessons.tour.architecture import architecture
from symnet.documents.lessons.tour.backward import backward_pass
from symnet.documents.lessons.tour.forward import forward_pass, is_small
from symnet.documents.subject import Subject
from symnet.model.kinds import Flatten
from symnet.model.network import Network, layers_of, sequential
from symnet.numeric.verification import why_no_gradients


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
        *(lesson for n, lesson in LESSONS.items() if n >= FIRST_ON_OTHER_LAYERS),
        Lesson("forward", forward_pass, "", is_small),
        Lesson("backward", backward_pass, "", lambda net: why_no_gradients(net) is None),
    ]
    return [lesson for lesson in lessons if lesson.applies(net)]
