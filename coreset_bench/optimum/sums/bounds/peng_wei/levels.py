"""Levels of ever larger parts, each of which joins some of the last level's.

A part's proof replaces theirs as soon as it is better, so a level need not finish to count.
"""

import math
from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from coreset_bench.model import Problem
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.lanes import lanes_for, side_by_side
from coreset_bench.optimum.scheduler import Method, Task
from coreset_bench.optimum.sums.bounds.parts import has_formula
from coreset_bench.optimum.sums.bounds.peng_wei.dealing import places_of
from coreset_bench.optimum.sums.bounds.peng_wei.ledger import Ledger
from coreset_bench.optimum.sums.bounds.peng_wei.pairs import pairs_for
from coreset_bench.optimum.sums.bounds.peng_wei.part import LEAST_STEPS, PartWork, part_steps
from coreset_bench.optimum.sums.bounds.reductions import EASY_DIMENSIONS, has_boxes
from coreset_bench.optimum.sums.costs import edge_loss
from coreset_bench.primitives.work import pass_steps

MAX_K = 256
MIN_ROWS, MIN_ROWS_PER_CENTER = 200, 5  # Of a part, which has up to twice as many at first.
MAX_ROWS = 4096
MAX_CELLS = 1 << 25  # Of the parts that are worked on at once; a cell takes up to 40 bytes.
CUT_ROWS, CUT_ROWS_PER_CENTER = 300, 16  # Smaller parts gain more from growing than from cuts.
PLAIN_STEPS, FEW_CUT_STEPS, CUT_STEPS = 24, 35, 90
GROWTH = 12  # The most by which a level's work exceeds the last one's.
SHARE = 5.0  # Against 1 for the search for centres.
USABLE = 0.8  # Of the budget that is left.
BOXES_FIRST, BOXES_GAP = 0.15, 0.1


def applies(incumbent: Incumbent) -> bool:
    problem = incumbent.problem
    fits = problem.objective.power in (1, 2) and problem.space.metric and problem.sites is None
    return fits and problem.k <= min(MAX_K, problem.n - 2) and not has_formula(incumbent)


def _has_easy_boxes(problem: Problem) -> bool:
    return has_boxes(problem) and problem.d <= EASY_DIMENSIONS


def _start(incumbent: Incumbent) -> float:
    """In few dimensions the box bound is nearly always the better, so it goes first."""
    if not _has_easy_boxes(incumbent.problem):
        return 0.0
    return BOXES_FIRST * min(incumbent.budget.affordable_steps, 1e11)


def seek(incumbent: Incumbent, rng: np.random.Generator) -> Task:
    problem, budget = incumbent.problem, incumbent.budget
    if _has_easy_boxes(problem) and incumbent.gap < BOXES_GAP:
        return
    count = _most_parts(problem)
    rows, weights = yield from places_of(problem, incumbent.centers, count, rng)
    yield 2 * pass_steps(problem)
    edge = edge_loss(problem, problem.nearest(incumbent.centers)[0])
    ledger, threads = Ledger(problem, rows, weights, edge), lanes_for(budget)
    work, cutting, is_last = _least_work(incumbent), False, False
    while not (yield from Level(incumbent, ledger, count, cutting, threads).task(work, rng)):
        if is_last:
            return
        # A level leaves the next one several times its own work, or takes all that is left.
        left = USABLE * budget.affordable_steps
        work = left if (is_last := left < 4 * GROWTH * work) else GROWTH * work
        count, cutting = _level(problem, len(rows), count, work, threads)


def _most_parts(problem: Problem) -> int:
    smallest = max(MIN_ROWS, MIN_ROWS_PER_CENTER * problem.k)
    return 1 << max(0, math.floor(math.log2(problem.n / smallest)))


def _least_work(incumbent: Incumbent) -> float:
    """Of the first level."""
    problem, count = incumbent.problem, _most_parts(incumbent.problem)
    each = part_steps(problem, problem.n / count, LEAST_STEPS, cutting=False)
    return math.ceil(count / lanes_for(incumbent.budget)) * each


def suffices(incumbent: Incumbent) -> bool:
    """It is in time to reach every row, so that no cruder bound is needed in its place."""
    in_time = BEYOND_BOXES.applies(incumbent) and incumbent.budget.affordable_steps
    return in_time > 1.5 * _least_work(incumbent)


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


@dataclass
class Level:
    incumbent: Incumbent
    ledger: Ledger
    count: int
    cutting: bool
    threads: int
    _fresh: int = 0

    def task(self, work: float, rng: np.random.Generator) -> Generator[float, None, bool]:
        """It returns whether no later level could do better."""
        problem, size = self.incumbent.problem, len(self.ledger.rows) / self.count
        yield 2 * pass_steps(problem)
        centers = self.incumbent.centers
        distances = problem.nearest(centers)[0]
        counted = problem.counted_weights(distances) / problem.weights * problem.masses
        pairs = pairs_for(problem, distances / problem.scales, counted)
        edge, stalled = edge_loss(problem, distances), self.cutting
        lanes = max(1, min(self.threads, int(MAX_CELLS / size**2)))
        for first in range(0, self.count, lanes):
            places = [
                slice(at, None, self.count) for at in range(self.count)[first : first + lanes]
            ]
            parts = [PartWork(self.ledger.part(each), pairs, centers, edge) for each in places]
            left = min(work, USABLE * self.incumbent.budget.affordable_steps)
            allowance = left / math.ceil((self.count - first) / lanes)
            tasks = [each.task(allowance, self.cutting, rng.spawn(1)[0]) for each in parts]
            for steps in side_by_side(tasks, self.incumbent.budget):
                self._enter(places, parts, first + lanes)
                work -= steps
                yield steps
            self._enter(places, parts, first + lanes)
            stalled &= all(each.stalled for each in parts)
        return stalled and (self.count == 1 or 2 * size > MAX_ROWS)

    def _enter(self, places: list[slice], parts: list[PartWork], done: int) -> None:
        for each, part in zip(places, parts, strict=True):
            if part.proof:
                self.ledger.enter(each, part.part, part.proof)
                part.proof, self._fresh = None, self._fresh + 1
        # Adding up reads every place, so many small parts wait for one another.
        if self._fresh and (32 * self._fresh >= self.count or done >= self.count):
            self._fresh = 0
            self.incumbent.prove(
                self.ledger.bound(), "semidefinite" + ", in parts" * (self.count > 1)
            )


BEYOND_BOXES = Method(lambda each: applies(each) and not _has_easy_boxes(each.problem), seek)
BOUND = Method(applies, seek, lambda incumbent: SHARE, _start)
