"""What a PowerPoint deck starts from: the lecturer's file or a plain one, and the layouts chosen in it."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from symnet.documents.office import package
from symnet.documents.office.placing import Box
from symnet.documents.office.shapes import NAMESPACES, filled
from symnet.documents.office.text import EMU, Type
from symnet.model.errors import SymnetError, place

_ROLES = {"ctrTitle": "title", "subTitle": "body", "obj": "body", "ftr": "footer", "sldNum": "number"}
_MARGINAL = ("dt", "footer", "number")
_LEAST_SHARE = 0.45  # of the slide's width and height, for its content
_HEIGHT, _MARGIN = 540.0, 42.0  # of the plain design
_INSETS = {"lIns": 7.2, "tIns": 3.6, "rIns": 7.2, "bIns": 3.6}  # unless a placeholder has its own


@dataclass(frozen=True)
class Placeholder:
    tag: str  # by which a shape on a slide refers to it
    frame: Box
    box: Box  # of its text
    size: float  # of its type
    color: str
    face: str
    capitals: bool
    text: str


@dataclass(frozen=True)
class SlideLayout:
    source: Any  # python-pptx's
    placeholders: dict[str, Placeholder]  # "title", "body", "footer" and "number"


@dataclass(frozen=True)
class Design:
    presentation: Any  # python-pptx's, without slides
    cover: SlideLayout
    content: SlideLayout
    text_color: str  # "#rrggbb"
    dropped: int  # slides
    is_plain: bool = False

    @property
    def page(self) -> Box:
        return Box(0, 0, self.presentation.slide_width / EMU, self.presentation.slide_height / EMU)

    def type(self, size: float, opacity: int = 100) -> Type:
        """That of the content placeholder, also for text outside it."""
        body = self.content.placeholders["body"]
        return Type(size, filled(body.color, opacity), body.face.removeprefix("+mn-lt"))


def _role(shape: Any) -> str:
    kind = shape.element.ph.get("type", "obj")
    return _ROLES.get(kind, kind)


def _placeholder(shape: Any, master: Any) -> Placeholder:
    """What it does not say itself, the master's placeholder says, or else the master's style."""
    line = [shape, *(own for own in master.placeholders if _role(own) == _role(shape))]
    style = "titleStyle" if _role(shape) == "title" else "bodyStyle"

    def said(path: str, usual: Any) -> Any:
        return next((value for own in line for value in own.element.xpath(path)), usual)

    def of_type(path: str, usual: Any) -> Any:
        setting = f"a:lvl1pPr/a:defRPr/{path}"
        styled = master.element.xpath(f"p:txStyles/p:{style}/{setting}")
        return said(f"p:txBody/a:lstStyle/{setting}", styled[0] if styled else usual)

    x, y, width, height = (int(said(f"p:spPr/a:xfrm/*/@{key}", 0)) / EMU for key in ("x", "y", "cx", "cy"))
    left, top, right, bottom = (
        int(said(f"p:txBody/a:bodyPr/@{key}", EMU * usual)) / EMU for key, usual in _INSETS.items()
    )
    kind = shape.element.ph.get("type")
    named = f' type="{shape.placeholder_format.type.xml_value}"' if kind else ""
    return Placeholder(
        f'<p:ph{named} idx="{shape.placeholder_format.idx}"/>',
        Box(x, y, width, height),
        Box(x + left, y + top, width - left - right, height - top - bottom),
        int(of_type("@sz", 1800)) / 100,
        of_type("a:solidFill/*[self::a:schemeClr or self::a:srgbClr]/@val", "tx1"),
        of_type("a:latin/@typeface", "+mn-lt"),
        of_type("@cap", "none") == "all",
        "".join(shape.element.xpath(".//a:t/text()")),
    )


def _layout(source: Any) -> SlideLayout:
    """Of several placeholders in one role, the largest counts."""
    found = [(_role(shape), _placeholder(shape, source.slide_master)) for shape in source.placeholders]
    return SlideLayout(source, dict(sorted(found, key=lambda pair: pair[1].box.width * pair[1].box.height)))


def _is_roomy(layout: SlideLayout, presentation: Any) -> bool:
    if not {"title", "body"} <= layout.placeholders.keys() or _is_cover(layout):
        return False
    box = layout.placeholders["body"].box
    shares = EMU * box.width / presentation.slide_width, EMU * box.height / presentation.slide_height
    is_upright = not layout.source.element.xpath(".//a:bodyPr[@vert and @vert!='horz']")
    return min(shares) >= _LEAST_SHARE and is_upright


def _is_cover(layout: SlideLayout) -> bool:
    return bool(
        layout.source.element.xpath(".//p:ph[@type='ctrTitle'] | self::*[@type='title']//p:ph[@type='title']")
    )


def _rank(layout: SlideLayout, presentation: Any) -> tuple[bool, int, int, float]:
    """PowerPoint's own "Title and Content" comes first, by whatever name.

    Of several masters, that is best which the lecturer's slides use most, the first slide apart.
    """
    masters = [slide.slide_layout.slide_master for slide in presentation.slides][1:]
    uses, box = masters.count(layout.source.slide_master), layout.placeholders["body"].box
    fields = sum(_role(shape) not in _MARGINAL for shape in layout.source.placeholders)
    return layout.source.element.get("type") != "obj", fields, -uses, -box.width * box.height


def _theme(master: Any) -> Any:
    return next(link.target_part for link in master.part.rels.values() if link.reltype.endswith("/theme"))


def _text_color(layout: SlideLayout) -> str:
    master, color = layout.source.slide_master, layout.placeholders["body"].color
    maps = [
        *master.element.xpath("p:clrMap"),
        *layout.source.element.xpath("p:clrMapOvr/a:overrideClrMapping"),
    ]
    theme = _theme(master).blob.decode(errors="replace")
    known = dict(re.findall(r'<a:(\w+)>\s*<[^>]*"([0-9A-Fa-f]{6})"', theme))
    digits = known.get(maps[-1].get(color, color), color)
    return f"#{digits}" if re.fullmatch("[0-9A-Fa-f]{6}", digits) else "#000000"


def _design(presentation: Any) -> Design:
    layouts = [_layout(own) for master in presentation.slide_masters for own in master.slide_layouts]
    roomy = [layout for layout in layouts if _is_roomy(layout, presentation)]
    if not roomy:
        raise SymnetError(
            f"no layout has a title and a content placeholder of at least {_LEAST_SHARE:.0%} of the slide's "
            "width and height. Add one such as “Title and Content” under View > Slide Master."
        )
    content, dropped = min(roomy, key=lambda own: _rank(own, presentation)), len(presentation.slides)
    package.drop_slides(presentation)
    cover = next(filter(_is_cover, layouts), content)
    return Design(presentation, cover, content, _text_color(content), dropped)


def own_design(path: Path) -> Design:
    with place(str(path)):
        presentation = package.opened(path)
        try:
            return _design(presentation)
        except SymnetError:
            raise
        except Exception:  # python-pptx reads a part only when it is used, and then fails in any way
            raise package.unreadable() from None


def _restyle(shape: Any, box: Box) -> None:
    shape.left, shape.top, shape.width, shape.height = (round(EMU * n) for n in vars(box).values())
    for settings in shape.element.xpath("p:txBody/a:bodyPr"):
        settings.attrib.update(dict.fromkeys(_INSETS, "0"))


def plain_design(ratio: float) -> Design:
    """python-pptx's blank deck, in the proportions of the PDF's slides."""
    import pptx

    presentation: Any = pptx.Presentation()
    width = _HEIGHT * ratio
    presentation.slide_width, presentation.slide_height = pptx.util.Pt(width), pptx.util.Pt(_HEIGHT)
    presentation.element.sldSz.attrib.pop("type")
    for layout in list(presentation.slide_layouts):
        if layout.element.get("type") not in ("title", "obj", "titleOnly", "blank"):
            presentation.slide_layouts.remove(layout)
    master, room = presentation.slide_master, width - 2 * _MARGIN
    boxes = {
        "title": Box(_MARGIN, 14, room, 54),
        "body": Box(_MARGIN, 72, room, 426),
        "footer": Box(_MARGIN, 506, 0.6 * room, 22),
        "dt": Box(_MARGIN + 0.6 * room, 506, 0.3 * room, 22),
        "number": Box(_MARGIN + 0.9 * room, 506, 0.1 * room, 22),
    }
    for shape in master.placeholders:
        _restyle(shape, boxes[_role(shape)])
    title, subtitle, *_ = presentation.slide_layouts[0].placeholders
    _restyle(title, Box(_MARGIN, 150, room, 110))
    _restyle(subtitle, Box(_MARGIN, 280, room, 110))
    styles = {
        "p:txStyles/p:titleStyle/a:lvl1pPr": {"algn": "l"},
        "p:txStyles/p:titleStyle/a:lvl1pPr/a:defRPr": {"sz": "2800", "b": "1"},
        "p:txStyles/p:bodyStyle/*/a:defRPr": {"sz": "2100"},
        ".//p:sp[.//p:ph/@type='ftr']//a:lvl1pPr": {"algn": "l"},
    }
    for path, settings in styles.items():
        for element in master.element.xpath(path):
            element.attrib.update(settings)
    accent = filled("1F6A9C")
    heading = f'<a:lvl1pPr {NAMESPACES} algn="ctr"><a:defRPr sz="3800">{accent}</a:defRPr></a:lvl1pPr>'
    title.element.xpath("p:txBody/a:lstStyle")[0].append(pptx.oxml.parse_xml(heading))
    return replace(_design(presentation), is_plain=True)
