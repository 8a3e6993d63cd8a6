"""Columns by the names of a space's axes, for files and frames alike."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from coreset_bench.data.checks import words
from coreset_bench.model import PointSet, Space
from coreset_bench.registry import load_registry


def axis_names(space: Space | None) -> list[str]:
    return [names[0] for names in space.axes] if space else []


def find_axes(names: Sequence[str], space: Space | None) -> list[int] | None:
    """Each axis's column, if just one is named as it."""
    named = _axes_of(names, space)
    axes = range(len(axis_names(space)))
    found = [[at for at, axis in enumerate(named) if axis == each] for each in axes]
    return [columns[0] for columns in found] if found and {*map(len, found)} == {1} else None


def in_axis_order(names: Sequence[str], columns: list[int], space: Space | None) -> list[int]:
    """One column for each axis: any that is named as one goes to its place."""
    named = dict(zip(_axes_of([names[at] for at in columns], space), columns, strict=True))
    named.pop(None, None)
    if len(columns) != len(axis_names(space)):
        return columns
    rest = (column for column in columns if column not in named.values())
    return [named[axis] if axis in named else next(rest) for axis in range(len(columns))]


def for_space(point_set: PointSet, space: Space) -> PointSet:
    given = list(range(len(point_set.columns)))
    if (order := in_axis_order(point_set.columns, given, space)) == given:
        return point_set
    columns = tuple(point_set.columns[at] for at in order)
    sites = None if point_set.sites is None else np.asarray(point_set.sites)[:, order]
    return replace(point_set, points=point_set.points[:, order], columns=columns, sites=sites)


def space_named_by(names: Sequence[str]) -> Space | None:
    """A built-in space whose axes these columns are named as."""
    spaces = load_registry().spaces.built_in()
    return next((each for each in spaces if find_axes(names, each)), None)


def _axes_of(names: Sequence[str], space: Space | None) -> list[int | None]:
    """For each column, the one axis that it is named as."""
    axes = space.axes if space else ()
    found = ([at for at, known in enumerate(axes) if {*words(name)} & {*known}] for name in names)
    return [matches[0] if len(matches) == 1 else None for matches in found]
