"""The steps of `assign`: read the centres, label the rows, write them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from coreset_bench import defaults
from coreset_bench.api import nearest
from coreset_bench.cli.center_files import ONE_WAY, unused_names
from coreset_bench.cli.file_request import as_json, beside, description, listed, origin
from coreset_bench.cli.render import progress
from coreset_bench.data import READ_OPTIONS, PointFile, ReadOptions, check_options
from coreset_bench.data.beside import (
    ADDED,
    Beside,
    Listed,
    Rows,
    Source,
    open_source,
    options_beside,
    read_listed,
)
from coreset_bench.data.writing import check_table, check_target, write_table
from coreset_bench.errors import InputError
from coreset_bench.model import Indices, Points, Space
from coreset_bench.registry import load_with_drafts
from coreset_bench.wording import count_text, number_text, printable


def assigned(given: dict[str, Any]) -> str:
    """What to print."""
    if not ((out := given["out"]) or given["as_json"]):
        raise InputError("the labels need a place to go: give --out FILE, or --json")
    options = check_options({name: given[name] for name in READ_OPTIONS})
    reading = ReadOptions(**options, as_flags=True)
    name = given["space"] or _space_in(given["to"], reading)
    directed = {"directed": True} if given["directed"] or name.endswith(ONE_WAY) else {}
    name = name.removesuffix(ONE_WAY)
    space = load_with_drafts(given["plugins"]).space(name, **given["params"] | directed)
    source = open_source(given["file"], reading, space, beside("rows", given))
    centers = read_listed(Beside("to", given["to"], given["to_columns"]), source, space)
    if out:
        check_target(out, [source, centers.source])
        check_table(out, source, space)
    with progress() as show:
        data = source.load(lambda rows: show(f"Read {rows:,} rows"), float16=True)
        scales, wide = data.weights if space.scaled else None, np.asarray(centers.points, float)
        distances, labels = nearest(data.points, wide, space.on(data.edges), scales)
        written = [_write(out, source, space, centers, labels, distances)] if out else []
    if given["as_json"]:
        facts = {"n": len(labels), "columns": source.columns, "reading_notes": source.notes}
        return as_json(facts | {"space": space.name, "labels": labels, "distances": distances})
    lines = [f"Centres: {count_text(len(wide), 'centre')} from {origin(centers)}", ""]
    reached = labels >= 0
    copies = reached if space.scaled or data.weights is None else reached * data.weights
    if copies.any():
        mean, most = (
            number_text(float(each), 6, padded=False) + space.unit_text
            for each in (
                np.average(distances[reached], weights=copies[reached]),
                distances[reached].max(),
            )
        )
        lines.append(
            f"In {space.name}, a row is {mean} from its centre on average, and at most {most}."
        )
    if lost := int((~reached).sum()):
        lines.append(f"No centre reaches {count_text(lost, 'row')}, left without one.")
    return "\n".join([*description(source, space, len(labels)), *lines, *written])


def _written_by_solve(source: Rows, name: str) -> str | None:
    """The column that `--centers-out` added under that name."""
    prefixes = [each.removesuffix("space") for each in source.names if each.endswith("space")]
    for prefix in sorted(prefixes, key=len, reverse=True):
        if {prefix + each for each in ADDED} <= {*source.names}:
            return prefix + name
    return None


def _space_in(file: str, reading: ReadOptions) -> str:
    try:
        source = PointFile(file, options_beside(reading, 1))
        column = _written_by_solve(source, "space")
        return str(next(source.frames())[column][0]) if column else defaults.SPACE
    except InputError as error:
        raise InputError(f"--to {error}") from None


def _write(
    out: Path, source: Source, space: Space, centers: Listed, labels: Indices, distances: Points
) -> str:
    check_table(out, source, space, len(labels))
    cells = centers.cells(np.arange(len(centers.points)))
    numbers = pl.Series(np.arange(len(cells)))
    if column := _written_by_solve(centers.source, "center"):  # Some may have been struck out.
        numbers = pl.Series([str(cell).removesuffix(".0") for cell in cells[column]])
        whole = numbers.str.to_integer(strict=False)
        numbers = numbers if whole.has_nulls() else whole
    of_center = {"center": numbers}
    if (column := centers.name_column) is not None:
        of_center[f"center_{column}"] = cells[column]
    names = unused_names("assign", [*of_center, "distance"], source.names)

    def frames() -> Iterator[pl.DataFrame]:
        start = 0
        for frame in source.frames():
            rows, start = slice(start, start + len(frame)), start + len(frame)
            lost = pl.Series(labels[rows] < 0)
            own = pl.Series(labels[rows]).set(lost, None)
            added = [
                *(each.gather(own) for each in of_center.values()),
                pl.Series(distances[rows]).set(lost, None),
            ]
            yield frame.hstack(list(map(pl.Series.alias, added, names)))

    write_table(out, frames(), source, space)
    return f"Wrote {printable(str(out))}: your rows, with the columns {listed(names)}."
