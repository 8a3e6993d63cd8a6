"""Takes the bounds for the powers 1 and 2 to any power z above them, by Hölder's inequality.

For p < z, 1/q = 1/p − 1/z and any factors aᵢ > 0, the distances to any centres obey

    (Σ wᵢ (aᵢdᵢ)^p)^(1/p) ≤ (Σ wᵢ dᵢ^z)^(1/z) · (Σ wᵢ aᵢ^q)^(1/q).

So OPT^(1/z) is at least the p-th root of the optimum with the scales aᵢ, over the last factor.
The sides are equal where aᵢ^q ∝ dᵢ^z. Factors that suit only the incumbent make other centres
cheap, so they follow the mean losses of all the centres that have proved cheap.
"""

from collections.abc import Generator
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from coreset_bench.model import Floats, Objective, Problem
from coreset_bench.model.argument import Argument
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.scheduler import Method, Task
from coreset_bench.optimum.sums.local_search import improve, settle
from coreset_bench.primitives.lloyd import round_steps
from coreset_bench.primitives.rounding import rounding
from coreset_bench.primitives.work import pass_steps

ATTEMPTS = 12
ATTEMPT_ROUNDS = 60
CHOOSING_SHARE = 0.1  # Of the budget.
LEAST_FACTOR = 1e-9


def applies(incumbent: Incumbent) -> bool:
    problem = incumbent.problem
    power = problem.objective.power or 1
    return power > 1 and power != 2 and problem.sites is None


def seek(bound: Method[Incumbent], incumbent: Incumbent, rng: np.random.Generator) -> Task:
    inner, norm, factors = yield from _most_promising(incumbent, rng)
    for steps in chain(bound.task(inner, rng), [0.0]):
        lower = _implied(incumbent.problem, inner.problem, inner.lower, norm)
        arrays = {"lower_power": int(inner.problem.objective.power or 1), "factors": factors}
        argument = Argument("holder", arrays, then=inner.argument)
        incumbent.prove(lower, f"{inner.bracket.proof}, by Hölder", argument)
        if inner.closed:
            return
        yield steps


def _most_promising(
    incumbent: Incumbent, rng: np.random.Generator
) -> Generator[float, None, tuple[Incumbent, float, Floats]]:
    """The scaled problem whose best known centres leave room for the highest bound."""
    problem, budget = incumbent.problem, incumbent.budget
    allowance = CHOOSING_SHARE * budget.affordable_steps
    yield from settle(incumbent, incumbent.centers, 1e-12 if problem.k == 1 else 1e-4)
    losses, centers = np.zeros(problem.n), incumbent.centers
    found: list[tuple[float, Incumbent, float, Floats]] = []
    for _ in range(ATTEMPTS):
        yield 2 * pass_steps(problem) + 100 * problem.n
        distances = problem.nearest(centers)[0]
        losses += problem.objective.losses(np.minimum(distances, problem.outlier_edge(distances)))
        scaled, norm, factors = _scaled(problem, losses)
        inner = incumbent.inner(scaled, incumbent.centers)
        left = ATTEMPT_ROUNDS * round_steps(scaled)
        for steps in improve(inner, rng):
            allowance, left = allowance - steps, left - steps
            if left < 0:
                break
            yield steps
        centers = inner.centers
        found.append((_implied(problem, scaled, inner.upper, norm), inner, norm, factors))
        found = [max(found, key=lambda each: each[0])]
        if problem.k == 1 or allowance < 0:
            break
    return found[0][1:]


def _scaled(problem: Problem, losses: Floats) -> tuple[Problem, float, Floats]:
    """The problem under the power p with aᵢ^q ∝ these losses, (Σ wᵢ aᵢ^q)^(1/q), and the aᵢ."""
    z = problem.objective.power or 1
    p = 2 if z > 2 else 1
    q = p * z / (z - p)
    factors = np.maximum((losses / (losses.max() or 1)) ** (1 / q), LEAST_FACTOR)
    norm = float((problem.weights * factors**q).sum()) ** (1 / q)
    objective = Objective("lower power", power=p)
    return replace(problem, objective=objective, scales=problem.scales * factors), norm, factors


def _implied(problem: Problem, scaled: Problem, optimum: float, norm: float) -> float:
    """The inequality, rounded down. numpy sums pairwise, so few roundings add up."""
    z, p = problem.objective.power or 1, scaled.objective.power or 1
    return float((optimum ** (1 / p) / norm * (1 - rounding(4096 + problem.d))) ** z)


def through(bound: Method[Incumbent]) -> Method[Incumbent]:
    return Method(applies, partial(seek, bound))
