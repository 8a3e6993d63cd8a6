"""A polars, pandas or Arrow table as points. No library is imported unless a table is given."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from coreset_bench.data.axes import axis_names, find_axes, in_axis_order
from coreset_bench.data.checks import is_index, is_label
from coreset_bench.data.table import brief
from coreset_bench.errors import InputError, unknown_name
from coreset_bench.model import Space
from coreset_bench.model.lookups import as_edges, is_sparse


def unframed(
    points: Any, weights: Any, fixed: Any, space: Space
) -> tuple[ArrayLike, ArrayLike | None, ArrayLike | None]:
    """Points, weights and fixed centres as arrays, where they are frames or name a column."""
    if space.lookup:
        return _looked_up(points, weights, fixed, space)
    points, fixed = _plain(points), _plain(fixed)
    names, used = column_names(points), None
    if isinstance(weights, str) and weights not in (names or ()):
        raise unknown_name("weights column", weights, names or ())
    if names is not None:
        used = _coordinates(names, weights, space)
        if isinstance(weights, str):
            weights = _matrix(points, [names.index(weights)])
        points = _matrix(points, used)
    if (theirs := column_names(fixed)) is not None:
        wanted = [names[column] for column in used] if names and used else []
        if wanted and set(wanted) <= set(theirs):
            fixed = _matrix(fixed, [theirs.index(name) for name in wanted])
        elif wanted and not space.axes:
            listed = ", ".join(map(brief, wanted))
            raise InputError(f"the centres need the points' columns, {listed}")
        else:
            fixed = _matrix(fixed, _coordinates(theirs, None, space))
    return points, weights, fixed


def _looked_up(
    points: Any, weights: Any, numbers: Any, space: Space
) -> tuple[ArrayLike, ArrayLike | None, ArrayLike | None]:
    """A graph's rows are all of its nodes. A frame's sites may be given by their names."""
    if (edges := space.edges) is not None:
        nodes = np.arange(edges.shape[0], dtype=np.float64) if is_sparse(points) else points
        return nodes, weights, numbers
    if is_sparse(points) or not (names := coordinate_names(points, weights, space)):
        return points, weights, numbers
    if numbers is not None and (given := np.atleast_1d(numbers)).dtype.kind in "UO":
        places = {name: at for at, name in enumerate(names)}
        for name in sorted({*map(str, given)} - {*places})[:1]:
            raise unknown_name("site", name, names)
        numbers = [places[str(name)] for name in given]
    return *unframed(points, weights, None, replace(space, lookup=None, shape=None))[:2], numbers


def with_edges(space: Space, points: Any) -> Space:
    """A space that reads a graph, on the user's."""
    is_due = space.is_on_edges and (space.edges is None or is_sparse(points))
    return space.on(as_edges(points)) if is_due else space


def coordinate_names(points: Any, weights: Any, space: Space) -> list[str]:
    """Those of a frame's columns that `unframed` takes, in its order; none for an array."""
    names = column_names(_as_frame(points))
    return [names[at] for at in _coordinates(names, weights, space)] if names else []


def by_names(points: Any, wanted: Sequence[str]) -> ArrayLike:
    """These columns of a frame. An array, or a frame where none are wanted, is as it was."""
    points = _plain(points)
    if not wanted or (names := column_names(points)) is None or names == list(wanted):
        return cast(ArrayLike, points)
    if missing := [name for name in wanted if name not in names]:
        raise InputError(f"the frame lacks the column {brief(missing[0])}, which the points had")
    return _matrix(points, [names.index(name) for name in wanted])


def column_names(values: Any) -> list[str] | None:
    library = type(values).__module__.partition(".")[0]
    if library == "polars" and hasattr(values, "collect"):
        raise InputError("a LazyFrame has no rows yet; call its collect() first")
    if hasattr(values, "columns") and (library == "polars" or hasattr(values, "iloc")):
        return [str(name) for name in values.columns]
    return None


def _as_frame(values: Any) -> Any:
    """An Arrow table as polars has it."""
    if hasattr(values, "column_names") and hasattr(values, "__arrow_c_stream__"):
        import polars as pl

        return pl.DataFrame(values)
    return values


def _plain(values: Any) -> Any:
    """A frame, or what numpy makes rows of."""
    library = type(values).__module__.partition(".")[0]
    if is_sparse(values):
        raise InputError(
            "a scipy sparse matrix is not read as points; pass its toarray(), or first reduce its "
            "columns, as scikit-learn's TruncatedSVD does"
        )
    if library in ("pandas", "polars") and hasattr(values, "to_frame") and len(values):
        holds_rows = np.ndim(next(iter(values))) == 1
        return _matrix(values.to_frame(), [0]) if holds_rows else values
    return _as_frame(values)


def _coordinates(names: Sequence[str], weights: Any, space: Space) -> list[int]:
    weight = weights if isinstance(weights, str) else getattr(weights, "name", None)
    columns = in_space_order(names, space, weight if isinstance(weight, str) else None)
    for column in columns:
        if is_label(names[column]):
            raise InputError(
                f"the frame's column {brief(names[column])} is named like an id, a label or a "
                "weight; select the coordinates, or pass an array to use every column"
            )
    return columns


def in_space_order(names: Sequence[str], space: Space, weight: str | None = None) -> list[int]:
    """The positions of the columns that the space measures, in the order that it takes them."""
    if named := find_axes(names, space):
        return named
    columns = [column for column, name in enumerate(names) if name != weight and not is_index(name)]
    if not columns:
        raise InputError("the frame has no columns of coordinates")
    if space.axes and [names[column].lower() for column in columns] == ["x", "y"]:
        axes = axis_names(space)
        raise InputError(f"x may be the {axes[-1]}; name the columns {' and '.join(axes)}")
    return in_axis_order(names, columns, space)


def _matrix(frame: Any, columns: list[int]) -> ArrayLike:
    if not hasattr(frame, "iloc"):
        from coreset_bench.data.series import is_text, refuse_uneven, to_matrix, unwrapped, width

        series = [unwrapped(frame.to_series(column)) for column in columns]
        for column in series:
            if is_text(column):
                raise _not_numbers(column.name)
            refuse_uneven(column, width(column), first_row=0)
        return to_matrix(series)
    chosen = frame if columns == list(range(frame.shape[1])) else frame.iloc[:, columns]
    if all(isinstance(dtype, np.dtype) and dtype.kind in "fiub" for dtype in chosen.dtypes):
        return np.asarray(chosen.to_numpy())
    return np.column_stack([_pandas_block(str(name), column) for name, column in chosen.items()])


def _pandas_block(name: str, column: Any) -> Any:
    if column.dtype.kind in "fiub":
        return column.to_numpy(np.float64, na_value=np.nan)
    try:
        block = np.array(column.tolist())  # A column of embeddings holds lists or arrays.
    except ValueError:
        raise InputError(
            f"the lists in the frame's column {brief(name)} differ in length"
        ) from None
    if column.dtype.name == "category" or block.dtype.kind not in "fiub" or block.ndim > 2:
        raise _not_numbers(name)
    return block


def _not_numbers(name: str) -> InputError:
    return InputError(f"the frame's column {brief(name)} is not numbers; select the coordinates")
