"""A config's data sets, loaded."""

import glob
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from coreset_bench.data import READ_OPTIONS, ReadOptions, check_options, find_files, for_space
from coreset_bench.data.beside import Beside, open_source, read_listed
from coreset_bench.errors import InputError, unknown_name
from coreset_bench.model import Dataset, PointSet, Space
from coreset_bench.sweep.selection import Selection, as_json

BESIDE = "sites", "rows"


@dataclass(frozen=True)
class FileSource:
    name: str
    """As the config spells it."""
    pattern: str
    options: dict[str, Any]
    """Those that are not at their defaults."""
    beside: dict[str, Beside]
    params: str


def file_source(folder: Path, entry: dict[str, Any]) -> FileSource:
    given = dict(entry)
    name, others = given.pop("file"), {key: given.pop(key) for key in BESIDE if key in given}
    checked = check_options(given)
    options = {key: value for key, value in checked.items() if value != READ_OPTIONS[key].default}
    beside = {key: _beside(folder, key, value) for key, value in others.items()}
    return FileSource(
        name, _pattern(folder, "file", name), options, beside, as_json(options | others)
    )


def _beside(folder: Path, key: str, value: Any) -> Beside:
    entry = value if isinstance(value, dict) else {"file": value}
    for unknown in entry.keys() - {"file", "columns"}:
        raise unknown_name(f"key of {key}", unknown, ["file", "columns"])
    columns = check_options({"columns": entry.get("columns")})["columns"]
    return Beside(key, _pattern(folder, key, entry.get("file")), columns)


def _pattern(folder: Path, key: str, name: object) -> str:
    if not isinstance(name, str) or not name.isprintable() or not name:
        raise InputError(f"{key} must be a file's name, not {name!r}")
    own = os.path.expanduser(name)  # noqa: PTH111  Path's raises on an unknown user.
    # Only the name is a pattern: the config's folder may have brackets in it.
    base = folder if os.path.lexists(folder / own) else Path(glob.escape(str(folder)))
    find_files(base / own)
    return str(base / own)


def _read(source: FileSource, space: Space) -> PointSet:
    opened = open_source(
        source.pattern, ReadOptions(**source.options), space, source.beside.get("rows")
    )
    sites = source.beside.get("sites")
    return replace(opened.load(), sites=read_listed(sites, opened, space).points if sites else None)


def loader(source: Selection[Dataset] | FileSource) -> Callable[[Space], PointSet]:
    """Gives the points as a space wants them."""
    if isinstance(source, FileSource):
        return partial(_read, source)
    made = cache(partial(_make, source.item))
    return lambda space: for_space(made(), space)


def _make(dataset: Dataset) -> PointSet:
    try:
        return dataset.load()
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        reason = " ".join(str(error).split())
        raise InputError(f"loading it raised {type(error).__name__}: {reason}") from error
