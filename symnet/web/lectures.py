"""The pages that go with a build and with the course."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from symnet.documents.build import course_example, page_name
from symnet.documents.lecture import Lecture
from symnet.documents.lessons import Lesson
from symnet.model.errors import CheckFailed, SymnetError
from symnet.model.network import Network
from symnet.numeric.datasets import points
from symnet.web.html import page_file

_DATA = {"regression": "line"}  # of the lessons whose network does not tell


@dataclass
class PageOfBuild:
    """A network that has no page does not stop a build. `notes` then say why."""

    lec: Lecture
    title: str | None
    notes: list[str] = field(default_factory=list)

    def files(self, net: Network) -> dict[str, bytes]:
        try:
            return {"page.html": page_file(self.lec, net, self.title).text.encode()}
        except CheckFailed:
            raise
        except SymnetError as error:
            self.notes.append(f"page.html was not written: {error}")
            return {}


def pages_of_course(lec: Lecture, lessons: Sequence[Lesson]) -> dict[str, bytes]:
    """Lessons on the same network share one."""
    files = {}
    for name, lesson in {page_name(lesson): lesson for lesson in lessons}.items():
        data = points(_DATA[lesson.key]) if lesson.key in _DATA else None
        net = course_example(lesson.example)
        title = None if net.title else lesson.title
        files[name] = page_file(replace(lec, data=data), net, title).text.encode()
    return files
