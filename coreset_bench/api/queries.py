"""Points against given centres."""

from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from coreset_bench import defaults
from coreset_bench.data.frames import unframed, with_edges
from coreset_bench.errors import InputError
from coreset_bench.kernels import check_values
from coreset_bench.model import Floats, Indices, Mask, Points, Space
from coreset_bench.model.inputs import as_points, as_weights, scaled_by
from coreset_bench.model.problem import as_centers, checked_rows
from coreset_bench.registry import load_registry


def nearest(
    points: ArrayLike,
    centers: ArrayLike,
    space: str | Space = defaults.SPACE,
    weights: ArrayLike | str | None = None,
    **params: Any,
) -> tuple[Points, Indices]:
    """Each point's distance to its nearest centre, and that centre's index (the lowest on a tie).

    Distances may be float32 if points and centres both are. In a scaled space, each is
    multiplied by its point's weight. A point that no centre reaches has the index -1. `params` are
    the space's, such as `base`.
    """
    found, rows, targets, scales = _query(points, centers, space, weights, params)
    distances, labels = found.passes.nearest(rows, targets)
    if found.lookup:
        labels[distances == np.inf] = -1
    return (distances if scales is None else scaled_by(distances, scales)), labels


def covered(
    points: ArrayLike,
    centers: ArrayLike,
    radius: float,
    space: str | Space = defaults.SPACE,
    weights: ArrayLike | str | None = None,
    **params: Any,
) -> Mask:
    """Which points lie within `radius` of a centre, as `nearest` measures; the edge is included."""
    is_number = isinstance(radius, float | int | np.floating | np.integer)
    if not (is_number and radius >= 0):
        raise InputError(f"radius must be one number, at least 0, not {radius!r:.40}")
    found, rows, targets, scales = _query(points, centers, space, weights, params)
    return found.passes.covered(rows, targets, radius, scales)


def _query(
    points: ArrayLike,
    centers: ArrayLike,
    name: str | Space,
    weights: ArrayLike | str | None,
    params: dict[str, Any],
) -> tuple[Space, Points, Points, Floats | None]:
    space = with_edges(load_registry().space(name, **params), points)
    points, column, given = unframed(points, weights, centers, space)
    if column is not None and not space.scaled:
        scaled = load_registry().scaled_space()
        raise InputError(
            f"weights change no distance in the space {space.name}; use space={scaled!r}"
        )
    rows = (
        checked_rows(points, space)
        if space.lookup
        else as_points(points, float16=space.reads_float16)
    )
    scales = None if column is None else as_weights(column, len(rows))
    if space.lookup:
        return space, rows, as_centers(cast(ArrayLike, given), "centers", space, rows), scales
    targets = as_points(cast(ArrayLike, given), "centers")
    if rows.itemsize == 2:  # float32's passes are for float32 points.
        targets = targets.astype(np.float64)
    if targets.shape[1] != (width := space.center_width(rows.shape[1])):
        hint = "; one centre is written [[…]]" if np.ndim(centers) == 1 else ""
        raise InputError(
            f"centers has {targets.shape[1]} columns, but these points need {width}{hint}"
        )
    if not space.passes.checks(check_values):
        check_values(rows)
        check_values(targets, "centers")
    if space.check and not space.passes.checks(space.check):
        space.check(rows)
    try:
        space.check_centers(targets)
    except InputError as error:
        raise InputError(f"centers: {error}") from None
    return space, rows, targets, scales
