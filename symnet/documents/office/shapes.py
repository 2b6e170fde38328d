"""The XML of the shapes on a slide."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from symnet.documents.office.placing import Box
from symnet.documents.office.text import EMU
from symnet.typeset.omml import xml_text

_SCHEMAS = "http://schemas.openxmlformats.org"
P14 = "http://schemas.microsoft.com/office/powerpoint/2010/main"
NAMESPACES = (
    f'xmlns:a="{_SCHEMAS}/drawingml/2006/main" xmlns:p="{_SCHEMAS}/presentationml/2006/main" '
    f'xmlns:r="{_SCHEMAS}/officeDocument/2006/relationships"'
)
_RECTANGLE = '<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>'
_UNSTYLED_TABLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"


def filled(color: str, opacity: int = 100) -> str:
    """`color` is six hexadecimal digits, or a name in the design's theme, such as tx1."""
    kind = "srgbClr" if re.fullmatch("[0-9A-Fa-f]{6}", color) else "schemeClr"
    alpha = f'<a:alpha val="{1000 * opacity}"/>' if opacity < 100 else ""
    return f'<a:solidFill><a:{kind} val="{xml_text(color)}">{alpha}</a:{kind}></a:solidFill>'


def tinted(color: str) -> str:
    return f'<a:prstGeom prst="roundRect"><a:avLst/></a:prstGeom>{filled(color, 7)}'


@dataclass(frozen=True)
class Identity:
    number: int
    name: str
    description: str = ""  # the alt text

    def __str__(self) -> str:
        alt = f' descr="{xml_text(self.description)}"' if self.description else ""
        return f'<p:cNvPr id="{self.number}" name="{xml_text(self.name)}"{alt}/>'


def _frame(box: Box, prefix: str = "a") -> str:
    x, y, width, height = (round(EMU * length) for length in (box.x, box.y, box.width, box.height))
    return f'<{prefix}:xfrm><a:off x="{x}" y="{y}"/><a:ext cx="{width}" cy="{height}"/></{prefix}:xfrm>'


def _shape(identity: Identity, placeholder: str, look: str, text: str) -> str:
    kind = '<p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr>' if placeholder else '<p:cNvSpPr txBox="1"/>'
    return (
        f"<p:sp><p:nvSpPr>{identity}{kind}<p:nvPr>{placeholder}</p:nvPr></p:nvSpPr>"
        f"<p:spPr>{look}</p:spPr><p:txBody>{text}</p:txBody></p:sp>"
    )


def inherited(identity: Identity, placeholder: str, lines: Sequence[str], box: Box | None = None) -> str:
    """A placeholder that looks as its layout says. Each line is the runs of a paragraph."""
    paragraphs = "".join(f"<a:p>{runs}</a:p>" for runs in lines)
    return _shape(identity, placeholder, _frame(box) if box else "", f"<a:bodyPr/><a:lstStyle/>{paragraphs}")


def text_box(identity: Identity, box: Box, paragraphs: str, placeholder: str = "", look: str = "") -> str:
    settings = 'wrap="square" lIns="0" tIns="0" rIns="0" bIns="0" numCol="1" anchor="ctr"'
    text = f"<a:bodyPr {settings}><a:noAutofit/></a:bodyPr><a:lstStyle/>{paragraphs}"
    return _shape(identity, placeholder, _frame(box) + (look or _RECTANGLE), text)


def picture(identity: Identity, box: Box, relationship: str) -> str:
    return (
        f'<p:pic><p:nvPicPr>{identity}<p:cNvPicPr><a:picLocks noChangeAspect="1"/></p:cNvPicPr><p:nvPr/>'
        f'</p:nvPicPr><p:blipFill><a:blip r:embed="{relationship}"/><a:stretch><a:fillRect/></a:stretch>'
        f"</p:blipFill><p:spPr>{_frame(box)}{_RECTANGLE}</p:spPr></p:pic>"
    )


def cell(paragraph: str, margin: float, rules: tuple[float, float], color: str) -> str:
    """`rules` are the widths of the lines above and below it."""
    lines = "".join(
        f'<a:{side} w="{round(EMU * width)}">{filled(color) if width else "<a:noFill/>"}</a:{side}>'
        for side, width in zip(("lnL", "lnR", "lnT", "lnB"), (0, 0, *rules), strict=True)
    )
    margins = f'marL="{round(EMU * margin)}" marR="{round(EMU * margin)}" marT="0" marB="0"'
    return (
        f"<a:tc><a:txBody><a:bodyPr/><a:lstStyle/>{paragraph}</a:txBody>"
        f'<a:tcPr {margins} anchor="ctr">{lines}<a:noFill/></a:tcPr></a:tc>'
    )


def table(
    identity: Identity, box: Box, widths: Sequence[float], rows: Sequence[tuple[float, str]], headed: bool
) -> str:
    """Each row is its height and its cells."""
    grid = "".join(f'<a:gridCol w="{round(EMU * width)}"/>' for width in widths)
    body = "".join(f'<a:tr h="{round(EMU * height)}">{cells}</a:tr>' for height, cells in rows)
    style = f'<a:tblPr firstRow="{headed:d}"><a:tableStyleId>{_UNSTYLED_TABLE}</a:tableStyleId></a:tblPr>'
    return (
        f"<p:graphicFrame><p:nvGraphicFramePr>{identity}<p:cNvGraphicFramePr>"
        '<a:graphicFrameLocks noGrp="1"/></p:cNvGraphicFramePr><p:nvPr/></p:nvGraphicFramePr>'
        f'{_frame(box, "p")}<a:graphic><a:graphicData uri="{_SCHEMAS}/drawingml/2006/table">'
        f"<a:tbl>{style}<a:tblGrid>{grid}</a:tblGrid>{body}</a:tbl></a:graphicData></a:graphic></p:graphicFrame>"
    )


def has_equations(shape: str) -> bool:
    return "<a14:m>" in shape


def for_powerpoint_or_else(shape: str, fallback: str) -> str:
    """A shape with equations, and what other programs show in its place.

    LibreOffice takes a choice that requires a14 alone, and then drops every equation that stands among words.
    So p14 is required too, which every PowerPoint that has a14 knows.
    """
    known = f'xmlns:a14="http://schemas.microsoft.com/office/drawing/2010/main" xmlns:p14="{P14}"'
    return (
        f'<mc:AlternateContent xmlns:mc="{_SCHEMAS}/markup-compatibility/2006">'
        f'<mc:Choice {known} Requires="a14 p14">{shape}</mc:Choice>'
        f"<mc:Fallback>{fallback}</mc:Fallback></mc:AlternateContent>"
    )
