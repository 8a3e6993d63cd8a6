"""The centres worth considering at a radius, each with the rows that it serves."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from coreset_bench.model import Floats, Points, Problem, chunks
from coreset_bench.model.argument import Arrays
from coreset_bench.optimum.budget import Budget
from coreset_bench.optimum.kcenter.decision._sets import Sets
from coreset_bench.optimum.kcenter.decision._sweep import Sweep
from coreset_bench.optimum.kcenter.demand import SAFETY, Demand

CandidateSets: TypeAlias = tuple[Sets, Floats]

MAX_ENTRIES = 30_000_000  # of all sets together; more is given up on
BATCH_SETS = 16_384
BATCH_STEPS = 10_000_000  # The clock is read between batches.


class Lister(NamedTuple):
    sets: Callable[[Demand, float, Budget], CandidateSets | None]
    arrays: Arrays | None
    """How a certificate's check lists them, if it can."""


def free(problem: Problem) -> Lister:
    """Free centres: those that the space lists, or on a line, in the plane or on the sphere."""
    return Lister(_anywhere, {"candidates": "rims"} if has_rims(problem) else None)


def at(
    sites: Points, spread: Floats | None = None, kind: str = "sites", **arrays: Floats
) -> Lister:
    """A site with a `spread` stands for any place that near to it."""
    return Lister(partial(_among, sites, spread=spread), {"candidates": kind, **arrays})


def has_rims(problem: Problem) -> bool:
    """A ball's edge is a curve: on a line, in the plane or on the sphere."""
    space = problem.space
    on_globe = space.embedding and space.embedding.to_vectors(problem.points[:1]).shape[1] == 3
    return bool((space.norm and problem.d <= 2) or on_globe)


def _anywhere(demand: Demand, radius: float, budget: Budget) -> CandidateSets | None:
    if listed := demand.space.candidates:
        reach = demand.reach(radius * SAFETY)
        places = np.asarray(listed(demand.points, reach), np.float64)
        rounding = 1e-12 * reach.max() + 4 * np.spacing(np.abs(places).max())
        return _among(places, demand, radius, budget, np.full(len(places), rounding))
    return _maximal(_swept(demand, radius, budget), budget)


def _among(
    sites: Points, demand: Demand, radius: float, budget: Budget, spread: Floats | None = None
) -> CandidateSets | None:
    def batches() -> Iterator[CandidateSets]:
        reach = demand.reach(radius * SAFETY)[:, None]
        for part in chunks(len(sites), max(len(demand), 64)):
            centers = np.asarray(sites[part], np.float64)
            gaps = demand.space.passes.pairwise(demand.points, centers)
            budget.spend(demand.pass_steps(len(centers)) + 6 * gaps.size)
            serves = gaps <= (reach if spread is None else (reach + spread[part]) * SAFETY)
            yield Sets.from_table(serves).flipped(), centers

    return _maximal(batches(), budget)


def _swept(demand: Demand, radius: float, budget: Budget) -> Iterator[CandidateSets]:
    m, d = demand.points.shape
    embedding = None if demand.space.norm else demand.space.embedding
    order = np.argsort(demand.points[:, 0], kind="stable")  # Near rims make like sets.
    reach = demand.reach(radius * SAFETY)
    if embedding:
        vectors, angles = embedding.to_vectors(demand.points), embedding.angle(reach)
        sweep = Sweep(vectors, np.minimum(angles, np.pi), sphere=True)
    else:
        plane = np.pad(demand.points, ((0, 0), (0, 1))) if d == 1 else demand.points
        sweep = Sweep(plane, reach, square=d == 1 or demand.space.is_cubic)
    capacity, rim_steps = max(BATCH_SETS, m + 1), 3 * m + 3000
    starts, places = np.empty(capacity + 1, np.int64), np.empty((capacity, 3))
    rows = np.empty(max(1 << 20, m * (m + 1)), np.int32)
    while len(order):
        walked, made = sweep.walk(order[: 1 + BATCH_STEPS // rim_steps], starts, rows, places)
        budget.spend(walked * rim_steps + 200 * made + starts[made])
        centers = embedding.from_vectors(places[:made]) if embedding else places[:made, :d]
        yield Sets(starts[: made + 1], rows, m), centers
        order = order[walked:]


def _maximal(batches: Iterable[CandidateSets], budget: Budget) -> CandidateSets | None:
    """Drop every candidate whose rows another one serves too."""
    held: list[CandidateSets] = []
    merged_entries = 0
    for batch in batches:
        entries = sum(sets.entries for sets, _ in held)
        if held and (budget.exhausted or entries > MAX_ENTRIES):
            return None
        if entries > 2 * merged_entries + 2_000_000:
            held = [_merged(held, budget)]
            merged_entries = held[0][0].entries
        held.append(_merged([batch], budget))
    return held[0] if len(held) == 1 else _merged(held, budget)


def _merged(batches: list[CandidateSets], budget: Budget) -> CandidateSets:
    sets = Sets.joined([sets for sets, _ in batches])
    keep = sets.extremes(True, budget)
    return sets.restricted(keep), np.concatenate([centers for _, centers in batches])[keep]
