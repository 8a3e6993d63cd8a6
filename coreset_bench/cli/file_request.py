"""What `solve` and `reduce` do alike: check their options, open the file, and describe it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from coreset_bench.api.request import RADIUS, SEED, covering, resolve
from coreset_bench.cli.center_files import unused_names
from coreset_bench.data import READ_OPTIONS, PointFile, ReadOptions, check_options
from coreset_bench.data.axes import axis_names, space_named_by
from coreset_bench.data.beside import Beside, Listed, Source, open_source
from coreset_bench.errors import InputError
from coreset_bench.model import Algorithm, Objective, PointSet, Space
from coreset_bench.model.problem import SETTINGS
from coreset_bench.registry import load_with_drafts
from coreset_bench.wording import count_text, printable

MAX_LISTED = 12
# Those with options of their own.
PARAMETERS = "base", "z", "j", "rough", "size", "eps", "directed"


class Request:
    """Everything is checked here, so that a slip is refused before a long read."""

    def __init__(self, command: str, given: dict[str, Any], seconds: float | None = None) -> None:
        self.command = command
        self.as_json: bool = given["as_json"]
        self.registry = registry = load_with_drafts(given["plugins"])
        self.drafts = set(map(str, given["plugins"]))
        named = {name: given[name] for name in PARAMETERS if given.get(name) is not None}
        params = named | given["params"]
        if "time_limit" in params and seconds is not None:
            raise InputError("give the time limit as --time-limit, not as --param")
        objective = given["objective"]
        if given.get("k") is not None and given.get("radius") is not None:
            objective = covering(registry, objective, RADIUS.check(given["radius"]))
        names = given["space"], objective, given["algorithm"]
        self.plugins = resolve(registry, *names, params, seconds)
        self.space, self.objective, self.algorithm = self.plugins
        self.settings: dict[str, Any] = {
            **{name: SETTINGS[name].check(given[name]) for name in ("gamma", "slack", "centers")},
            "seed": SEED.check(given["seed"]),
        }
        if self.space.scaled and given["weight"] is None:
            raise InputError(
                f"--space {self.space.name} needs a column of weights: --weight COLUMN"
            )
        options = check_options({name: given[name] for name in READ_OPTIONS})
        reading = ReadOptions(**options, as_flags=True)
        self.source = open_source(given["file"], reading, self.space, beside("rows", given))
        self.reading = {
            name: value for name, value in options.items() if value != READ_OPTIONS[name].default
        }

    def plugins_on(self, data: PointSet) -> tuple[Space, Objective, Algorithm]:
        return self.space.on(data.edges), self.objective, self.algorithm

    def added_names(self, *wanted: str) -> list[str]:
        return unused_names(self.command, wanted, self.source.names)

    def facts(self, rows: int) -> dict[str, Any]:
        """The description, for --json."""
        return {
            "n": rows,
            "columns": list(self.source.columns),
            "weight": self.source.weight,
            "unused_columns": self.source.left_out,
            "reading_notes": self.source.notes,
            "space": self.space.name,
            "objective": self.objective.name,
            **self.objective.params,
            "algorithm": self.algorithm.name,
        }


def beside(option: str, given: Mapping[str, Any]) -> Beside | None:
    file, columns = given.get(option), given.get(f"{option}_columns")
    if file is None and columns is not None:
        raise InputError(f"--{option}-columns needs --{option} FILE")
    return None if file is None else Beside(option, file, columns)


def origin(centers: Listed) -> str:
    """The file that they came from, and its columns."""
    source = centers.source
    return f"{printable(source.pattern)} ({listed(source.columns or [str(centers.name_column)])})"


def description(source: Source, space: Space, rows: int) -> Iterator[str]:
    if isinstance(source, PointFile):
        yield from _coordinates(source, space, rows)
    else:
        places = count_text(len(source.sites), "node" if space.is_on_edges else "site")
        yield f"{printable(source.pattern)}: {count_text(rows, 'row')} to serve, and {places}"
        way = ", one way" if space.params.get("base", space).params.get("directed") else ""
        yield f"Read as: {printable(source.meaning)}{way}"
        if source.paths[1:]:
            yield f"Rows: from {printable(str(source.paths[-1]))} ({printable(source.key)})"
    if source.weight is not None:
        role = "multiplies a row's distance" if space.scaled else "counts a row as copies"
        yield f"Weight: {printable(source.weight)}, which {role}"
    if source.left_out:
        yield f"Not used: {listed(source.left_out)}"
    notes = source.notes
    yield from map(printable, notes[:MAX_LISTED])
    if len(notes) > MAX_LISTED:
        yield f"… and {len(notes) - MAX_LISTED:,} more such notes, which --json lists"


def _coordinates(source: PointFile, space: Space, rows: int) -> Iterator[str]:
    files = f" in {len(source.paths):,} files" if len(source.paths) > 1 else ""
    yield f"{printable(source.pattern)}: {count_text(rows, 'row')}{files}"
    order = f" (as {', '.join(axis_names(space))})" if space.axes else ""
    if not order and (better := space_named_by(source.columns)):
        option = "base" if space.scaled else "space"
        order = f" (as plain numbers; --{option} {better.name} measures {better.unit})"
    yield f"Coordinates: {listed(source.columns)}{order}"


def listed(names: Sequence[str]) -> str:
    if len(names) > MAX_LISTED:
        return f"{listed(names[:3])}, …, {listed(names[-2:])} ({len(names):,} columns)"
    return ", ".join(map(printable, names))


def as_json(result: object) -> str:
    """The distance of a row that no centre reaches is null."""

    def plain(array: Any) -> Any:
        return (
            np.ma.masked_equal(array, np.inf).tolist() if np.isinf(array).any() else array.tolist()
        )

    return json.dumps(result, default=plain, allow_nan=False)
