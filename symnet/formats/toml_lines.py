"""On which line of a TOML file a key stands, which tomllib does not say."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

Key = tuple[str, ...]  # its tables, and its own name
_UP_TO_THE_VALUE = re.compile(r"[^=\n]*=")


@dataclass(frozen=True)
class Statement:
    """A key with its value, or the head of a table, as it is written."""

    line: int
    source: str
    keys: tuple[Key, ...] = ()  # several, if the value is a table in braces
    is_head: bool = False

    def line_of(self, snippet: str, skipped: int = 0) -> int:
        """That of a snippet of the value, after so many like it. If it is not there, that of the key."""
        opening = _UP_TO_THE_VALUE.match(self.source)
        places = list(re.compile(re.escape(snippet)).finditer(self.source, opening.end() if opening else 0))
        return self.line + (self.source.count("\n", 0, places[skipped].start()) if places[skipped:] else 0)


def leaves(table: Mapping[str, Any], above: Key = ()) -> Iterator[tuple[Key, Any]]:
    for name, value in table.items():
        if isinstance(value, dict) and value:
            yield from leaves(value, (*above, name))
        else:
            yield (*above, name), value


@lru_cache(maxsize=4)
def statements(source: str) -> list[Statement]:
    r"""Lines are gathered until they parse. If some never do, they come last, without a key.

    >>> [(own.line, own.keys) for own in statements("[a]\nb = '''\nc = 1'''\n\nc = 2")]
    [(1, (('a',),)), (2, (('a', 'b'),)), (5, (('a', 'c'),))]
    """
    found, gathered, first = [], "", 1
    table: Key = ()
    for number, line in enumerate(source.split("\n"), 1):
        gathered += line + "\n"
        is_head = gathered.lstrip().startswith("[")
        try:
            keys = tuple(key for key, _ in leaves(tomllib.loads(gathered), () if is_head else table))
        except (ValueError, RecursionError) as error:
            if "end of document" in str(error):
                continue
            break
        if is_head:
            table = keys[0]
        if keys:
            found.append(Statement(first, gathered, keys, is_head))
        gathered, first = "", number + 1
    return [*found, Statement(first, gathered)] if gathered else found
