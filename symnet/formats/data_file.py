"""Data files: CSV as spreadsheets save it. What could be read two ways is refused, with the cause."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from symnet.formats.files import read_text
from symnet.model.errors import SymnetError, brief, choose, count, place
from symnet.model.network import Network
from symnet.model.numbers import Numbers, exact

_NUMBER = re.compile(r"[-+−]?\.?\d[\d.,/ ]*([eE][-+−]?\d+)?")
_MISSING = re.compile(r"|[-–?]|#.*|n/?a|nan|null|none|[-+]?inf(inity)?", re.IGNORECASE)
_ROW_NUMBERS = {"", "id", "index", "#", "no", "no.", "nr", "row", "unnamed: 0"}
_TRUTH = {"true": "1", "false": "0"}

Row = tuple[int, list[str]]  # line number and cells


@dataclass(frozen=True)
class Data:
    """Inputs and targets, one row per example. `notes` say how the file was understood."""

    x: Numbers
    y: Numbers | None
    notes: tuple[str, ...]


def read_data(path: Path, net: Network, targets: bool, columns: Sequence[str] | None = None) -> Data:
    """Inputs first, then targets, unless the header has the network's names or `columns` picks."""
    with place(str(path)):
        separator, rows = _rows(read_text(path))
        header, rows = _body(rows)
        width, n = len(rows[0][1]), net.sizes[0]
        if (
            separator == ","
            and n == 1
            and not header
            and not targets
            and all(re.fullmatch(r"-?\d+,\d+", ",".join(r)) for _, r in rows)
        ):
            raise SymnetError(
                f"line {rows[0][0]}, '{','.join(rows[0][1])}', is one number with a decimal comma, "
                "or two numbers. "
                "Use a decimal point, or name both columns in a header."
            )
        inputs, rest = _columns(header, width, net, columns)
        if len(inputs) != n or len(rest) not in {1, net.sizes[-1], *[0] * (not targets)}:
            wanted = count(n, "input") + (", then the target," if targets else "")
            raise SymnetError(
                f"there are {count(len(inputs) + len(rest), 'column')}, "
                f"but the network needs {wanted} in each row. "
                "Fix the file, or pick columns by name with --columns."
            )

        def name(c: int) -> str:
            return f"'{header[c]}'" if header else str(c + 1)

        notes = [
            f"{path}: inputs from {_span(inputs, name)}; "
            + ("target from " if targets else "not used: ")
            + f"{_span(rest, name)}."
        ] * bool(rest)
        y = None
        if targets and len(rest) == 1 and not any(_is_number(cells[rest[0]]) for _, cells in rows):
            y, classes = _classes(rows, rest[0], net)
            notes.append(f"{path}: classes {', '.join(f'{k} = {c}' for k, c in enumerate(classes))}.")
        used = [*inputs, *rest * (targets and y is None)]
        table = _pointed([(line, [cells[c] for c in used]) for line, cells in rows], separator)
        if targets and y is None:
            y = _numbers([(line, cells[n:]) for line, cells in table], rest)
        return Data(_numbers([(line, cells[:n]) for line, cells in table], inputs), y, tuple(notes))


def _span(columns: list[int], name: Callable[[int], str]) -> str:
    names = [name(c) for c in columns]
    return ("column " if len(names) == 1 else "columns ") + ", ".join(
        names if len(names) < 7 else [names[0], "…", names[-1]]
    )


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell)) or cell.lower() in _TRUTH


def _rows(text: str) -> tuple[str, list[Row]]:
    """The separator is the first that splits the last line with digits.

    A comma comes late: it may be decimal.
    """
    last = next(
        (line for line in reversed(text.splitlines()) if re.search(r"\d", line) and line[0] != "#"), ""
    )
    bare = re.sub(r'"[^"]*"', "0", last).strip(" ")
    separator = next((s for s in "\t;|, " if s in bare), ",")
    # A line that starts with "# " is a comment, unless it names the columns, as np.savetxt does.
    width = len(re.split(" +" if separator == " " else re.escape(separator), bare))
    text = re.sub(
        r"(?m)^# +(.*)", lambda m: m[1] * (separator != " " and m[1].count(separator) + 1 == width > 1), text
    )
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise SymnetError(f"line {reader.line_num} is not CSV ({error}). Save the sheet as CSV.") from None
    rows = [(line, cells) for line, cells in rows if any(cells)]
    filled = sorted({c for _, cells in rows for c, cell in enumerate(cells) if cell})
    return separator, [(line, [cells[c] if c < len(cells) else "" for c in filled]) for line, cells in rows]


def _body(rows: list[Row]) -> tuple[list[str] | None, list[Row]]:
    """The header, if any, and the data. Titles above them are passed over."""

    def is_data(cells: list[str]) -> bool:
        return any(map(_is_number, cells)) or all(map(_MISSING.fullmatch, cells))

    start = next((n for n, (_, cells) in enumerate(rows) if is_data(cells)), None)
    if start is None:
        raise SymnetError("there are no rows of numbers. Give one example a line, as CSV.")
    used = [c for c in range(len(rows[0][1])) if any(cells[c] for _, cells in rows[start:])]
    headers = [(line, cells) for line, cells in rows[:start] if all(cells[c] for c in used[1:] or used)]
    if len(headers) > 1 and len(used) > 1 and rows[start - 2] in headers and rows[start - 1] in headers:
        raise SymnetError(f"lines {headers[-2][0]} and {headers[-1][0]} both look like the header. Keep one.")
    header = headers[-1][1] if headers else None
    if header and len(used) > 1:
        used = [c for c in range(len(header)) if c in used or header[c]]
    return header and [header[c] for c in used], [
        (line, [cells[c] for c in used]) for line, cells in rows[start:]
    ]


def _columns(
    header: list[str] | None, width: int, net: Network, picked: Sequence[str] | None
) -> tuple[list[int], list[int]]:
    n, order = net.sizes[0], list(range(width))
    if picked is not None:
        names = header or [str(c + 1) for c in order]
        order = [names.index(choose(name.strip(), names, "column")) for name in picked]
    elif header:
        plain = [" ".join(cell.casefold().split()) for cell in header]
        order = order[width > 1 and plain[0] in _ROW_NUMBERS :]
        for wanted in (net.input_names or (), [f"x{i + 1}" for i in range(n)]):
            keys = [" ".join(name.casefold().split()) for name in wanted]
            if keys and all(plain.count(key) == 1 for key in keys):
                named = [plain.index(key) for key in keys]
                order = named + [c for c in order if c not in named]
                break
    return order[:n], order[n:]


def _classes(rows: list[Row], column: int, net: Network) -> tuple[Numbers, list[str]]:
    """Class names become numbers: in the order of the network's output names, or else of the alphabet."""
    labels = [cells[column].casefold() for _, cells in rows]
    classes = [name.casefold() for name in net.output_names or ()] if net.sizes[-1] > 1 else []
    classes = classes or sorted(set(labels))[: max(2, net.sizes[-1])]
    for (line, cells), label in zip(rows, labels, strict=True):
        if label not in classes or _MISSING.fullmatch(label):
            raise SymnetError(
                f"line {line} has the class {brief(cells[column])}, "
                f"but the network tells {max(2, net.sizes[-1])} classes apart, "
                f"and the file has {', '.join(map(repr, sorted(set(labels))[:12]))}. Check the spelling."
            )
    return Numbers(np.array([[classes.index(label)] for label in labels], dtype=float)), classes


def _pointed(rows: list[Row], separator: str) -> list[Row]:
    """With decimal commas turned into points, if that is surely what they are."""
    marked = {
        mark: [(line, cell) for line, cells in rows for cell in cells if mark in cell]
        for mark in "," + "." * (separator == ";")
    }
    for mark, found in marked.items():
        if found and all(re.fullmatch(rf"[-−]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+", cell) for _, cell in found):
            raise SymnetError(
                f"line {found[0][0]} has '{found[0][1]}', in which '{mark}' may mark decimals or thousands. "
                "Save it with commas between columns, decimal points and no thousands separators."
            )
    if not marked[","]:
        return rows
    if any("." in cell for _, cells in rows for cell in cells):
        line, cell = marked[","][0]
        raise SymnetError(
            f"line {line} has '{cell}', and the file also has decimal points. Use points throughout, "
            "and no thousands separators."
        )
    return [(line, [cell.replace(",", ".") for cell in cells]) for line, cells in rows]


def _numbers(rows: list[Row], columns: list[int]) -> Numbers:
    try:
        floats = np.array([cells for _, cells in rows], dtype=float)
        if np.isfinite(floats).all():
            return Numbers(floats)
    except ValueError:
        pass
    values = []
    for line, cells in rows:
        for column, cell in zip(columns, cells, strict=True):
            with place(f"line {line}, column {column + 1}"):
                if not cell:
                    raise SymnetError("the cell is empty. Fill it in, or remove the row.")
                values.append(exact(_TRUTH.get(cell.lower(), cell)))
    return Numbers.of(np.array(values, dtype=object).reshape(len(rows), -1), "the data")
