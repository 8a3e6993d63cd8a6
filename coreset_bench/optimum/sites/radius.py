"""The largest distance on sites, by bisection on the radius."""

import math
from dataclasses import dataclass, replace

import numpy as np

from coreset_bench.errors import Unfit
from coreset_bench.kernels.arrays import place_numbers
from coreset_bench.model import Floats
from coreset_bench.model.argument import Argument
from coreset_bench.model.bracket import PROVED_GAP
from coreset_bench.optimum.budget import Budget
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.kcenter.decision.cover_tree import LEAF
from coreset_bench.optimum.sites.candidates import Candidates
from coreset_bench.optimum.sites.covers import LISTED, Decider, Decision, Offer, decider, finished
from coreset_bench.optimum.sites.lists import FAR, MAX_ENTRIES
from coreset_bench.optimum.sites.tables import as_lists
from coreset_bench.primitives.work import STEPS_PER_SECOND, pass_steps
from coreset_bench.wording import count_text

FIRST_EFFORT, FIRST_PASSES = 2e7, 30
RESTARTING = 8  # Times the effort, where a decision keeps nothing of those before it.
WORTH_TRYING = 1 / 10  # The least share of the gap that a stretch beside hard radii must be.
LISTED_CENTERS = 2  # About so many are within the radius of a row.
LAZY_STEPS = 100  # For each entry that the lists would have.
REACHING_STEPS = 20 * STEPS_PER_SECOND


def prove_by_farthest(incumbent: Incumbent, candidates: Candidates) -> None:
    """No row is served from nearer than its nearest site."""
    problem = incumbent.problem
    bound = problem.outlier_edge(candidates.least)
    rows = np.flatnonzero(candidates.least >= bound)[: None if problem.outliers.weight else 1]
    tree = {"witness": rows, "tree": [LEAF], "numbers": np.zeros((1, len(rows)), np.uint16)}
    argument = Argument("cover", {**tree, **LISTED})
    incumbent.prove(bound, "nearest sites", argument, None if problem.outliers.weight else rows)


def reach_every_row(
    incumbent: Incumbent, candidates: Candidates, start: Floats, rng: np.random.Generator
) -> None:
    """Where the first centres leave a row out of reach, finding any that do not is a set cover."""
    problem = incumbent.problem

    def offer(centers: Floats, _: float) -> None:
        incumbent.offer(centers, problem.cost(centers))

    covers, budget = decider(problem, candidates, FAR, rng), Budget(steps=REACHING_STEPS)
    decision = covers.decide(problem.k, FAR, start, offer, budget)
    if incumbent.upper == math.inf:
        sites = count_text(problem.k, "site")
        cause = f"no {sites} can" if decision.feasible is False else f"no {sites} were found that"
        raise Unfit(f"{cause} reach every row that counts; raise k, or leave rows out with gamma")


def tighten_radius(incumbent: Incumbent, candidates: Candidates, rng: np.random.Generator) -> None:
    """A graph's paths are searched as they are needed, until listing them all is the cheaper."""
    problem, budget, sites = incumbent.problem, incumbent.budget, candidates.sites
    covers = decider(problem, candidates, incumbent.upper, rng)
    entries = LISTED_CENTERS * problem.n * len(sites) / problem.k
    if problem.space.is_on_edges and entries < MAX_ENTRIES:
        _bisect(incumbent, covers, budget.part(LAZY_STEPS * entries * (problem.gamma == 1)))
        task = as_lists(problem, sites, incumbent.upper, rng)
        if not incumbent.closed and (inner := finished(task, budget)):
            numbered = replace(candidates, sites=np.asarray(inner.sites, np.float64))
            covers = _Numbered(
                decider(inner, numbered, incumbent.upper, rng), candidates, incumbent
            )
    _bisect(incumbent, covers, budget)


@dataclass(frozen=True)
class _Numbered:
    """Decides on a stand-in from tables.py. Only better centres are scored on the graph."""

    inner: Decider
    candidates: Candidates
    incumbent: Incumbent

    def decide(
        self, k: int, radius: float, start: Floats, offer: Offer, budget: Budget
    ) -> Decision:
        def pass_on(numbers: Floats, cost: float) -> None:
            if cost < self.incumbent.upper * (1 - PROVED_GAP / 10):
                centers = self.candidates.sites[place_numbers(numbers)]
                offer(centers, self.incumbent.problem.cost(centers))

        first = self.candidates.numbers(start)[:, None].astype(np.float64)
        return self.inner.decide(k, radius, first, pass_on, budget)


def _bisect(incumbent: Incumbent, covers: Decider, budget: Budget) -> None:
    """A radius that is hard to decide is left for the next round, which has more effort."""
    problem = incumbent.problem
    effort, hard = FIRST_EFFORT + FIRST_PASSES * pass_steps(problem), list[float]()
    effort *= RESTARTING if problem.outliers.weight else 1
    while not (incumbent.closed or budget.exhausted):
        # Those in the middle are the hardest, and are the last to be tried again.
        hard = sorted(each for each in hard if incumbent.lower <= each < incumbent.upper)[1:-1]
        was_fresh, spent = not hard, budget.spent
        while not (incumbent.closed or budget.exhausted) and (radius := _next(incumbent, hard)):
            part = budget.part(effort)
            found = covers.decide(problem.k, radius, incumbent.centers, incumbent.offer, part)
            if found.feasible is False:
                proof = "weight left out" if found.witness is None else "witness"
                incumbent.prove(found.bound, proof, found.argument, found.witness)
            else:
                hard.append(radius)  # It drops out of the gap if it was covered.
        if was_fresh and budget.spent - spent < effort:  # More effort would go unused.
            return
        effort *= 2


def _next(incumbent: Incumbent, hard: list[float]) -> float:
    """The middle of the longer untried stretch at either end of the gap, or 0."""
    lower, upper = incumbent.lower, incumbent.upper
    hard = [radius for radius in hard if lower <= radius < upper]
    last = upper * (1 - PROVED_GAP / 10)
    if not hard:
        return last if incumbent.gap < 1e-3 else (lower + upper) / 2
    low, high = max((max(hard), upper), (lower, min(hard)), key=lambda ends: ends[1] - ends[0])
    return (low + high) / 2 if high - low > WORTH_TRYING * (upper - lower) else 0.0
