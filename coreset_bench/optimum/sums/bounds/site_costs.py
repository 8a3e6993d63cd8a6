"""What the rows would cost at each possible centre: stored, or made anew a block at a time."""

from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np

from coreset_bench.kernels.matching import places_in
from coreset_bench.model import Floats, Indices, Mask, Problem, chunks
from coreset_bench.optimum.scheduler import Task
from coreset_bench.optimum.sums.bounds._offers import Offers, profits_of
from coreset_bench.optimum.sums.costs import MAX_COSTS, cost_table
from coreset_bench.optimum.sums.neighbours import CELL_POINTS, Neighbours, has_neighbours
from coreset_bench.primitives.work import CALL_STEPS, pass_steps, table_steps


class Block(NamedTuple):
    places: Indices
    """Among the chosen candidates."""
    table: Floats
    lines: Indices
    """Those candidates', in the table."""
    rows: Indices
    """Those of the table's columns. No other row is below its limit at these candidates."""
    steps: float


class SiteCosts:
    def __init__(self, problem: Problem, points: Floats, are_whole: bool = False) -> None:
        self.problem, self.points = problem, points
        self.are_whole = are_whole
        """Every cost is a whole number, and so a bound rounds up."""
        self.table: Floats | None = None
        self.neighbours: Neighbours | None = None
        self._every_row = np.arange(problem.n)
        self._held: tuple[Floats | None, Mask] = None, np.empty(0, np.bool_)

    def holding(self, centers: Floats) -> Mask:
        """Which candidates are among these centres."""
        if self._held[0] is not centers:
            self._held = centers, places_in(centers, self.points) >= 0
        return self._held[1]

    def store(self) -> Task:
        if len(self.points) * self.problem.n <= MAX_COSTS:
            table = np.empty((len(self.points), self.problem.n))
            for part in self._parts(len(table), self.problem.n):
                yield table_steps(self.problem, part.stop - part.start)
                table[part] = cost_table(self.problem, self.points[part])
            self.table = table

    def index(self, rng: np.random.Generator) -> Task:
        """Where no table is stored, blocks then hold only the rows near their candidates."""
        if self.table is None and has_neighbours(self.problem):
            yield 2 * pass_steps(self.problem, 1 + self.problem.n // CELL_POINTS)
            self.neighbours = Neighbours(self.problem, self.points, rng)

    def blocks(self, chosen: Indices, limits: Floats | None = None) -> Iterator[Block]:
        """Without `limits` or neighbours, they come in the order of `chosen`, with every row."""
        problem = self.problem
        groups = iter([(np.arange(len(chosen)), self._every_row)])
        if self.neighbours and limits is not None:
            reaches = (limits / problem.masses) ** (1 / (problem.objective.power or 1))
            groups = self.neighbours.groups(chosen, reaches)
        for places, rows in groups:
            near = problem if rows is self._every_row else problem.subset(rows)
            finding = 0 if near is problem else 15 * CALL_STEPS + 30 * len(rows)
            for part in self._parts(len(places) if len(rows) else 0, len(rows)):
                some = chosen[places[part]]
                steps, finding = finding + 2 * CALL_STEPS + 0.5 * len(some) * len(rows), 0
                if self.table is not None:
                    yield Block(places[part], self.table, some, rows, steps)
                else:
                    table, lines = cost_table(near, self.points[some]), np.arange(len(some))
                    yield Block(
                        places[part], table, lines, rows, steps + table_steps(near, len(some))
                    )

    def profits(self, multipliers: Floats, chosen: Indices) -> Generator[float, None, Floats]:
        """Σ max(0, multiplier − cost) over the rows, for each chosen candidate."""
        profits = np.zeros(len(chosen))
        for places, table, lines, rows, steps in self.blocks(chosen, multipliers):
            yield steps
            profits[places] = profits_of(table, lines, multipliers[rows])
        return profits

    def offers(
        self, chosen: Indices, limits: Floats, capacity: int
    ) -> Generator[float, None, tuple[Offers, Indices]]:
        """The costs below the limits, for as many as fit; and those candidates' places."""
        offers = Offers(limits, len(chosen), min(len(chosen) * self.problem.n, capacity))
        listed = [np.empty(0, np.int64)]
        for places, table, lines, rows, steps in self.blocks(chosen, limits):
            yield 1.5 * steps
            listed.append(places)
            if not offers.add(table, lines, rows):
                break
        return offers, np.concatenate(listed)[: offers.count]

    def _parts(self, count: int, rows: int) -> Iterator[slice]:
        return chunks(count, rows * (1 + self.problem.d // 64))
