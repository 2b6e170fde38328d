"""Opening a PowerPoint file without its slides, and saving one as the same bytes each time."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from symnet.formats.files import MAX_FILE_BYTES
from symnet.model.errors import SymnetError, TooLarge

_TYPES = "[Content_Types].xml"
_PRESENTATION, _TEMPLATE = b"presentationml.presentation.main+xml", b"presentationml.template.main+xml"
_OF_THE_OLD_SLIDES = ("/slide", "/thumbnail", "-properties", "/viewProps", "/printerSettings")
_SAVE_AGAIN = "Save it from PowerPoint as a .pptx or .potx file, without macros or a password."


def require_library() -> None:
    try:
        import pptx  # noqa: F401
    except ImportError as error:
        raise SymnetError(
            f"slides.pptx needs python-pptx, which does not load ({error}). Install symnet's extra 'office': "
            'pip install ".[office]" in your clone of symnet, or pip install python-pptx.'
        ) from None


def _zipped(members: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            entry = zipfile.ZipInfo(name)  # which has a fixed date
            entry.create_system = 0
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _members(file: Path | io.BytesIO) -> dict[str, bytes]:
    with zipfile.ZipFile(file) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_FILE_BYTES:
            raise TooLarge(
                f"unpacked, the file is larger than the limit of {MAX_FILE_BYTES >> 20} MB. "
                "Give a copy without its slides."
            )
        return {name: archive.read(name) for name in archive.namelist()}


def opened(path: Path) -> Any:
    """python-pptx refuses a template, which differs from a presentation in one word."""
    import pptx

    try:
        members = _members(path)
        members[_TYPES] = members[_TYPES].replace(_TEMPLATE, _PRESENTATION)
        if _PRESENTATION in members[_TYPES]:
            return pptx.Presentation(io.BytesIO(_zipped(members)))
    except TooLarge:
        raise
    except OSError as error:
        raise SymnetError(f"cannot read the file ({error.strerror}). Check the path.") from None
    except Exception:  # zipfile, lxml and python-pptx each have their own ways to say that a file is damaged
        raise unreadable() from None
    raise unreadable()


def unreadable() -> SymnetError:
    return SymnetError(f"this is not a PowerPoint file that symnet can read. {_SAVE_AGAIN}")


def remove(element: Any, path: str) -> None:
    for found in element.xpath(path):
        found.getparent().remove(found)


def drop_slides(presentation: Any) -> None:
    """With all that names or shows them: sections, custom shows, links, the preview and the properties."""
    remove(presentation.element, "p:sldIdLst/* | p:custShowLst | p:extLst/*[*[local-name()='sectionLst']]")
    package = presentation.part.package
    for owner in [package, *package.iter_parts()]:
        for key, link in list(owner._rels.items()):
            if link.reltype.endswith(_OF_THE_OLD_SLIDES):
                owner._rels.pop(key)
                if hasattr(owner, "_element"):
                    remove(owner._element, f"//*[@r:id='{key}']")
    remove(presentation.core_properties._element, "*")


def saved(presentation: Any) -> bytes:
    presentation.save(buffer := io.BytesIO())
    return _zipped(_members(buffer))
