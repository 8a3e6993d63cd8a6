"""Small k-center problems, and their optima by exhaustion. Shares no geometry with the solver."""

from fractions import Fraction
from functools import cache
from itertools import combinations
from math import ceil

import numpy as np
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from coreset_bench import Space
from coreset_bench.registry import load_registry
from support.problems import build

MANHATTAN = Space("manhattan", lambda points, center: abs(points - center).sum(axis=1), metric=True)
KM = 6371.0088


@st.composite
def problems(draw, space, centers, dimensions=(1, 2, 2, 3), fixed=True):
    """With ties, duplicates and collinear points; with copies, scales, outliers, fixed centres."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    sphere = space == "haversine"
    n, d = rng.integers(1, 8 if sphere else 9), 2 if sphere else rng.choice(dimensions)
    lattice = rng.integers(-2, 3, (n + 1, d)).astype(float)
    points = [lattice, rng.uniform(-2, 2, (n + 1, d)), lattice[:, :1] * np.ones(d)][rng.integers(3)]
    if sphere:
        points = points * rng.choice([0.01, 1, 1]) * [45, 90]
    kind = rng.choice(["plain", "copies", "scales"])
    weights = (
        None if kind == "plain" else rng.choice([[1, 2, 3], [0.5, 1.25, 8]][rng.integers(2)], n)
    )
    registry = load_registry()
    return build(
        points[:n],
        int(rng.integers(1, 4)),
        registry.space("weighted", base=space) if kind == "scales" else registry.space(space),
        weights=weights,
        centers=centers,
        gamma=float(rng.choice([1, 1, 0.75, 0.5])),
        fixed=points[n:] if fixed and rng.random() < 0.2 else None,
    )


def brute_force(problem, rows=None):
    """OPT of some rows, which may drop as much weight as the whole problem, and use any site."""
    total = Fraction(float(problem.weights.sum()))
    kept = Fraction(str(problem.gamma)) * total
    spare = total - (ceil(kept) if (problem.weights % 1 == 0).all() else kept)
    rows = tuple(range(problem.n) if rows is None else map(int, rows))

    def cost_at(group, places):
        group = list(group)
        return (_table(problem, problem.points[group], places) * problem.scales[group, None]).max(
            axis=0
        )

    @cache
    def one(group):
        if problem.centers == "points":
            return cost_at(group, problem.points).min()
        size = {"linf": 2, "sphere": problem.n}.get(problem.space.shape, problem.d + 1)
        if len(group) > size:  # Helly's theorem
            return max(map(one, combinations(group, size)))
        places = _tight_places(problem, problem.points[list(group)], problem.scales[list(group)])
        return cost_at(group, places).min()

    @cache
    def best(rest, k):
        if not rest or not k:
            return np.inf if rest else 0.0
        return min(
            max(one((rest[0], *others)), best(tuple(r for r in rest[1:] if r not in others), k - 1))
            for others in _subsets(rest[1:])
        )

    def with_fixed(rest):
        if problem.fixed is None:
            return best(rest, problem.k)
        near = sorted(rest, key=lambda row: cost_at([row], problem.fixed).min())
        return min(
            max(
                [cost_at([row], problem.fixed).min() for row in near[:cut]]
                + [best(tuple(sorted(near[cut:])), problem.k)]
            )
            for cut in range(len(near) + 1)
        )

    return min(
        with_fixed(tuple(row for row in rows if row not in dropped))
        for dropped in _subsets(rows)
        if problem.weights[list(dropped)].sum() <= spare
    )


def _subsets(items):
    return (subset for size in range(len(items) + 1) for subset in combinations(items, size))


def _table(problem, points, places):
    if problem.space.shape == "sphere":
        return _arcs(_unit(points), places if places.shape[1] == 3 else _unit(places))
    if problem.space.shape == "cosine":
        return cdist(points, places, "cosine")
    order = {"linf": np.inf, "euclidean": 2, None: 1}[problem.space.shape]
    return np.linalg.norm(points[:, None] - places, order, axis=2)


def _unit(places):
    lat, lon = np.radians(places).T
    return np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


def _arcs(a, b):
    apart, together = (np.linalg.norm(a[:, None] + sign * b, axis=2) for sign in (-1, 1))
    return 2 * KM * np.arctan2(apart, together)


def _tight_places(problem, points, scales):
    """Places that are equally far from some of the points. The best centre is among them."""
    groups = [list(group) for group in _subsets(range(len(points))) if group]
    if problem.space.shape == "sphere":
        found = (
            _on_sphere(_unit(points[g]).tobytes(), scales[g].tobytes())
            for g in groups
            if len(g) < 4
        )
        return np.vstack(list(found))
    if problem.space.shape == "linf":
        return np.average(points, axis=0, weights=scales)[None]
    return np.vstack([_in_span(points[group], scales[group]) for group in groups])


def _in_span(points, scales):
    """Solve |x − p|² = t/s² for every point: x is linear in t, and t solves a quadratic."""
    edges, soft = points[1:] - points[0], scales**-2.0
    if not len(edges) or np.linalg.matrix_rank(edges, 1e-9) < len(edges):
        return points
    solve = np.linalg.pinv(edges)
    base, slope = solve @ (edges**2).sum(axis=1) / 2, solve @ (soft[0] - soft[1:]) / 2
    roots = np.roots([slope @ slope, 2 * base @ slope - soft[0], base @ base]).real
    return points[0] + base + roots[:, None] * slope


@cache
def _on_sphere(vectors, scales):
    vectors, scales = np.frombuffer(vectors).reshape(-1, 3), np.frombuffer(scales)
    if len(vectors) == 1:
        return np.vstack([vectors, -vectors])
    if len(vectors) == 2:  # Either way round the great circle
        a, b = vectors
        angle, side = _arcs(a[None], b[None])[0, 0] / KM, b - (a @ b) * a
        if np.linalg.norm(side) < 1e-9:
            side = np.cross(a, [0.3, 0.5, 0.7])
        turns = np.array([angle, angle - 2 * np.pi])[:, None] * scales[1] / scales.sum()
        return np.cos(turns) * a + np.sin(turns) * side / np.linalg.norm(side)
    left, sizes, right = np.linalg.svd(vectors)
    flat = sizes[2] < 1e-9
    if sizes[1] < 1e-9:
        return vectors

    def place(radii):
        """x with x·p = cos(r/s), and what keeps it from being a solution on the sphere."""
        parts = np.cos(radii[:, None] / scales) @ left
        if flat:
            x = parts[:, :2] / sizes[:2] @ right[:2]
            lift = np.sqrt(np.maximum(0, 1 - (x**2).sum(axis=1)))
            return x + lift[:, None] * right[2], parts[:, 2]
        x = parts / sizes @ right
        return x, (x**2).sum(axis=1) - 1

    grid = np.geomspace(1e-4, np.pi * scales.min(), 20_000)
    miss = place(grid)[1]
    crossings = np.flatnonzero(miss[:-1] * miss[1:] <= 0)[:8]
    low, high = grid[crossings], grid[crossings + 1]
    for _ in range(35):
        middle = (low + high) / 2
        same = place(middle)[1] * miss[crossings] > 0
        low, high = np.where(same, middle, low), np.where(same, high, middle)
    x = place(low)[0]
    mirrored = x - 2 * (x @ right[2])[:, None] * right[2]
    x = np.vstack([x, mirrored, right[2], -right[2]])
    return x / np.linalg.norm(x, axis=1)[:, None].clip(1e-300)
