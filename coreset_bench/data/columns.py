"""Which columns are the coordinates."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np

from coreset_bench.data import checks, matrix
from coreset_bench.data.axes import axis_names, find_axes, in_axis_order, space_named_by
from coreset_bench.data.options import ReadOptions
from coreset_bench.data.table import SAMPLE_ROWS, Kind, Roles, SourceTable, brief, title
from coreset_bench.errors import InputError
from coreset_bench.model import Floats, Space

OfKind: TypeAlias = Mapping[Kind, list[int]]


def choose(parts: Sequence[SourceTable], options: ReadOptions, space: Space | None) -> Roles:
    """`parts` are the files that hold the table's first rows."""
    table, weight = parts[0], None
    if options.weight is not None:
        weight, *more = select(table.names, [options.weight])
        if more or table.kinds[weight] == "vector":
            raise InputError(f"the weight is one column of numbers, not {brief(options.weight)}")
    label = [] if options.label is None else select(table.names, [options.label])
    if label[1:]:
        raise InputError(f"the label is one column, not {brief(options.label)}")
    if options.columns is not None:
        chosen = select(table.names, options.columns)
        if {*label} & {*chosen}:
            raise InputError(f"{brief(options.label)} is named as a coordinate and as the label")
        if weight in chosen:
            raise InputError(f"{brief(options.weight)} is named as a coordinate and as the weight")
        if len(chosen) == 1 and _holds_wkt(table, chosen[0]):
            return Roles(chosen, weight, from_geometry=True)
        return Roles(in_axis_order(table.names, chosen, space), weight)
    if table.coordinates:
        _refuse_projected(table, space)
        return Roles(in_axis_order(table.names, list(table.coordinates), space), weight)
    if named := find_axes(table.names, space):
        return Roles(named, weight)
    of_kind = defaultdict(list)
    for column, kind in enumerate(table.kinds):
        if column not in (weight, *label):
            of_kind[kind].append(column)
    if not (of_kind["vector"] or checks.names_axes([table.names[at] for at in of_kind["number"]])):
        if len(shapes := of_kind["geometry"]) == 1 and _holds_wkt(table, shapes[0]):
            return Roles(shapes, weight, from_geometry=True)
        _refuse_other_forms(parts, of_kind, options)
    if axes := axis_names(space):
        example = options.spell("columns", [axis[:3].upper() for axis in axes])
        raise InputError(
            f"no one {'pair' if len(axes) == 2 else 'set'} is named {' and '.join(axes)}, "
            f"among {_listed(table.names)}; name them in that order, with {example}"
        )
    return _choose_numbers(parts, of_kind, options, weight, space)


def choose_like(
    parts: Sequence[SourceTable], options: ReadOptions, space: Space | None, like: list[str]
) -> Roles:
    """In a second file, the columns that have the names of the first one's coordinates."""
    table = parts[0]
    if options.columns is None and {*map(_plain, like)} <= {*map(_plain, table.names)}:
        return Roles(select(table.names, like))
    named = not any(name.startswith("column ") for name in (like[0], table.names[-1]))
    placed = "geometry" in table.kinds and list(map(_plain, like)) in (["x", "y"], ["x", "y", "z"])
    if options.columns is None and named and not (axis_names(space) or placed):
        raise InputError(
            f"it lacks some of the columns {_listed(like)}; name its coordinates in that order, "
            f"with {options.spell('columns', ['A', 'B'])}"
        )
    return choose(parts, options, space)


def _holds_wkt(table: SourceTable, column: int) -> bool:
    if table.kinds[column] != "geometry":
        return False
    from coreset_bench.data.wkt import holds_points

    return holds_points(table, column)


def _refuse_projected(table: SourceTable, space: Space | None) -> None:
    names = [table.names[at] for at in table.coordinates]
    if (axes := axis_names(space)) and not find_axes(names, space):
        raise InputError(f"its positions are {_listed(names)}, not {' and '.join(axes)}")


def _sample(parts: Sequence[SourceTable], columns: Sequence[int]) -> Floats:
    alike = [part for part in parts if all(part.kinds[at] == "number" for at in columns)]
    return np.vstack([part.sample(columns) for part in alike])[:SAMPLE_ROWS]


def _refuse_other_forms(
    parts: Sequence[SourceTable], of_kind: OfKind, options: ReadOptions
) -> None:
    """Points that are given as geometries, or by their distances, and not as columns."""
    table, numbers = parts[0], of_kind["number"]
    shapes = of_kind["geometry"]
    if points := [at for at in shapes if _holds_wkt(table, at)]:
        example = checks.spell_columns(table, points[:1], options)
        names = _listed([table.names[at] for at in shapes])
        raise InputError(f"{names} hold geometries; name one, as in {example}")
    if shapes:
        cause = (
            f"{title(table.names[shapes[0]])} holds geometries, of which only WKT points are read; "
            "save their coordinates as columns named x and y, or lon and lat"
        )
    elif numbers and _is_matrix(parts, numbers, of_kind["text"]):
        cause = matrix.refusal(options)
    else:
        return
    if numbers := [at for at in numbers if not checks.is_label(table.names[at])]:
        anyway = checks.spell_columns(table, numbers, options)
        cause += f", or take its columns of numbers as coordinates with {anyway}"
    raise InputError(cause)


def _is_matrix(parts: Sequence[SourceTable], numbers: list[int], texts: list[int]) -> bool:
    names = parts[0].names
    row_names = [cell for at in texts[:1] for part in parts for cell in part.sample_text(at)]
    return (
        matrix.lists_pairs(names)
        or matrix.mirrors(row_names, names)
        or matrix.holds_distances(_sample(parts, numbers[: SAMPLE_ROWS + 2]))
    )


def _choose_numbers(
    parts: Sequence[SourceTable],
    of_kind: OfKind,
    options: ReadOptions,
    weight: int | None,
    space: Space | None,
) -> Roles:
    table = parts[0]
    if len(vectors := of_kind["vector"]) > 1:
        names = [table.names[column] for column in vectors]
        likely = [column for column in vectors if table.holds_fractions(column)]  # No token ids
        example = options.spell("columns", ["A"])
        if likely:
            example = checks.spell_columns(table, likely[:1], options)
        raise InputError(f"{_listed(names)} hold lists; name one, as in {example}")
    if vectors:
        return Roles(vectors, weight)
    if not (numbers := of_kind["number"]):
        raise InputError(
            f"there is no column of numbers for coordinates, in {_listed(table.names)}"
        )
    globe = ""
    if space is not None and (better := space_named_by(table.names)):
        option = options.spell("base" if space.scaled else "space", better.name)
        globe = f", or measure {better.unit} with {option}"
    if table.may_hold_labels:
        checks.refuse_labels(table, numbers, _sample(parts, numbers), options, globe)
    return Roles(numbers, weight, of_kind["text"])


def select(names: Sequence[str], wanted: str | int | Sequence[str | int]) -> list[int]:
    """The positions from 0 of names, positions from 1 and ranges, in a list or between commas."""
    known = defaultdict(list)
    for column, name in enumerate(names):
        known[_plain(name)].append(column)
    if isinstance(wanted, str | int):
        wanted = [wanted] if _plain(str(wanted)) in known else str(wanted).split(",")
    chosen: dict[int, None] = {}
    for item in map(str, wanted):
        for column in _positions(names, known.get(_plain(item), []), item):
            if column in chosen:
                raise InputError(f"the column {brief(names[column])} is named twice")
            chosen[column] = None
    return list(chosen)


def has_names(names: Sequence[str], wanted: str | int | Sequence[str | int] | None) -> bool:
    """Whether columns are asked for, and all by names that are among these."""
    if wanted is None:
        return False
    items = str(wanted).split(",") if isinstance(wanted, str | int) else map(str, wanted)
    return {*map(_plain, items)} <= {*map(_plain, names)}


def _positions(names: Sequence[str], named: list[int], item: str) -> Sequence[int]:
    named = [column for column in named if names[column] == item] or named
    span = re.fullmatch(r"(\d{1,9})(?:(?:-|\.\.)(\d{1,9}))?", item.strip())
    first, last = (int(span[1]), int(span[2] or span[1])) if span else (0, 0)
    placed = range(first - 1, last) if 1 <= first <= last <= len(names) else range(0)
    if len(named) > 1 or (named and f"{names[named[0]]} (2)" in names):
        raise InputError(f"several columns are named {brief(item)}; give the position of one")
    if named and placed and named != list(placed):
        raise InputError(
            f"{item} is one column's name and another's position; a range such as "
            f"{first}..{last} always means positions"
        )
    if not (named or placed):
        raise InputError(
            f"there is no column {brief(item)}; the columns are {_listed(names)}, "
            f"or by position 1 to {len(names)}"
        )
    return named or placed


def _plain(name: str) -> str:
    """As a user would type it. numpy starts a header with "# "."""
    return re.sub(r"[\s_]+", " ", name).strip().casefold().removeprefix("# ")


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(brief, names[:12])) + (", ..." if len(names) > 12 else "")
