"""From a problem's rows to a summary, and from a summary back to a problem."""

from dataclasses import replace

import numpy as np

from coreset_bench.errors import Unfit
from coreset_bench.kernels import Indices, Points
from coreset_bench.model import Problem, Summary

KEPT_ALL = "every point was kept: there are too few for this eps or size, in this many dimensions"


def summary_of(problem: Problem, rows: Indices, weights: Points | None = None) -> Summary:
    """Distinct rows with new weights, or their own. It says so if they are all the rows."""
    column = np.asarray(problem.weights[rows] if weights is None else weights, np.float64)
    return Summary(problem.points[rows], column, rows, KEPT_ALL if len(rows) == problem.n else "")


def summary_problem(problem: Problem, summary: Summary) -> Problem:
    """The same problem on a summary's weighted points, with the data's sites if they are rows."""
    used = summary.weights > 0
    if problem.gamma < 1:  # Whole weights round the share up, and a summary's would not.
        problem = replace(problem, gamma=problem.outliers.kept / problem.total_weight)
    if summary.indices is not None:
        return problem.subset(summary.indices[used], summary.weights[used])
    stand_in = problem.subset(np.zeros(used.sum(), np.int64), summary.weights[used])
    return replace(stand_in, points=summary.points[used]).detached()


def need_one_center(problem: Problem, name: str) -> None:
    if problem.k != 1:
        raise Unfit(f"{name} needs k = 1")
