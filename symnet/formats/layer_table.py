"""Reading one [[layer]] of a network file. Its kind says which keys it has."""

from dataclasses import MISSING, fields
from typing import Any

from symnet.formats.files import known_keys
from symnet.model.errors import SymnetError, choose
from symnet.model.kinds import KINDS, Dense, LayerKind, Shape
from symnet.model.network import ABOUT, MAX_AXES

NEWEST = 2  # written only where format 1 falls short, so that older versions open every other file
DEFAULT_KIND = Dense
_SKIP_KEYS = ("skip", "skip_after")
_SHARED_KEYS = ("activation", "dtype", "weights", "bias")


def require_newest(what: str, version: int) -> None:
    if version < NEWEST:
        raise SymnetError(f"{what} of format {version}. Write format = {NEWEST} at the top of the file.")


def read_layer(given: Any, version: int, dtype: Any, is_last: bool) -> LayerKind:
    """`version` and `dtype` are those of the whole file."""
    kind: type[LayerKind] = DEFAULT_KIND
    if isinstance(given, dict):
        kind = _kind({key.lower(): value for key, value in given.items()}, version)
    newer_keys = ("kind", *_SKIP_KEYS)
    table = known_keys(given, [*kind.setting_names(), *_SHARED_KEYS, *newer_keys])
    for key in newer_keys:
        if key in table:
            require_newest(f"{key} is no key", version)
    shared = {"activation": "relu" if kind is DEFAULT_KIND and not is_last else "linear", "dtype": dtype}
    shared |= {key: table[key] for key in (*_SHARED_KEYS, *_SKIP_KEYS) if key in table}
    return kind(**_settings(kind, table), **shared)


def _kind(table: dict[str, Any], version: int) -> type[LayerKind]:
    """Also refuses the keys that belong somewhere else."""
    kind: type[LayerKind] = DEFAULT_KIND
    if "kind" in table:
        require_newest("kind is no key", version)
        kind = KINDS[choose(table["kind"], KINDS, "kind")]
    for key in table:
        if key in kind.setting_names():
            continue
        if key in ("inputs", *ABOUT):
            raise SymnetError(f"'{key}' belongs to the whole network. Move it above the first [[layer]].")
        if owners := [f'"{name}"' for name, other in KINDS.items() if key in other.setting_names()]:
            require_newest(f"{key} is no key", version)
            raise SymnetError(
                f"a {kind.name} layer has no {key}. Remove it, or write kind = {' or '.join(owners)}."
            )
    return kind


def _settings(kind: type[LayerKind], table: dict[str, Any]) -> dict[str, Any]:
    settings = {}
    if isinstance(table.get("weights"), list):
        settings = kind.settings_from(_weights_shape(kind, table))
    for own in fields(kind):
        if own.name not in kind.setting_names():
            continue
        if own.name in table:
            settings[own.name] = _frozen(table[own.name])
        elif own.name not in settings and own.default is MISSING and own.default_factory is MISSING:
            shown_by_weights = own.name in kind.settings_from((1,) * MAX_AXES)
            remedy = f"Give {own.name}, or weights as a list of rows" if shown_by_weights else "Give it"
            raise SymnetError(f"the key {own.name} is missing. {remedy}.")
    return settings


def _weights_shape(kind: type[LayerKind], table: dict[str, Any]) -> Shape:
    """As the first entries show it. Rows of other lengths are reported with the numbers."""
    shape, part = [], table["weights"]
    while isinstance(part, list):
        shape.append(len(part))
        part = part[0] if part else None
    if kind is not DEFAULT_KIND:
        return tuple(shape)
    rows, columns = shape[0], shape[1] if len(shape) > 1 else 1
    # The bias counts first, so that transposed weights are reported as such.
    if isinstance(table.get("bias"), list) and len(table["bias"]) == columns:
        return columns, rows
    return rows, columns


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
