"""What every algorithm must do, each as a test of one case."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace

import numpy as np

from coreset_bench.errors import Unfit
from coreset_bench.model import Algorithm, Centers, Floats, Points, Problem, Space, Summary
from coreset_bench.model.bracket import PROVED_GAP, ratio
from coreset_bench.optimum import Bracket, Budget, find_optimum
from coreset_bench.primitives.summaries import summary_problem
from coreset_bench.score import checked_answer, score
from coreset_bench.testing.case import Case
from coreset_bench.testing.inputs import layouts
from coreset_bench.testing.outcomes import Fault

OPTIMUM_STEPS = 5e6
SEEDS = 20
WEIGHTS_TOLERANCE = 0.01  # Searches may end in slightly different local optima.
ROUGHLY = 1.5  # The factor within which a summary that claims no error must keep a sum.


def answer_to(algorithm: Algorithm, case: Case) -> Centers | Summary:
    """Runs on a copy, so that a plugin that writes to its input spoils no later check."""
    arrays = {name: copy(getattr(case, name)) for name in ("points", "weights", "fixed")}
    own = replace(case, **arrays)
    return checked_answer(case.problem, algorithm(own.problem, np.random.default_rng(case.seed)))


def input_left_alone(algorithm: Algorithm, case: Case) -> None:
    """A plain write raises, since the arrays are read-only. This finds one that gets round that."""
    problem = case.problem
    names = [name for name in ("points", "weights", "scales") if getattr(problem, name).strides[0]]
    own = replace(problem, **{name: getattr(problem, name).copy() for name in names})
    algorithm(own, np.random.default_rng(case.seed))
    for name in names:
        if not np.array_equal(getattr(own, name), getattr(problem, name)):
            raise Fault(f"it changed the problem's {name}")


def repeats_by_seed(algorithm: Algorithm, case: Case) -> None:
    first, second = answer_to(algorithm, case), answer_to(algorithm, case)
    for name in ("points", "weights"):
        if not np.array_equal(getattr(first, name, ()), getattr(second, name, ())):
            raise Fault(
                f"two runs with one seed gave different {name}; "
                "draw from `rng` alone, and keep no state between calls"
            )


def any_layout(algorithm: Algorithm, case: Case) -> None:
    problem = case.problem
    expected = _figure(problem, answer_to(algorithm, case))
    for name, points in layouts(case.points).items():
        answer = algorithm(replace(case, points=points).problem, np.random.default_rng(case.seed))
        cost = _figure(problem, checked_answer(problem, answer))
        if _exceeds(problem, max(cost, expected), min(cost, expected)):
            raise Fault(f"the cost is {expected:.9g}, but {cost:.9g} on a {name} copy")


def weights_are_copies(algorithm: Algorithm, case: Case) -> None:
    """Weights and repeated rows use up random numbers differently, so costs are compared by rank.

    It fails if all but two of SEEDS runs on one side cost more than all but two on the other,
    which equal distributions do less than once in a million times.
    """
    if case.weights is None or case.space.scaled:
        raise Unfit("there are no copies")
    extra = np.repeat(case.points, case.weights.astype(np.int64) - 1, axis=0)
    repeated = replace(case, points=np.vstack([case.points, extra]), weights=None)
    costs: tuple[list[float], list[float]] = [], []
    for seed in range(case.seed, case.seed + SEEDS):
        answers = [answer_to(algorithm, replace(form, seed=seed)) for form in (case, repeated)]
        if isinstance(answers[0], Centers) and len(answers[0].points) != len(answers[1].points):
            raise Unfit("costs compare only at equal numbers of centres")
        for found, form, answer in zip(costs, (case, repeated), answers, strict=True):
            found.append(_figure(form.problem, answer))
            found.sort()
        if len(costs[0]) >= 3 and not any(
            _exceeds(case.problem, dear[2], cheap[-3] * (1 + WEIGHTS_TOLERANCE))
            for dear, cheap in (costs, costs[::-1])
        ):
            return  # More seeds can only make the two overlap more.
    weighted, copied = (np.median(found) for found in costs)
    raise Fault(
        f"over {SEEDS} seeds the median cost is {weighted:.6g} with weights, "
        f"but {copied:.6g} with each row repeated that often"
    )


def keeps_sums(algorithm: Algorithm, case: Case) -> None:
    """It fails if on every seed both a near centre's cost and the total weight are far off.

    The weight is all that a far centre sees, so even the data's mean passes as a summary.
    """
    problem = case.problem
    if algorithm.innermost.error_kind != "cost":
        raise Unfit("it keeps ranges, not costs")
    factor = max(ROUGHLY, 1 + (algorithm.claims_for(problem).error or 0))
    cost, weight = problem.cost(_query(problem)), problem.masses.sum()
    shares = []
    for seed in range(case.seed, case.seed + SEEDS):
        answer = answer_to(algorithm, replace(case, seed=seed))
        if not isinstance(answer, Summary):
            raise Unfit("it is no summary")
        shares.append(summary_problem(problem, answer).masses.sum() / weight)
        figures = shares[-1], ratio(_figure(problem, answer), cost)
        if any(1 / factor <= each <= factor for each in figures):
            return
    if min(shares) > 1 or max(shares) < 1:
        raise Fault(
            f"on all {SEEDS} seeds a centre's cost on the summary is off by over {factor:g} times; "
            f"its weights add up to {np.mean(shares):.3g} times the data's"
        )


def claims_hold(algorithm: Algorithm, case: Case) -> None:
    """A claim that is not `certain` fails only if three runs in four break it."""
    if not (broken := dict(_broken_claims(algorithm, case))):
        return
    for name in filter(algorithm.claims_for(case.problem).is_certain, broken):
        raise Fault(broken[name])
    others = (replace(case, seed=case.seed + step) for step in range(1, SEEDS))
    count = 1 + sum(any(_broken_claims(algorithm, other)) for other in others)
    if count >= 0.75 * SEEDS:
        raise Fault(f"{next(iter(broken.values()))}; {count} of {SEEDS} seeds break a claim")


def bound_is_true(algorithm: Algorithm, case: Case) -> None:
    problem, answer = case.problem, answer_to(algorithm, case)
    if not isinstance(answer, Centers) or answer.lower_bound == 0:
        raise Unfit("it proves no bound")
    bound, upper = answer.lower_bound, _optimum(problem).upper
    if _exceeds(problem, bound, upper):
        raise Fault(f"its lower bound is {bound:.9g}, but {problem.k} centres cost {upper:.9g}")
    # Outliers and centres among the points are not rules that a subset inherits.
    if answer.witness is not None and problem.gamma == 1 and problem.centers == "free":
        upper = _optimum(problem.subset(np.asarray(answer.witness))).upper
        if _exceeds(problem, bound, upper):
            raise Fault(f"its lower bound is {bound:.9g}, but its witness costs only {upper:.9g}")


def _broken_claims(algorithm: Algorithm, case: Case) -> Iterator[tuple[str, str]]:
    """The name of each, and how it is broken."""
    problem, answer = case.problem, answer_to(algorithm, case)
    claims, count = algorithm.claims_for(problem), len(answer.points)
    if all(limit is None for limit in (claims.alpha, claims.beta, claims.size, claims.error)):
        raise Unfit("it claims nothing")
    if isinstance(answer, Summary):
        if claims.size is not None and count > claims.size:
            yield "size", f"it claims a size of at most {claims.size:g}, but keeps {count} points"
    elif claims.beta is not None and count / problem.k > claims.beta * (1 + PROVED_GAP):
        yield "beta", f"it claims β ≤ {claims.beta:g}, but has {count} centres for k = {problem.k}"
    if claims.alpha is None and claims.error is None:
        return
    scored = score(problem, algorithm, answer, np.random.default_rng(case.seed))
    if claims.error is not None and (scored.error or 0) > claims.error + PROVED_GAP:
        yield (
            "error",
            f"it claims an error of at most {claims.error:g}, but one is {scored.error:.6g}",
        )
    if claims.alpha is not None:
        # The upper bound is the cost of real centres, so this verdict is a proof.
        best = _optimum(problem)
        if _exceeds(problem, scored.cost, claims.alpha * best.upper):
            alpha, centers = ratio(scored.cost, best.upper), best.centers.tolist()
            costs = f"it costs {scored.cost:.9g}, and the centres {centers} {best.upper:.9g}"
            yield "alpha", f"it claims α ≤ {claims.alpha:g}, but α ≥ {alpha:.6g}: {costs}"


def _optimum(problem: Problem) -> Bracket:
    return find_optimum(problem, Budget(steps=OPTIMUM_STEPS))


def _figure(problem: Problem, answer: Centers | Summary) -> float:
    """What the centres cost, or what the summary says that one fixed centre costs."""
    if isinstance(answer, Centers):
        return problem.cost(answer.points)
    return summary_problem(problem, answer).cost(_query(problem))


def _query(problem: Problem) -> Floats:
    return centers_near(problem.space, problem.points[:1])


def centers_near(space: Space, rows: Points) -> Floats:
    """A centre for each row: the row itself, or in a family one that is made from its numbers."""
    if not space.family:
        return np.array(rows, np.float64)
    repeat, columns = np.divmod(np.arange(space.center_width(rows.shape[1])), rows.shape[1])
    # Each repeat of the columns differs, since a centre may be several independent vectors.
    return np.asarray(1 / (1 + np.abs(rows[:, columns])) + (columns == repeat - 1), np.float64)


def _exceeds(problem: Problem, cost: float, limit: float) -> bool:
    """By more than the rounding of the cost and of the centres' coordinates. NaN does."""
    moved = 1e-13 * float(np.abs(problem.points).max()) * problem.scales
    noise = problem.objective.cost(moved, problem.weights)
    root = 1 / (problem.objective.power or 1)
    return not cost**root <= (limit * (1 + 2 * PROVED_GAP)) ** root + noise**root
