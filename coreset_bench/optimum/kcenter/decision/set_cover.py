"""Can k centres serve a working set within a radius? By set cover, and along a line.

Covers are sought by the swaps in _cover.pyx, and refuted in branching.py.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from coreset_bench.model import Floats
from coreset_bench.optimum.budget import Budget
from coreset_bench.optimum.kcenter.arguments import packed
from coreset_bench.optimum.kcenter.decision._swaps import Swaps
from coreset_bench.optimum.kcenter.decision.branching import CoverNode, branch
from coreset_bench.optimum.kcenter.decision.candidates import Lister
from coreset_bench.optimum.kcenter.decision.cover_tree import LEAF, CoverTree
from coreset_bench.optimum.kcenter.demand import SAFETY, Demand, Verdict

MAX_COVER_ROWS = 12_000


# What the solvers have learned of each row: how hard it is to cover, its multiplier in the
# relaxation, and for how many questions running it has played no part.
WARM_START = np.dtype([("penalty", float), ("multiplier", float), ("idle", np.int64)])
WarmStart: TypeAlias = NDArray[np.void]


@dataclass(frozen=True, eq=False)
class Question:
    demand: Demand
    k: int
    radius: float
    hint: Floats
    """Centres to start from."""
    warm_start: WarmStart
    """Updated in place."""
    rng: np.random.Generator
    thorough: bool
    """If not, a solver may stop at a fractional cover, so that the rows it neglects are added."""


Solver: TypeAlias = Callable[[Question, Budget], Verdict]


def along_line(question: Question, budget: Budget) -> Verdict:
    """Free centres on a line, with no outliers: put each as far right as the next row allows."""
    at = question.demand.points[:, 0]
    reach = question.demand.reach(question.radius * SAFETY) + 2 * np.spacing(np.abs(at))
    order = np.argsort(at + reach, kind="stable")
    ends, latest_start = (at + reach)[order], np.maximum.accumulate((at - reach)[order])
    budget.spend(30 * len(at) + 2e3 * question.k)
    picks = [0]
    while (row := int(latest_start.searchsorted(ends[picks[-1]], side="right"))) < len(at):
        picks.append(row)
        if len(picks) > question.k:
            return Verdict(
                False, witness=order[picks], argument=packed(question.demand.rows[order[picks]])
            )
    return Verdict(True, ends[picks, None])


def by_cover(lister: Lister, question: Question, budget: Budget) -> Verdict:
    """Set cover over the maximal candidates: swaps, then the relaxation, then branching."""
    demand, k = question.demand, question.k
    if len(demand) > MAX_COVER_ROWS or not (found := lister.sets(demand, question.radius, budget)):
        return Verdict(None)
    sets, centers = found
    if sets.count == 0:
        every = np.arange(len(demand))
        tree = CoverTree(every)
        tree.add(LEAF)
        return Verdict(False, witness=every, argument=tree.argument(lister, demand))
    warm_start = question.warm_start
    root = CoverNode.root(sets, k, demand.outlier_budget, demand.weights, warm_start["multiplier"])
    root = root.thinned(budget)
    root = root.thinned(budget) if demand.outlier_budget == 0 else root
    core, entries = root.row_numbers, root.sets.entries
    root = replace(root, tree=(tree := CoverTree(core)))
    warm_start["idle"] += 1
    warm_start["idle"][core] = 0
    penalties = root.weights.copy() if demand.outlier_budget else warm_start["penalty"][core]
    swaps = Swaps(root.sets, root.weights, penalties, k, int(question.rng.integers(2**63)))
    swaps.start(demand.space.passes.nearest(demand.points[core], question.hint)[1])

    def swapped(steps: float) -> Verdict | None:
        done = swaps.search(demand.outlier_budget, budget.part(steps))
        warm_start["penalty"][core] = penalties
        return Verdict(True, centers[root.set_numbers[swaps.chosen]]) if done else None

    if verdict := swapped((40 if demand.outlier_budget else 1500) * entries + 2e5):
        return verdict
    if (relaxed := root.relaxed(40, budget)) is None:
        return Verdict(False, witness=core, argument=tree.argument(lister, demand))
    warm_start["multiplier"] = 0
    warm_start["multiplier"][core] = relaxed.multipliers
    if not question.thorough:
        used = relaxed.shares > 0.01
        return Verdict(None, centers[relaxed.set_numbers[used]], relaxed.shares[used])
    effort, waiting = 1000 * entries + 5e6, [relaxed]
    while waiting and not budget.exhausted:
        if verdict := swapped(effort):
            return verdict
        if solved := branch(waiting, budget.part(effort)):
            return Verdict(True, centers[list(solved.chosen) or [0]])
    return Verdict(None if waiting else False, witness=core, argument=tree.argument(lister, demand))
