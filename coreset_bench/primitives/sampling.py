"""Ways of picking rows that the core and the plugins share."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coreset_bench.kernels import Floats, Indices, Picks
from coreset_bench.kernels.deadline import interruptibly
from coreset_bench.kernels.plain import joined
from coreset_bench.model import Problem
from coreset_bench.primitives.rounding import rounding

FEW_ROWS = 256


def draw_rows(problem: Problem, count: int, rng: np.random.Generator) -> Indices:
    """Rows with replacement, each with probability ∝ its weight."""
    if problem.given_weights is None:
        return rng.integers(problem.n, size=count)
    return draw_by(problem.weights, count, rng)


def draw_by(chances: Floats, count: int, rng: np.random.Generator) -> Indices:
    """Positions with replacement, each with probability ∝ its entry."""
    totals = np.cumsum(chances)
    rows: Indices = np.searchsorted(totals[:-1], rng.random(count) * totals[-1], side="right")
    return rows


def first_pick(problem: Problem, rng: np.random.Generator) -> int:
    """Where farthest-first starts: at the row of largest scale, or else at a random one."""
    if problem.given_scales is None:
        return int(draw_rows(problem, 1, rng)[0])
    return int(problem.scales.argmax())


def farthest_first(problem: Problem, count: int, first: int = 0) -> tuple[Indices, Floats]:
    """Up to `count` rows, each the farthest from those before, and how far each one was.

    It starts at row `first`, at distance infinity, or from the fixed centres if there are any.
    It stops early once every row is at distance 0.
    """
    return joined(traverse(problem, count, first))


def beyond(radius: float) -> float:
    """The floor at which `traverse` stops with every row within this radius."""
    return math.nextafter(radius, math.inf)


def traverse(problem: Problem, count: int, first: int, floor: float = 0.0) -> Picks:
    """`farthest_first` as it goes, for as long as some row is at least `floor` away."""
    start = problem.fixed
    if start is None:
        yield np.array([first]), np.array([np.inf])
        start, count = np.asarray(problem.points[first : first + 1], np.float64), count - 1
    yield from problem.space.passes.traverse(
        problem.points, count, start, problem.given_scales, floor
    )


def farthest_first_factor(scales: Floats) -> float:
    """A row picked at distance R shares a centre with an earlier pick only at radius ≥ R / this.

    Let the two need the radius ρ, and t be the earlier one's scale over the later one's. The
    triangle inequality gives R ≤ ρ(1 + 1/t). If t < 1, the earlier one was still the farther
    when it was picked, which gives R ≤ ρ(1 + t)/(1 − t). One of the two factors is at most 3.
    """
    return min(3.0, 1 + float(scales.max()) / float(scales.min()))


def proves_by_traversal(problem: Problem) -> bool:
    """Farthest-first bounds OPT in a metric, and in the cosine distance, whose root is one."""
    return problem.space.metric or problem.space.is_angular


def traversal_factor(problem: Problem, rows: Indices | slice = slice(None)) -> float:
    """`farthest_first_factor`, in any space that `proves_by_traversal`."""
    if problem.space.is_angular:
        return farthest_first_factor(np.sqrt(problem.scales[rows])) ** 2
    return farthest_first_factor(problem.scales[rows])


def sharing_radii(problem: Problem, rows: Indices, radii: Floats) -> Floats:
    """At less than its own, none of these picks shares a centre with an earlier one."""
    if problem.space.is_angular and len(rows):  # The directions are rounded.
        drift = rounding(problem.d) * float(problem.scales[rows].max()) ** 0.5
        radii = np.maximum(np.sqrt(radii) - drift, 0) ** 2
    return radii / traversal_factor(problem, rows)


def first_seed(problem: Problem, rng: np.random.Generator) -> Indices:
    """One row drawn by its mass in the sum, or none if there are fixed centres to start from."""
    count = int(problem.fixed is None)
    if problem.given_scales is None:
        return draw_rows(problem, count, rng)
    return draw_by(problem.masses, count, rng)


def seeding(problem: Problem, count: int, rng: np.random.Generator) -> Indices:
    """Up to `count` rows, each drawn with probability ∝ its share of the cost so far."""
    power = problem.objective.power or 1
    weights = problem.given_weights if problem.given_scales is None else problem.masses
    first = first_seed(problem, rng)
    start = problem.with_fixed(problem.points[first])
    draws = rng.random(count - len(first))
    rest = problem.space.passes.seeding(problem.points, draws, start, power, weights)
    return np.concatenate([first, rest])


def largest(values: Floats, count: int) -> Indices:
    """The places of the `count` largest, in order; of equal values, the first."""
    if count >= len(values):
        return np.arange(len(values))
    places = np.flatnonzero(values >= np.partition(values, -count)[-count])
    if len(places) > count:
        places = np.sort(places[np.argsort(-values[places], kind="stable")[:count]])
    return places


def shuffled_rows(problem: Problem, rng: np.random.Generator, count: int | None = None) -> Indices:
    if count is not None and count < problem.n:
        return rng.choice(problem.n, count, replace=False)
    return interruptibly(30 * problem.n, lambda: rng.permutation(problem.n))


def distinct_rows(table: NDArray[Any]) -> NDArray[Any]:
    """Each row's first copy, in order, for a table of 64-bit numbers.

    Sorting many whole rows is slow, so only those that share a checksum with another are sorted.
    """
    keep = np.zeros(len(table), np.bool_)
    if len(table) > FEW_ROWS:
        factors = np.random.default_rng(0).integers(2**63, size=table.shape[1], dtype=np.uint64)
        parts = (
            np.add(part, 0, order="C") for part in np.array_split(table, 1 + (table.size >> 17))
        )
        sums = np.concatenate([part.view(np.uint64) @ (factors | 1) for part in parts])
        _, groups, counts = np.unique(sums, return_inverse=True, return_counts=True)
        if (keep := counts[groups] == 1).all():
            return np.ascontiguousarray(table)
    packed = np.ascontiguousarray(table + 0)  # −0.0 becomes 0.0.
    keys = packed.view(f"V{8 * packed.shape[1]}")[:, 0]
    if len(packed) <= FEW_ROWS and len(set(keys.tolist())) == len(keys):
        return packed
    shared = np.flatnonzero(~keep)
    keep[shared[np.unique(keys[shared], return_index=True)[1]]] = True
    return packed.compress(keep, axis=0)
