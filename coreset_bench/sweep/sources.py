"""A config's data sets, loaded."""

import glob
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from coreset_bench.data import (
    READ_OPTIONS,
    PointFile,
    ReadOptions,
    check_options,
    find_files,
    for_space,
)
from coreset_bench.data.beside import Beside, open_source, read_listed
from coreset_bench.data.labels import read_labels
from coreset_bench.errors import InputError, unknown_name
from coreset_bench.model import Dataset, PointSet, Space
from coreset_bench.model.algorithm import plain_params
from coreset_bench.model.parameters import Parameter
from coreset_bench.registry import Registry
from coreset_bench.sweep.preparation import STEPS, Preparation
from coreset_bench.sweep.selection import as_json, choose

BESIDE = "sites", "rows"
DISPLAY = Parameter.of("as", str | None)


@dataclass(frozen=True)
class Entry:
    """One of a config's data sets."""

    name: str
    """As the config spells it."""
    params: str
    """As JSON: all that makes its points what they are."""
    shown_as: str
    load: Callable[[Space], PointSet]
    """Gives the points as a space wants them."""
    preparation: Preparation


def entry_of(folder: Path, registry: Registry, entry: Any) -> Entry:
    """A plugin's own parameter goes to it, even if it is named like one of ours."""
    given = dict(entry) if isinstance(entry, dict) else {"name": entry}
    is_file = "file" in given
    own = {} if is_file or "name" not in given else registry.datasets.get(given["name"]).parameters
    ours = {key: given.pop(key) for key in (*STEPS, "as") if key in given and key not in own}
    shown_as, preparation = DISPLAY.check(ours.pop("as", None)), Preparation.of(ours)
    if shown_as is not None and not (shown_as.strip() and shown_as.isprintable()):
        raise InputError(f"as must be a name on one line, not {shown_as!r}")
    if is_file:
        name, params, load = _from_file(folder, given)
    else:
        chosen = choose(registry.dataset, given)
        name, params = chosen.name, plain_params(chosen.item)
        load = partial(_generated, chosen.item)
    return Entry(name, as_json(params | preparation.asked), shown_as or name, load, preparation)


def _from_file(
    folder: Path, given: dict[str, Any]
) -> tuple[str, dict[str, Any], Callable[[Space], PointSet]]:
    name, others = given.pop("file"), {key: given.pop(key) for key in BESIDE if key in given}
    label = given.pop("label", None)
    if isinstance(label, bool) or not isinstance(label, str | int | None):
        raise InputError(f"label must be one name or position, not {label!r}")
    checked = check_options(given)
    options = {key: value for key, value in checked.items() if value != READ_OPTIONS[key].default}
    beside = {key: _beside(folder, key, value) for key, value in others.items()}
    reading = ReadOptions(**options, label=label)
    return name, options | others, partial(_read, _pattern(folder, "file", name), reading, beside)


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


def _read(pattern: str, options: ReadOptions, beside: dict[str, Beside], space: Space) -> PointSet:
    if space.lookup and options.label is not None:
        raise InputError(f"a label column is not read in the space {space.name}")
    opened = open_source(pattern, options, space, beside.get("rows"))
    sites = read_listed(beside["sites"], opened, space).points if "sites" in beside else None
    labels = read_labels(opened) if isinstance(opened, PointFile) else None
    return replace(opened.load(), sites=sites, labels=labels)


def _generated(dataset: Dataset, space: Space) -> PointSet:
    try:
        return for_space(dataset.load(), space)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        reason = " ".join(str(error).split())
        raise InputError(f"loading it raised {type(error).__name__}: {reason}") from error
