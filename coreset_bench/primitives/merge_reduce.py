"""The merge-and-reduce tree (Har-Peled and Mazumdar, 2004): any summary algorithm, on a stream."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from coreset_bench.errors import InputError, Unfit
from coreset_bench.kernels import Floats, Indices
from coreset_bench.model import Algorithm, Problem
from coreset_bench.model.answers import Summary, checked_answer
from coreset_bench.primitives.summaries import KEPT_ALL, summary_problem

LAST_SHARE = 0.5  # Of ε, for the reduction that makes one summary of all the levels.
ROUNDING = 1e-10  # Of a total weight.


@dataclass(frozen=True, eq=False)
class Segment:
    """Weighted points that stand for a part of the stream."""

    problem: Problem
    start: int
    """The number of that part's first row."""
    rows: Indices | range | None
    """Each point's row, counted from `start`; None where the points are not rows."""


class Tree:
    """Holds one summary a level. Two of a level are merged, reduced and carried to the next.

    All of a stream's outliers may lie in one part. So an algorithm that keeps outliers gets the
    whole stream's budget for each part, and rows wait until they weigh twice that. The budget is
    a share of `total_weight`; if that is not known, they all wait for the end.
    """

    def __init__(
        self,
        algorithm: Algorithm,
        seed: int,
        leaf: int | None = None,
        total_weight: float | None = None,
    ) -> None:
        self.algorithm = algorithm
        self.seed = seed
        self.leaf = leaf
        """Rows wait until there are this many."""
        self.total_weight = total_weight
        self.levels: dict[int, Segment] = {}
        self.waiting: list[Segment] = []
        self.waiting_rows, self.waiting_weight = 0, 0.0
        self.rows_seen = 0

    def leaf_rows(self, d: int) -> int:
        cells = self.algorithm.innermost.leaf_cells
        return self.leaf or max(cells // d, 4 * (self.algorithm.params.get("size") or 256))

    def push(self, problem: Problem, start: int) -> None:
        """Take the rows from `start` on. No reference to their arrays is kept."""
        if reason := self.algorithm.needs.refusal(problem):
            raise Unfit(f"{self.algorithm.name} {reason}")
        rows = range(problem.n) if problem.source_rows is None else problem.source_rows
        segment = Segment(problem.detached(), start, rows)
        if self._is_leaf(problem, problem.n, problem.total_weight):
            self._carry([segment], 0)
        else:
            self._wait(_joined([segment]))
        self.rows_seen += problem.n

    def absorb(self, other: "Tree", shift: int = 0) -> None:
        """Take what another tree holds, with `shift` added to its row numbers."""
        levels, waiting = sorted(other.levels.items()), list(other.waiting)
        for level, segment in levels:
            self._place(replace(segment, start=segment.start + shift), level)
        for segment in waiting:
            self._wait(replace(segment, start=segment.start + shift))
        self.rows_seen += other.rows_seen

    def summary(self) -> Summary:
        """One summary of every row so far. Asking changes nothing that comes later."""
        if not self.rows_seen:
            raise InputError("the stream has no rows of weight above 0; at least 1 is needed")
        held = [*self.levels.values(), *self.waiting]
        weight = sum(each.problem.total_weight for each in held)
        promised = self.keeps_outliers(held[0].problem.gamma) and self.total_weight
        if promised and weight > promised * (1 + ROUNDING):
            raise InputError(
                f"the rows weigh {weight:,.10g}, but total_weight is {self.total_weight:,.10g}: "
                "too few outliers were kept"
            )
        segment = self._reduced(held, LAST_SHARE if self.levels else 1.0, stage=0)
        points, weights = np.array(segment.problem.points, float), np.array(segment.problem.weights)
        note = KEPT_ALL if len(points) >= self.rows_seen else ""
        if segment.rows is None:
            return Summary(points, weights, None, note)
        order = np.argsort(segment.rows)
        rows = np.add(segment.rows, segment.start)[order]
        return Summary(points[order], weights[order], rows, note)

    def _wait(self, segment: Segment) -> None:
        problem = segment.problem
        rows, weight = self.waiting_rows + problem.n, self.waiting_weight + problem.total_weight
        if self._is_leaf(problem, rows, weight):
            self._carry([*self.waiting, segment], 0)
            self.waiting, rows, weight = [], 0, 0.0
        else:
            self.waiting.append(segment)
        self.waiting_rows, self.waiting_weight = rows, weight

    def _is_leaf(self, problem: Problem, rows: int, weight: float) -> bool:
        return rows >= self.leaf_rows(problem.d) and weight >= 2 * self._outliers(problem.gamma)

    def keeps_outliers(self, gamma: float) -> bool:
        return gamma < 1 and self.algorithm.innermost.keeps_outliers

    def _outliers(self, gamma: float) -> float:
        """The weight that each part must keep whole, rounded up."""
        if not self.keeps_outliers(gamma):
            return 0.0
        return (1 - gamma + ROUNDING) * (self.total_weight or math.inf)

    def _carry(self, segments: Sequence[Segment], level: int) -> None:
        # The levels' shares, 4/4 − 4/5, 4/5 − 4/6, …, add up to 1 however long the stream is.
        share = (1 - LAST_SHARE) * 4 / ((level + 4) * (level + 5))
        self._place(self._reduced(segments, share, stage=level + 1), level)

    def _place(self, segment: Segment, level: int) -> None:
        if level in self.levels:
            self._carry([self.levels[level], segment], level + 1)
            del self.levels[level]
        else:
            self.levels[level] = segment

    def _reduced(self, segments: Sequence[Segment], share: float, stage: int) -> Segment:
        """The segments as one summary, whose error is at most a factor (1 + ε)^share."""
        segment = segments[0] if len(segments) == 1 else _joined(segments)
        eps = self.algorithm.params.get("eps") or self.algorithm.innermost.params.get("eps")
        tighter = {} if eps is None or share == 1 else {"eps": (1 + eps) ** share - 1}
        rng = np.random.default_rng([self.seed, segment.start, stage])
        posed = segment.problem
        posed.refuse_extremes(is_part=stage > 0)
        if stage and (outliers := self._outliers(posed.gamma)):
            posed = replace(posed, gamma=1 - outliers / posed.total_weight)
        summary = checked_answer(posed, self.algorithm(posed, rng, **tighter))
        if not isinstance(summary, Summary):
            raise InputError(f"{self.algorithm.name} finds centres, not a summary; use solve")
        rows = None
        if summary.indices is not None and segment.rows is not None:
            rows = summary.indices[summary.weights > 0]
            rows = rows if isinstance(segment.rows, range) else segment.rows[rows]
        return Segment(summary_problem(segment.problem, summary).detached(), segment.start, rows)


def _joined(segments: Sequence[Segment]) -> Segment:
    """The segments' points together, in arrays of their own."""
    problems = [segment.problem for segment in segments]
    start = min(segment.start for segment in segments)
    rows = [
        _numbers(segment.rows) + (segment.start - start)
        for segment in segments
        if segment.rows is not None
    ]
    problem = replace(
        problems[0],
        points=np.concatenate([problem.points for problem in problems]),
        weights=_column([problem.weights for problem in problems]),
        scales=_column([problem.scales for problem in problems]),
        source_rows=None,
    ).detached()
    return Segment(problem, start, np.concatenate(rows) if len(rows) == len(segments) else None)


def _numbers(rows: Indices | range) -> Indices:
    return np.arange(len(rows)) if isinstance(rows, range) else rows


def _column(parts: Sequence[Floats]) -> Floats:
    """The parts end to end. Ones stay in the form that a Problem knows as "none given"."""
    column = np.concatenate(parts)
    return np.broadcast_to(np.float64(1), len(column)) if (column == 1).all() else column
