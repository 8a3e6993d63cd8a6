"""Carathéodory's theorem: a sum of vectors of length D is a positive mix of at most D of them.

A cost that depends on the rows only through D sums, their moments, so has an exact coreset.
"""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from coreset_bench.errors import Unfit
from coreset_bench.model import Floats, Indices, Problem, Summary, chunks
from coreset_bench.primitives.lloyd import mean
from coreset_bench.primitives.summaries import summary_of

MAX_MOMENTS = 4200  # The work is cubic in this. It allows a mean in 4,096 dimensions.

Moments: TypeAlias = Callable[[Floats, Floats], Floats]
"""(a d × rows table of offsets, the rows' shares of the mass) -> their moments, summed."""


class Offsets:
    """The rows less their mean, if the cost allows it: far data then loses no digits."""

    def __init__(self, problem: Problem, centred: bool) -> None:
        self.problem = problem
        self.masses = problem.masses
        self.total = float(self.masses.sum())
        self.origin = mean(problem) if centred else np.zeros((1, problem.d))

    def parts(self, start: int, stop: int) -> Iterator[tuple[Floats, Floats]]:
        points, weights = self.problem.points[start:stop], self.masses[start:stop]
        for part in chunks(stop - start, 16 * self.problem.d):
            offsets = np.subtract(points[part].T, self.origin.T, order="C")
            yield offsets, weights[part] / self.total

    def sum(self, moments: Moments, start: int, stop: int) -> Floats:
        return np.asarray(sum(moments(*part) for part in self.parts(start, stop)))


def moment_summary(
    problem: Problem, count: int, prepare: Callable[[Offsets], Moments], centred: bool = True
) -> Summary:
    """At most `count` rows, weighted to have the `count` moments of all the rows.

    Runs of rows are halved, and half of the runs dropped, until each is one row: linear time.
    """
    if problem.n <= count:
        return summary_of(problem, np.arange(problem.n))
    if count > MAX_MOMENTS:
        raise Unfit(
            f"an exact coreset in {problem.d:,} dimensions has {count:,} points; "
            f"at most {MAX_MOMENTS:,} can work"
        )
    offsets = Offsets(problem, centred)
    moments = prepare(offsets)
    edges = np.linspace(0, problem.n, count + 1).astype(np.int64)
    starts, stops, copies = edges[:-1], edges[1:], np.ones(count)
    while (long := stops - starts > 1).any():
        middles = (starts + stops + 1) // 2
        starts, stops = np.append(starts, middles[long]), np.append(middles, stops[long])
        table = np.array([offsets.sum(moments, *run) for run in zip(starts, stops, strict=True)])
        copies = _fewest(table, np.append(copies, copies[long]))
        starts, stops, copies = starts[copies > 0], stops[copies > 0], copies[copies > 0]
    order = np.argsort(starts)
    return summary_of(problem, starts[order], (copies * problem.weights[starts])[order])


def _fewest(table: Floats, copies: Floats) -> Floats:
    """Other copies of the table's rows with the same sum, and no more above 0 than columns."""
    if len(table) <= table.shape[1]:
        return copies
    lengths = np.maximum(np.abs(table).max(axis=1), np.finfo(float).tiny)
    mix = copies * lengths
    _empty(mix, _null_space(table / lengths[:, None]))
    return np.asarray(mix / lengths)


def _empty(mix: Floats, moves: Floats) -> Indices:
    """Bring one place of `mix` to 0 for each column of `moves`, along them. Returns the places."""
    if moves.shape[1] == 1:
        move = moves[:, 0] * np.sign(moves[np.abs(moves).argmax(), 0])
        falling = np.flatnonzero(move > 1e-17)
        place = falling[np.argmin(mix[falling] / move[falling])]
        np.maximum(mix - move * (mix[place] / move[place]), 0, out=mix)
        mix[place] = 0
        return np.array([place])
    emptied = _empty(mix, moves[:, : moves.shape[1] // 2])
    remaining = moves @ _null_space(moves[emptied].T)
    remaining[emptied] = 0
    return np.append(emptied, _empty(mix, remaining))


def _null_space(tall: Floats) -> Floats:
    """Orthonormal columns at right angles to those given, whatever their rank."""
    return np.asarray(np.linalg.qr(tall, mode="complete").Q[:, tall.shape[1] :], np.float64)
