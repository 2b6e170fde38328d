"""Writing a folder of generated files without ever losing a person's edits.

A manifest in the folder holds the hash of each file as symnet wrote it.
"""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path

from symnet.formats.files import FORMAT, write_files
from symnet.model.errors import SymnetError

MANIFEST = ".symnet-files.json"


def _hash(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()  # git may change line endings


def _recorded(folder: Path) -> dict[str, dict[str, str]]:
    """Hashes by command and file. Without a readable manifest, every file counts as someone else's."""
    try:
        groups = json.loads((folder / MANIFEST).read_bytes())["files"]
        inside = folder.resolve()
        return {
            command: {
                name: digest
                for name, digest in files.items()
                if (folder / name).resolve().is_relative_to(inside)
            }
            for command, files in groups.items()
        }
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}


def _on_disk(path: Path) -> str | None:
    try:
        return _hash(path.read_bytes()) if path.is_file() else None
    except OSError:
        return "unreadable"


def check_writable(folder: Path) -> Path:
    """Refuses before the work is done, where it can tell."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.exists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise SymnetError(
            f"cannot write to {folder}: {nearest} is {'read-only' if nearest.is_dir() else 'a file'}. "
            "Choose another folder."
        )
    return folder


def write_folder(
    folder: Path, files: Mapping[str, bytes], command: str, force: bool = False, keep_edited: bool = False
) -> tuple[list[Path], list[Path]]:
    """Returns the files written, and the edited ones that were kept.

    Unedited files that the same `command` wrote before, and writes no longer, are removed.
    """
    groups = _recorded(folder)
    known = {name: digest for group in groups.values() for name, digest in group.items()}
    hashes = {name: _hash(content) for name, content in files.items()}
    edited = (
        [] if force else [n for n in files if _on_disk(folder / n) not in (None, known.get(n), hashes[n])]
    )
    if edited and not keep_edited:
        raise SymnetError(
            f"{folder}: {', '.join(edited[:6])}{', …' * (len(edited) > 6)} "
            f"{'was' if len(edited) == 1 else 'were'} changed by hand, or "
            "not written by symnet, so nothing was written. Use --force to overwrite, "
            "--keep-edited to update "
            "only the other files, or another folder."
        )
    before = groups.get(command, {})
    stale = [n for n in before if n not in files and not edited and _on_disk(folder / n) == before[n]]
    groups = {c: {n: h for n, h in group.items() if n not in files} for c, group in groups.items()}
    kept = {
        n: h for n, h in before.items() if edited and (n in edited or n not in files)
    }  # edited files may need them
    groups[command] = {n: h for n, h in hashes.items() if n not in edited} | kept
    manifest = json.dumps({"format": FORMAT, "files": groups}, indent=1, sort_keys=True) + "\n"
    fresh = {folder / name: content for name, content in files.items() if name not in edited}
    write_files({**fresh, folder / MANIFEST: manifest.encode()})
    for name in stale:
        (folder / name).unlink()
    return list(fresh), [folder / name for name in edited]
