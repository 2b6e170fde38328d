r"""A lecturer's macros, such as \mat{W}. LaTeX keeps them, and other formats use what they stand for."""

import re
from collections.abc import Iterable, Mapping

from symnet.model.errors import SymnetError, brief, place
from symnet.typeset import pattern, tree
from symnet.typeset.latex_text import COMMANDS

# What documents need as LaTeX defines it. The single letters are accents.
_NEEDED = """b c d H i j k r u v bar hat tilde mathbf mathrm mathbb boldsymbol bm operatorname text frac
tfrac sqrt sum left right quad begin end label ref eqref input output def let par item node draw path fill
color textcolor underline emph section frame title author date alt uncover visible only pic rule box hbox
relax if else fi the year time day month"""
_BEGINNING = re.compile(r"^[^%\n]*?(?=\\begin\{document\})", re.MULTILINE)
_MOST = 200


def read(table: object) -> dict[str, str]:
    """What each macro stands for, by its name with the backslash."""
    if not isinstance(table, Mapping) or len(table) > _MOST:
        raise SymnetError(rf"{brief(table)} will not do. Give up to {_MOST} such as mat = '\mathbf{{#1}}'.")
    found = {}
    for key, meaning in table.items():
        name = "\\" + key.removeprefix("\\")
        if not re.fullmatch(r"\\[A-Za-z]{1,40}", name):
            raise SymnetError(f"{brief(key)} is no name of a macro. Write it in the letters A to z.")
        if name[1:] in _NEEDED.split() or name in COMMANDS.values():
            raise SymnetError(f"documents need {name} as LaTeX defines it. Give the macro another name.")
        with place(key):
            found[name] = pattern.checked_text(meaning)
    return found


def definitions(macros: Mapping[str, str]) -> tuple[str, ...]:
    """A line of LaTeX for each. This also finds those that stand for no symbol."""
    for name, meaning in macros.items():
        with place(f"macros.{name[1:]}"):
            pattern.parse(f"{name}{{x}}" if "#1" in meaning else name, macros)
    return tuple(pattern.definition(name, meaning) for name, meaning in macros.items())


def definitions_in(nodes: object) -> list[str]:
    used = (getattr(node, "macro", None) for node in tree.walk(nodes))
    return sorted({line for macro in used if macro for line in macro.definitions})


def defined_in(document: str, lines: Iterable[str]) -> str:
    """The definitions come last in the preamble, so they agree with whatever a template defines itself."""
    text = "".join(f"{line}\n" for line in lines)
    return _BEGINNING.sub(lambda found: found[0] + text, document, count=1) if text else document
