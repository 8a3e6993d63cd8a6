"""Sets of rows, such that whatever rows one centre can reach lie within one of the sets."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from coreset_bench.verify.problem import Problem
from coreset_bench.verify.reader import Certificate, Floats, require
from coreset_bench.verify.spaces import EARTH_KM, EUCLIDEAN, NORMS, SPHERE, rounding, unit_vectors

Table = NDArray[np.bool_]
Arcs = tuple[Floats, Floats]
"""Each ball's middle angle on the rim, and half its width: below 0 if it holds none."""

GROWTH = 1e-13  # Of the other balls, against the one whose rim is walked. It outweighs rounding.
WHOLE = np.pi - 1e-9
MAX_GRID = 1_000_000
MAX_CELLS = 4e9  # Sets times rows.


def around(
    anchors: Floats, spreads: Floats, rows: Problem, reaches: Floats, ranks: Floats | None = None
) -> sparse.csr_array:
    """Where every centre is within the spread of some anchor.

    With `ranks`, the anchors are the rows, and each stands for the sets that it ranks least in.
    """

    def tables() -> Iterator[Table]:
        for some, near, gaps in rows.near(anchors, reaches + spreads.max()):
            held = gaps <= (reaches[near, None] + spreads[some]) * (1 + rounding(0))
            table = np.zeros((len(some), rows.n), np.bool_)
            table[:, near] = (
                held if ranks is None else held & (ranks[near, None] >= ranks[some])
            ).T
            yield table

    return _distinct(tables(), rows.n)


def on_grid(problem: Problem, file: Certificate) -> tuple[Floats, float]:
    """Its nodes, and how near to one every place in the rows' bounding box is.

    In a norm, a centre gains nothing outside that box.
    """
    axes = np.sort(file.floats("grid", problem.d, None, low=-1e150, high=1e150))
    fits = problem.space in NORMS and 0 < axes.shape[1] <= MAX_GRID ** (1 / problem.d)
    require(fits and problem.d <= 20, "its grid is too large, or is not in a norm")
    ends = axes[:, 0] - problem.points.min(axis=0), problem.points.max(axis=0) - axes[:, -1]
    steps = np.column_stack([*ends, np.diff(axes) / 2]).max(axis=1, initial=0)
    nodes = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, problem.d)
    return nodes, float(problem.space.at_most(steps[None], 0 * steps[None])[0, 0])


def on_rims(rows: Problem, reaches: Floats) -> sparse.csr_array:
    """On a line, in the plane or on the sphere, balls that meet do so on the rim of one of them.

    Each other ball holds an arc of that rim, and a place can slide on until one of its arcs ends.
    """
    space = rows.space
    require(space is SPHERE or (space in NORMS and rows.d <= 2), "its space has no rims")
    points, unit = np.pad(rows.points, ((0, 0), (0, 2 - rows.d))), 1.0
    arcs = _on_circle if space is EUCLIDEAN and rows.d == 2 else _on_left_edge
    if space is SPHERE:
        points, unit, arcs = unit_vectors(points), EARTH_KM, _on_cap

    def tables() -> Iterator[Table]:
        for rim, own in enumerate(reaches):
            grown = reaches + GROWTH * (reaches + own) + 2 * space.noise
            middles, halves = arcs(points, points[rim], own / unit, grown / unit)
            near = np.flatnonzero((halves >= 0) & (halves < WHOLE))
            starts, ends = (middles[near] + np.outer([-1, 1], halves[near])) % (2 * np.pi)
            order = np.argsort(np.concatenate([starts, ends]), kind="stable") - len(near)
            at = ends[order[(order >= 0) & (np.roll(order, 1) < 0)], None] if len(near) else [[0]]
            table = np.tile(halves >= WHOLE, (len(at), 1))
            after, before = starts <= at, at <= ends
            table[:, near] = np.where(starts <= ends, after & before, after | before)
            yield table

    return _distinct(tables(), rows.n)


def _on_left_edge(points: Floats, own: Floats, reach: float, others: Floats) -> Arcs:
    """A square's left edge does for its rim, as the angles from −1 to 1."""
    (x, y), others = (points - own).T / reach, others / reach
    low, high = np.maximum(y - others, -1), np.minimum(y + others, 1)
    return (low + high) / 2, np.where(np.abs(x + 1) <= others, (high - low) / 2, -1)


def _on_circle(points: Floats, own: Floats, reach: float, others: Floats) -> Arcs:
    x, y = (points - own).T / reach
    return np.arctan2(y, x), _half_angles(np.hypot(x, y), 1.0, others / reach, np.positive)


def _on_cap(points: Floats, own: Floats, reach: float, others: Floats) -> Arcs:
    x, y = np.linalg.svd(own[None]).Vh[1:] @ (points - own).T
    gaps = 2 * np.arctan2(*np.linalg.norm([points - own, points + own], axis=2))
    halves = _half_angles(gaps, min(reach, np.pi), others, np.sin)
    return np.arctan2(y, x), np.where(others < np.pi, halves, np.pi)


def _half_angles(gaps: Floats, reach: float, others: Floats, sine: np.ufunc) -> Floats:
    """The angle opposite `others` in a triangle, by a formula that suits a thin one too."""
    half = (gaps + reach + others) / 2
    a, b, c, d = np.sqrt(np.maximum(sine([half - gaps, half - reach, half - others, half]), 0))
    return np.where((half >= gaps) & (half >= reach), np.pi - 2 * np.arctan2(c * d, a * b), -1)


def _distinct(tables: Iterable[Table], size: int) -> sparse.csr_array:
    found, width = set[bytes](), (size + 7) // 8
    for table in tables:
        found.update(np.packbits(table, axis=1).view(f"V{width}").ravel().tolist())
        require(len(found) * size <= MAX_CELLS, "its witness has too many sets to list")
    packed = np.frombuffer(b"".join(found), np.uint8).reshape(-1, width)
    parts = np.array_split(packed, 1 + packed.size // 2**20)
    sets = [sparse.csr_array(np.unpackbits(part, axis=1, count=size).view(bool)) for part in parts]
    return sparse.vstack(sets, format="csr", dtype=float)
