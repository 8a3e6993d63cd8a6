"""Runs independent tasks on a thread each, as one task of the scheduler."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from coreset_bench.kernels import thread_count, use_threads
from coreset_bench.kernels.deadline import interruptibly
from coreset_bench.optimum.budget import Budget
from coreset_bench.optimum.scheduler import Task
from coreset_bench.primitives.blas import one_blas_thread

PIECE_STEPS = 1e8


def lanes_for(budget: Budget) -> int:
    """Counted work gets one, since its answer must not depend on the number of threads."""
    return thread_count() if budget.deadline < math.inf else 1


def side_by_side(tasks: Sequence[Task], budget: Budget) -> Task:
    """It counts the work of the busiest. The tasks may share nothing that they change."""
    piece = PIECE_STEPS if budget.deadline < math.inf else 0.0
    dues, owed = dict.fromkeys(tasks, 0.0), 0.0
    while dues:
        yield owed + (due := max(dues.values()))
        outcomes = interruptibly(max(due, piece), partial(_advance_all, dues, max(due, piece)))
        owed = max(done for done, _ in outcomes) - due
        pairs = zip(dues, outcomes, strict=True)
        dues = {task: steps for task, (_, steps) in pairs if steps is not None}
    yield owed


def _advance_all(dues: dict[Task, float], piece: float) -> list[tuple[float, float | None]]:
    advance = partial(_advance, piece)
    with one_blas_thread():
        if len(dues) == 1:
            return list(map(advance, dues, dues.values()))
        with ThreadPoolExecutor(len(dues)) as pool:
            return list(pool.map(advance, dues, dues.values()))


def _advance(piece: float, task: Task, done: float) -> tuple[float, float | None]:
    """Do the work that is due, and any more that fits. It returns that and the next, if any."""
    with use_threads(1):
        while (steps := next(task, None)) is not None and done + steps <= piece:
            done += steps
    return done, steps
