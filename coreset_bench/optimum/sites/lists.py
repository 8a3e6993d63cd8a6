"""For each site, the rows that have it within their reach. That is about n/k of them."""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coreset_bench.kernels import chunks
from coreset_bench.kernels.plain import Pairs
from coreset_bench.model import Floats, Indices, Problem
from coreset_bench.optimum.sums.bounds._offers import Offers, listed_profits
from coreset_bench.optimum.sums.bounds.site_costs import SiteCosts
from coreset_bench.optimum.sums.neighbours import Neighbours
from coreset_bench.primitives.work import CALL_STEPS, table_steps

MAX_ENTRIES = 36_000_000  # Of 12 bytes, and a search holds up to three copies.
FAR = 1e300  # A reach that takes in every finite distance.
EVERY_PAIR = 2e7  # Up to so many, it is quickest to measure them all.
PIECE_STEPS = 2e7


class Lists(NamedTuple):
    starts: Indices
    rows: NDArray[np.int32]
    values: Floats
    """Scaled distances, or costs."""

    def as_costs(self, problem: Problem) -> "Lists":
        """It overwrites the distances."""
        for part in chunks(len(self.rows)):
            weights = problem.weights[self.rows[part]]
            self.values[part] = problem.objective.losses(self.values[part]) * weights
        return self


def listed(
    problem: Problem, sites: Floats, reaches: Floats, rng: np.random.Generator
) -> Generator[float, None, Lists | None]:
    """`reaches` are scaled, and the lists may hold a few rows just beyond. None is too many."""
    room, size, due = min(MAX_ENTRIES, problem.n * len(sites)) + 1, 0, 20.0 * CALL_STEPS
    owners, rows, values = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room)
    plain = np.minimum(reaches / problem.scales * (1 + 1e-12), FAR)
    for near, theirs, distances in _pairs(problem, sites, plain, rng):
        if (end := size + len(near)) >= room:
            return None
        owners[size:end], rows[size:end] = near, theirs
        values[size:end] = distances * problem.scales[theirs]
        size, due = end, due + _steps(problem, len(near))
        if due > PIECE_STEPS:
            yield due
            due = 0.0
    yield due + 10 * size + (0 if _is_sifted(problem, sites) else _table_steps(problem, sites))
    return _by_site(owners[:size], rows[:size], values[:size], len(sites))


def _is_sifted(problem: Problem, sites: Floats) -> bool:
    space = problem.space
    return space.metric and not space.lookup and problem.n * len(sites) > EVERY_PAIR


def _pairs(problem: Problem, sites: Floats, reaches: Floats, rng: np.random.Generator) -> Pairs:
    within = problem.space.passes.within
    if not _is_sifted(problem, sites):
        yield from within(problem.points, sites, reaches)
        return
    for places, rows in Neighbours(problem, sites, rng).groups(np.arange(len(sites)), reaches):
        for near, theirs, distances in within(problem.points[rows], sites[places], reaches[rows]):
            yield places[near], rows[theirs], distances


def _steps(problem: Problem, entries: int) -> float:
    """A path is searched for each entry, and each search first clears every node."""
    if (edges := problem.space.edges) is None:
        return 10 * CALL_STEPS + 30 * entries
    return float(25 * CALL_STEPS + 3 * edges.shape[0] + 250 * entries)


def _table_steps(problem: Problem, sites: Floats) -> float:
    return table_steps(problem, len(sites)) if problem.space.edges is None else 0.0


def _by_site(
    owners: NDArray[np.int32], rows: NDArray[np.int32], values: Floats, count: int
) -> Lists:
    sizes = sum(np.bincount(owners[part], minlength=count) for part in chunks(len(owners) + 1))
    if (owners[1:] < owners[:-1]).any():
        # numpy sorts 16-bit keys by radix.
        order = np.argsort(owners.astype(np.min_scalar_type(count)), kind="stable")
        rows, values = rows[order], values[order]
    return Lists(np.append(0, np.cumsum(sizes)), rows, values)


class ListedCosts(SiteCosts):
    """Its profits are right only at multipliers up to what each row costs at its reach."""

    def __init__(self, problem: Problem, sites: Floats, lists: Lists, are_whole: bool) -> None:
        super().__init__(problem, sites, are_whole)
        self._lists, self._sizes = lists.as_costs(problem), np.diff(lists.starts)

    def profits(self, multipliers: Floats, chosen: Indices) -> Generator[float, None, Floats]:
        yield 2 * CALL_STEPS + float(self._sizes[chosen].sum())
        return listed_profits(*self._lists, chosen, multipliers)

    def offers(
        self, chosen: Indices, limits: Floats, capacity: int
    ) -> Generator[float, None, tuple[Offers, Indices]]:
        entries = int(self._sizes[chosen].sum())
        yield 3 * CALL_STEPS + 3.0 * entries
        offers = Offers(limits, len(chosen), min(entries, capacity) + 1)
        offers.add_listed(*self._lists, chosen)
        return offers, np.arange(offers.count)


def cost_at(problem: Problem, reaches: Floats) -> Floats:
    """The least that each row costs at a site that does not list it."""
    if problem.objective.within is not None:
        return np.array(problem.weights)
    with np.errstate(over="ignore"):
        return problem.objective.losses(reaches) * problem.weights
