"""The pages that go with a build and with the course."""

from collections.abc import Sequence
from dataclasses import replace

from symnet.documents.build import course_example, page_name
from symnet.documents.lecture import Lecture, as_printed
from symnet.documents.lessons import Lesson
from symnet.model.errors import CheckFailed, SymnetError
from symnet.model.network import Network
from symnet.numeric.datasets import points
from symnet.web.contents import require_room
from symnet.web.html import page_file

_DATA = {"regression": "line"}  # of the lessons whose network does not tell


def page_of_build(lec: Lecture, net: Network, title: str | None) -> tuple[dict[str, bytes], list[str]]:
    """Of the network as the slides print it; or why there is none."""
    try:
        require_room(net)
        return {"page.html": page_file(lec, as_printed(net)[0], title).text.encode()}, []
    except CheckFailed:
        raise
    except SymnetError as error:
        return {}, [f"page.html was not written: {error}"]


def pages_of_course(lec: Lecture, lessons: Sequence[Lesson]) -> dict[str, bytes]:
    """Lessons on the same network share one."""
    files = {}
    for name, lesson in {page_name(lesson): lesson for lesson in lessons}.items():
        data = points(_DATA[lesson.key]) if lesson.key in _DATA else None
        net = course_example(lesson.example)
        title = None if net.title else lesson.title
        files[name] = page_file(replace(lec, data=data), net, title).text.encode()
    return files
