"""Theme files: the colours of diagrams and plots."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from symnet.formats import shipped
from symnet.formats.files import known_keys
from symnet.model.errors import SymnetError, brief, place
from symnet.typeset.highlight import color_of, ink_of, mixed

UNIT_ROLES = ("input", "hidden", "output", "bias")
_COLORS = ("background", "text", "edge", "highlight", "positive", "negative")
_KEYS = ("description", "dashes", "series", *_COLORS, *UNIT_ROLES)


@dataclass(frozen=True)
class Theme:
    description: str
    colors: Mapping[str, str]  # each of _COLORS, and "hidden fill", "hidden line" and so on
    series: tuple[str, ...]
    dashes: bool  # negative weights and further curves are dashed as well

    def __getitem__(self, name: str) -> str:
        return self.colors[name]


def tone_name(tone: int) -> str:
    return f"tone {tone + 1}"


def toned(theme: Theme, tones: Iterable[int]) -> Theme:
    """With a line, a fill and a text colour for each tone. Whatever has none is as plain as the inputs."""
    colors, paper = dict(theme.colors), theme["background"]
    colors |= {f"{role} {part}": theme[f"input {part}"] for role in UNIT_ROLES for part in ("fill", "line")}
    for tone in sorted(tones):
        name, text = tone_name(tone), ink_of(tone, theme, paper).color
        line = text if theme.dashes else color_of(tone, theme)
        fill = mixed(line, paper, 0.92 if theme.dashes else 0.84)
        colors |= {f"{name} line": line, f"{name} fill": fill, f"{name} text": text}
    return replace(theme, colors=colors)


def _color(value: Any) -> str:
    if not isinstance(value, str) or not re.fullmatch(r"#?([0-9a-f]{3}){1,2}", value.strip().lower()):
        raise SymnetError(f'{brief(value)} is not a colour. Write it as "#rrggbb", such as "#0072b2".')
    digits = value.strip().lower().lstrip("#")
    return "#" + (digits if len(digits) == 6 else "".join(2 * d for d in digits))


def load_theme(name: Any) -> Theme:
    """A shipped theme by name, or a theme file by path. What a file leaves out comes from the default."""
    if isinstance(name, Theme):
        return name
    name = {"grayscale": "greyscale"}.get(name.lower(), name) if isinstance(name, str) else name
    colors: dict[str, str] = {}
    rest: dict[str, Any] = {}
    for where, table in shipped.lineage("default", "theme", _KEYS) + shipped.lineage(name, "theme", _KEYS):
        for key, value in table.items():
            with place(where), place(key):
                if key in _COLORS:
                    colors[key] = _color(value)
                elif key in UNIT_ROLES:
                    colors |= {
                        f"{key} {part}": _color(c) for part, c in known_keys(value, ["fill", "line"]).items()
                    }
                elif key == "series":
                    if not isinstance(value, list) or len(value) < 2:
                        raise SymnetError(f"{brief(value)} will not do. List two colours or more.")
                    rest[key] = tuple(map(_color, value))
                elif key == "dashes" and not isinstance(value, bool):
                    raise SymnetError(f"{brief(value)} will not do. Write true or false.")
                else:
                    rest[key] = value
    return Theme(str(rest["description"]), colors, rest["series"], rest["dashes"])
