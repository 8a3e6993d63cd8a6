"""What an algorithm returns. The harness computes every score from these."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from coreset_bench.errors import InputError, InvalidAnswer
from coreset_bench.kernels import Floats, Indices, Points, check_values
from coreset_bench.kernels.matching import rows_at
from coreset_bench.model.bracket import Bracket
from coreset_bench.model.inputs import as_column, as_points
from coreset_bench.model.problem import Problem

MAX_STATS = 50
COLUMN_NAME = re.compile(r"[A-Za-z]\w{0,39}", re.ASCII)


@dataclass(frozen=True, eq=False)
class Round:
    """One round of an iterative algorithm, kept for the report."""

    net: Points
    centers: Points
    radius: float
    """Points within this of the round's centres were removed."""
    remaining: int | None = None
    """The rows left after the round."""


@dataclass(frozen=True, eq=False)
class Centers:
    points: Points
    rounds: Sequence[Round] = ()
    lower_bound: float = 0.0
    """A bound on OPT that the algorithm proved on its way. A sweep never relies on it."""
    witness: Indices | None = None
    """Rows whose own optimum is at least `lower_bound`."""
    proof: str = "none"
    """What the bound rests on."""
    bracket: Bracket | None = None
    """Where the core's solver found them: its whole result."""
    stats: Mapping[str, float] = field(default_factory=dict)
    """Figures of the algorithm's own. In a sweep, `swaps` becomes the column `stat_swaps`."""

    @classmethod
    def of(cls, found: Bracket) -> "Centers":
        return cls(found.centers, (), found.lower, found.witness, found.proof, found)


@dataclass(frozen=True, eq=False)
class Summary:
    points: Points
    weights: Floats
    indices: Indices | None = None
    """The rows that the points are, if they are rows. A scaled space needs them for the scales."""
    note: str = ""
    """Something that the user should know, such as that every point was kept."""
    stats: Mapping[str, float] = field(default_factory=dict)
    """As for Centers."""


@dataclass(frozen=True, eq=False)
class Answer:
    """What a sweep keeps of either kind."""

    centers: Floats
    """The centres that were scored: the algorithm's own, or those found on its summary."""
    rounds: Sequence[Round] = ()
    points: Floats | None = None
    """A summary's points."""
    weights: Floats | None = None
    indices: Indices | None = None
    """The rows that those points are, if they are rows."""


def checked_answer(problem: Problem, answer: object) -> Centers | Summary:
    """The answer with float64 arrays of its own, or InvalidAnswer."""
    try:
        if isinstance(answer, Centers):
            return replace(answer, points=_checked_centers(problem, answer.points))
        if isinstance(answer, Summary):
            return _checked_summary(problem, answer)
    except InputError as error:
        raise InvalidAnswer(str(error)) from None
    raise InvalidAnswer(f"the answer is a {type(answer).__name__}, not Centers or a Summary")


def checked_stats(stats: object) -> dict[str, float]:
    if not isinstance(stats, Mapping) or len(stats) > MAX_STATS:
        raise InvalidAnswer(f"stats must be a dict of at most {MAX_STATS} numbers")
    for name, value in stats.items():
        if not (isinstance(name, str) and COLUMN_NAME.fullmatch(name)):
            raise InvalidAnswer(f"stats: {name!r:.50} is not a name of letters, digits and _")
        if not is_figure(value):
            raise InvalidAnswer(f"stats: {name} must be a number, not {value!r:.50}")
    return {name: float(value) for name, value in stats.items()}


def is_figure(value: object) -> bool:
    return isinstance(value, Real | np.bool_) and not math.isnan(value)


def _checked_summary(problem: Problem, answer: Summary) -> Summary:
    points = _checked_table(answer.points, "summary", problem.d, not problem.space.lookup)
    # A summary's weights are sums and shares of the data's, so they may leave a user's range.
    weights = as_column(answer.weights, len(points)).copy()
    if not (usable := np.isfinite(weights) & (weights >= 0)).all():
        found = weights[usable.argmin()]
        raise InvalidAnswer(f"a summary's weights must be finite and at least 0, not {found}")
    if not weights.any():
        raise InvalidAnswer("every weight of the summary is 0")
    if answer.indices is None:
        if problem.space.lookup:
            raise InvalidAnswer(f"a summary in the space {problem.space.name} needs indices")
        if problem.given_scales is not None:
            raise InvalidAnswer("a summary in a scaled space needs indices, to carry the scales")
        return replace(answer, points=points, weights=weights)
    rows = np.asarray(answer.indices)
    if rows.dtype.kind not in "iu" or rows.shape != weights.shape:
        raise InvalidAnswer("a summary's indices must be one row number for each of its points")
    if rows.min() < 0 or rows.max() >= problem.n or (problem.points[rows] != points).any():
        raise InvalidAnswer("a summary's points are not the rows that its indices name")
    return replace(answer, points=points, weights=weights, indices=rows.astype(np.int64))


def _checked_centers(problem: Problem, values: ArrayLike) -> Floats:
    centers = _checked_table(values, "centres", problem.space.center_width(problem.d))
    problem.space.check_centers(centers)
    if problem.sites is not None and rows_at(problem.sites, centers).min() < 0:
        kind = problem.centers
        raise InvalidAnswer(f"centers is {kind!r}, but a centre is not one of the {kind}")
    return centers


def _checked_table(values: ArrayLike, what: str, width: int, finite: bool = True) -> Floats:
    table = np.array(as_points(values, what), np.float64, order="C")
    if table.shape[1] != width:
        raise InvalidAnswer(f"{what}: {table.shape[1]} columns where {width} are needed")
    if finite:
        check_values(table, what)
    return table
