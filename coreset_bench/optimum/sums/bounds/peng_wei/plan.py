"""Levels of ever larger parts, each of which joins some of the last level's.

A part's proof replaces theirs as soon as it is better, so a level need not finish to count.
"""

import math
from collections.abc import Callable

import numpy as np

from coreset_bench.model import Problem
from coreset_bench.optimum.budget import Budget
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.lanes import lanes_for
from coreset_bench.optimum.scheduler import Method, Task
from coreset_bench.optimum.sums.bounds.parts import has_formula
from coreset_bench.optimum.sums.bounds.peng_wei.dealing import part_count, places_of
from coreset_bench.optimum.sums.bounds.peng_wei.ledger import Ledger
from coreset_bench.optimum.sums.bounds.peng_wei.level import MAX_ROWS, Level
from coreset_bench.optimum.sums.bounds.peng_wei.part import LEAST_STEPS, part_steps
from coreset_bench.optimum.sums.bounds.peng_wei.record import Record
from coreset_bench.optimum.sums.bounds.reductions import EASY_DIMENSIONS, has_boxes
from coreset_bench.optimum.sums.costs import edge_loss
from coreset_bench.primitives.work import pass_steps

MAX_K = 256
CUT_ROWS, CUT_ROWS_PER_CENTER = 450, 16  # Smaller parts gain more from growing than from cuts.
FIRST_STEPS, PLAIN_STEPS, FEW_CUT_STEPS, CUT_STEPS = 12, 24, 35, 90
GROWTH = 12  # The most by which a level's work exceeds the last one's.
SHARE = 5.0  # Against 1 for the search for centres.
USABLE = 0.9  # Of the work that is expected to fit.
BOXES_FIRST, BOXES_LEAST = 0.06, 3e8  # A share of the work, and steps.
BOXES_LEAD, BOXES_GAP = 0.25, 0.02


def applies(incumbent: Incumbent) -> bool:
    problem = incumbent.problem
    fits = problem.objective.power in (1, 2) and problem.space.metric and problem.sites is None
    return fits and problem.k <= min(MAX_K, problem.n - 2) and not has_formula(incumbent)


def _has_easy_boxes(problem: Problem) -> bool:
    return has_boxes(problem) and problem.d <= EASY_DIMENSIONS


def _applies_beside_boxes(incumbent: Incumbent) -> bool:
    return applies(incumbent) and _has_easy_boxes(incumbent.problem)


def _start(incumbent: Incumbent) -> float:
    """In few dimensions the box bound is nearly always the better, so it goes first."""
    return max(BOXES_FIRST * min(incumbent.budget.affordable_steps, 1e11), BOXES_LEAST)


def _boxes_lead_within(incumbent: Incumbent, gap: float) -> bool:
    by_boxes = _has_easy_boxes(incumbent.problem) and "boxes" in incumbent.bracket.proof
    return by_boxes and incumbent.gap < gap


def _share_beside_boxes(incumbent: Incumbent) -> float:
    """It stays on while they lead, since for a few centres their relaxation is the weaker."""
    return 0.1 if _boxes_lead_within(incumbent, BOXES_LEAD) else 1.0


def seek(incumbent: Incumbent, rng: np.random.Generator) -> Task:
    # Its own pace takes in the time that the other methods get.
    own = Budget(seconds=incumbent.budget.seconds_left)

    def work_left() -> float:
        return USABLE * min(own.affordable_steps, incumbent.budget.steps * SHARE / (SHARE + 1))

    for steps in _levels(incumbent, work_left, rng):
        if _boxes_lead_within(incumbent, BOXES_GAP):
            return
        own.spend(steps)
        yield steps


def _levels(incumbent: Incumbent, work_left: Callable[[], float], rng: np.random.Generator) -> Task:
    problem, threads = incumbent.problem, lanes_for(incumbent.budget)
    rows, weights, merged = yield from places_of(problem, incumbent.centers, rng)
    yield 2 * pass_steps(problem)
    edge = edge_loss(problem, problem.nearest(incumbent.centers)[0])
    ledger, record = Ledger(problem, rows, weights, edge), Record(problem, rows, merged)
    count, cutting = part_count(problem, len(rows)), False
    work = _first_work(incumbent, len(rows), FIRST_STEPS)
    while True:
        level = Level(incumbent, ledger, record, count, cutting, threads, work_left)
        if (yield from level.task(work, rng)) or work == math.inf:
            return
        # A level leaves the next one several times its own work, or takes all that is left.
        work = math.inf if work_left() < 4 * GROWTH * work else GROWTH * work
        count, cutting = _level(problem, len(rows), count, min(work, work_left()), threads)


def _first_work(incumbent: Incumbent, places: int, steps: int) -> float:
    problem, count = incumbent.problem, part_count(incumbent.problem, places)
    each = part_steps(problem, places / count, steps, cutting=False)
    return math.ceil(count / lanes_for(incumbent.budget)) * each


def suffices(incumbent: Incumbent) -> bool:
    """It is in time to reach every row, so that no cruder bound is needed in its place."""
    in_time = BEYOND_BOXES.applies(incumbent) and incumbent.budget.affordable_steps
    return in_time > 1.5 * _first_work(incumbent, incumbent.problem.n, LEAST_STEPS)


def _level(problem: Problem, places: int, most: int, work: float, threads: int) -> tuple[int, bool]:
    """The number of parts that makes the best use of this work, and whether they get cuts."""
    counts = [most >> halved for halved in range(most.bit_length())]
    counts = [count for count in counts if places / count <= MAX_ROWS or count == most]

    def afforded(counts: list[int], steps: int, cutting: bool) -> list[int]:
        each = {count: part_steps(problem, places / count, steps, cutting) for count in counts}
        return [count for count in counts if math.ceil(count / threads) * each[count] <= work]

    enough = min(max(CUT_ROWS, CUT_ROWS_PER_CENTER * problem.k), places)
    large = [count for count in counts if places / count >= enough]
    if cut := afforded(large, CUT_STEPS, True) or afforded(large[:1], FEW_CUT_STEPS, True):
        return min(cut), True
    return min(afforded(counts, PLAIN_STEPS, False), default=most), False


BEYOND_BOXES = Method(lambda each: applies(each) and not _has_easy_boxes(each.problem), seek)
BOUNDS = (
    Method(suffices, seek, lambda each: SHARE),
    Method(_applies_beside_boxes, seek, _share_beside_boxes, _start),
)
