"""`solve`: k centres for a user's points."""

import time
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from coreset_bench import defaults
from coreset_bench.api.keywords import unambiguous
from coreset_bench.api.request import DEFAULT_SECONDS, RADIUS, SEED, covering, resolve
from coreset_bench.api.solution import Solution
from coreset_bench.data.frames import coordinate_names, unframed, with_edges
from coreset_bench.errors import InputError
from coreset_bench.model import Algorithm, Centers, Objective, Problem, Space, Summary
from coreset_bench.model.bracket import Bracket
from coreset_bench.model.inputs import as_points
from coreset_bench.model.problem import SETTINGS, checked_rows
from coreset_bench.optimum.budget import waiting_since
from coreset_bench.registry import load_registry
from coreset_bench.score import centers_of, checked_answer

MAX_VALUES_OF_K = 1000


@unambiguous
def solve(
    points: ArrayLike,
    k: int | range | None = None,
    space: str | Space = defaults.SPACE,
    objective: str | Objective | None = None,
    algorithm: str | Algorithm = defaults.SOLVER,
    *,
    weights: ArrayLike | str | None = None,
    gamma: float = 1.0,
    slack: float = 0.0,
    centers: Literal["free", "points"] = "free",
    sites: ArrayLike | None = None,
    fixed: ArrayLike | None = None,
    radius: float | None = None,
    seed: int = 0,
    time_limit: float | None = DEFAULT_SECONDS,
    **params: Any,
) -> Solution | Any:
    """k centres, their cost, and a proven lower bound on the optimum.

    `points` is an array, a memmap, or a polars or pandas frame, in which `weights` may name a
    column. A range of k gives a list of solutions, which Ctrl-C cuts short. `objective` defaults to
    the algorithm's own. The cost counts the closest share `gamma` of the weight. Centres may stand
    only at the `sites`, if any are given. `fixed` centres are kept, and k are added. With `radius`
    instead of k, the answer is the fewest centres that cover within it; with both, it is the k that
    cover the most weight. `time_limit` is in seconds for each k; None limits counted work instead,
    so that the answer repeats. `params` go to the space, objective or algorithm that has them.

    The default algorithm calls `optimum.find_optimum`, whose package lists the proofs.
    """
    start = time.monotonic()
    if k is None and radius is None:
        raise InputError("give k, a radius, or both")
    ks = checked_range(k) if isinstance(k, range) else [1 if k is None else k]
    registry = load_registry()
    if k is not None and radius is not None:
        objective, radius = covering(registry, objective, radius), None
    where, what, method = resolve(registry, space, objective, algorithm, params, time_limit)
    where = with_edges(where, points)
    given, column, kept = unframed(points, weights, fixed, where)
    halves = (
        method.needs.float16
        and where.reads_float16
        and not (sites is not None or what.within is not None)
    )
    rows = checked_rows(given, where) if where.lookup else as_points(given, float16=halves)
    settings: dict[str, Any] = {"gamma": gamma, "slack": slack, "centers": centers}
    if sites is not None:
        settings["sites"] = unframed(points, weights, sites, where)[2]
    problem = Problem.build(
        rows, ks[0], where, what, weights=column, fixed=kept, float16=halves, **settings
    )
    run = method if radius is None else partial(_cover, method, radius)
    names = coordinate_names(points, weights, where)
    solutions: list[Solution] = []
    for count in ks:
        problem = replace(problem, k=count) if solutions else problem
        rng = np.random.default_rng(SEED.check(seed))
        with waiting_since(start):
            answer = run(problem, rng)
        solutions.append(Solution(_scored(problem, answer, rng), rows, names))
        if solutions[-1].interrupted:
            break
        start = time.monotonic()
    return solutions if isinstance(k, range) else solutions[0]


def checked_range(ks: range) -> range:
    if not (ks and ks.step > 0 and len(ks[: MAX_VALUES_OF_K + 1]) <= MAX_VALUES_OF_K):
        raise InputError(f"a range of k must run upwards, over at most {MAX_VALUES_OF_K:,} values")
    return range(SETTINGS["k"].check(ks[0]), SETTINGS["k"].check(ks[-1]) + 1, ks.step)


def _cover(method: Algorithm, radius: float, problem: Problem, rng: np.random.Generator) -> Centers:
    if not method.cover or problem.slack:
        raise InputError(
            f"radius needs an algorithm that takes one, such as {defaults.SOLVER}, and no slack"
        )
    return method.cover(problem, rng, RADIUS.check(radius), **method.params)


def _scored(problem: Problem, answer: Centers | Summary, rng: np.random.Generator) -> Bracket:
    """The answer's bound, beside a cost that the harness has computed."""
    found = answer.bracket if isinstance(answer, Centers) else None
    if found and found.problem is problem and found.centers is answer.points and not problem.slack:
        return found  # The core's solver has scored these very centres, which saves a pass.
    answer = checked_answer(problem, answer)
    chosen = centers_of(problem, answer, rng)
    bound = answer if isinstance(answer, Centers) else Centers(chosen)
    return Bracket(
        problem,
        chosen,
        float(bound.lower_bound),
        problem.scored_cost(chosen),
        None if bound.witness is None else np.asarray(bound.witness, np.int64),
        bound.proof,
        found.ending if found else None,
        found.at_least if found else None,
        feasible=len(chosen) <= problem.k and not problem.slack,
        arguments=found.arguments if found and found.problem is problem else (),
    )
