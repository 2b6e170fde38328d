"""The lessons on a network that is no chain of dense layers: the whole, and each pass layer by layer."""

from symnet.documents.lessons import Lesson
from symnet.documents.lessons.tour.architecture import architecture
from symnet.documents.lessons.tour.backward import backward_pass
from symnet.documents.lessons.tour.forward import forward_pass, is_small
from symnet.numeric.verification import why_no_gradients

FIRST = Lesson("architecture", architecture, "", lambda _: True)
LAST = (
    Lesson("forward", forward_pass, "", is_small),
    Lesson("backward", backward_pass, "", lambda net: why_no_gradients(net) is None),
)
