"""Small problems under sums, and their costs and optima by definition and brute force."""

import itertools
import math
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st
from scipy.optimize import linprog

from coreset_bench import Space
from coreset_bench.optimum import Budget
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.scheduler import schedule
from coreset_bench.registry import load_registry
from support import problems

HAIR = 1 + 1e-13  # The brute force rounds too.
MANHATTAN = Space("manhattan", lambda points, y: abs(points - y).sum(axis=1), metric=True)
LOPSIDED = Space("lopsided", lambda points, y: np.maximum(points - y, 3 * (y - points)).sum(axis=1))


def space_named(name):
    if name.startswith("weighted "):
        return load_registry().space("weighted", base=name.split()[1])
    return {"manhattan": MANHATTAN, "lopsided": LOPSIDED}.get(name) or load_registry().space(name)


SPACES = [
    "euclidean",
    "linf",
    "haversine",
    "weighted linf",
    "weighted euclidean",
    "manhattan",
    "l1",
    "lopsided",
]


def build(points, k, space="euclidean", objective="sum", **settings):
    return problems.build(points, k, space_named(space), objective=objective, **settings)


@st.composite
def small_problems(draw, spaces=SPACES, centers=("free", "points"), most_rows=7, powers=()):
    """Ties, repeats and far rows are common. Whole weights, so rows can stand for their copies."""
    space = draw(st.sampled_from(spaces))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n, d = int(rng.integers(1, most_rows + 1)), 2 if space == "haversine" else rng.choice([1, 2, 2])
    points = rng.integers(0, 4, (n, d)) if rng.random() < 0.3 else rng.normal(size=(n, d))
    points = np.clip(points * rng.choice([1, 1, 1, 20], (n, 1)), -85, 85)
    return build(
        points,
        int(rng.integers(1, 4)),
        space,
        "power" if powers else rng.choice(["sum", "sum_squares"]),
        **({"z": rng.choice(powers)} if powers else {}),
        weights=rng.integers(1, 4, n) if rng.random() < 0.5 else None,
        fixed=rng.normal(size=(1, d)) if rng.random() < 0.2 else None,
        gamma=rng.choice([1, 1, 1, 0.8, 0.5]),
        centers=draw(st.sampled_from(centers)),
    )


def power_of(problem):
    return problem.objective.params.get("z", 1 + (problem.objective == "sum_squares"))


def unit_costs(problem, centers):
    """Centres × rows: what one copy of each row costs."""
    points, power = np.asarray(problem.points, float), power_of(problem)
    return np.array([problem.space.distance(points, y) * problem.scales for y in centers]) ** power


def closest_sum(costs, weights, share):
    """Takes the cheapest weight, a row at a time, in exact fractions."""
    weights = [Fraction(weight) for weight in weights]
    left = share * sum(weights)
    if all(weight.denominator == 1 for weight in weights):
        left = math.ceil(left)
    total = 0
    for cost, weight in sorted(zip(costs, weights, strict=True)):
        total += Fraction(cost) * min(weight, left)
        left -= min(weight, left)
    return float(total)


def defined_cost(problem, centers):
    every = centers if problem.fixed is None else [*centers, *problem.fixed]
    costs = unit_costs(problem, every).min(axis=0)
    return closest_sum(costs, problem.weights, Fraction(str(problem.gamma)))


def brute_force(problem):
    """OPT among the rows. For free centres, the cost of a solution within a hair of it."""
    candidates = problem.points if problem.centers == "points" else _subset_centers(problem)
    table = unit_costs(problem, candidates)
    choices = np.array(
        list(itertools.combinations(range(len(table)), min(problem.k, len(table)))), int
    )
    costs = table[choices].min(axis=1)
    if problem.fixed is not None:
        costs = np.minimum(costs, unit_costs(problem, problem.fixed).min(axis=0))
    copies = np.sort(np.repeat(costs, problem.weights.astype(int), axis=1), axis=1)
    kept = math.ceil(Fraction(str(problem.gamma)) * copies.shape[1])
    return copies[:, :kept].sum(axis=1).min()


def linear_relaxation(problem):
    """Free centres, open in part. With outliers it can be far below OPT, as part of a row drops."""
    costs = unit_costs(problem, _subset_centers(problem)) * problem.weights
    (m, n), eye = costs.shape, np.eye(problem.n)
    fixed = 1e9 if problem.fixed is None else unit_costs(problem, problem.fixed).min(axis=0)
    # The variables: each row's share at each centre, at the fixed ones and dropped; each opening.
    prices = np.r_[costs.ravel(), fixed * problem.weights, np.zeros(n + m)]
    served = np.hstack([np.tile(eye, m + 2), np.zeros((n, m))])
    opened = np.hstack([np.eye(m * n, (m + 2) * n), -np.repeat(np.eye(m), n, axis=0)])
    totals = np.zeros((2, len(prices)))
    totals[0, -m:], totals[1, -m - n : -m] = 1, problem.weights
    limits = np.r_[np.zeros(m * n), problem.k, problem.outliers.weight]
    return linprog(prices, np.vstack([opened, totals]), limits, served, np.ones(n)).fun


def _subset_centers(problem):
    """For each subset of the rows, the best centre on a grid that zooms in on it."""
    points, n, d = np.asarray(problem.points, float), problem.n, problem.d
    members = np.array(list(itertools.product([0, 1], repeat=n)))[1:]
    power = power_of(problem)
    masses = members * problem.weights * problem.scales**power
    grid = np.array(list(itertools.product([0, -1, -0.5, 0.5, 1], repeat=d)))
    best, reach = masses @ points / masses.sum(axis=1, keepdims=True), np.ptp(points)
    for _ in range(25):
        tried = np.clip(best[:, None] + reach * grid, -90, 90)
        # The one distance that is not symmetric is reversed by mirroring both ends.
        sign = 1 if problem.space.metric else -1
        flat = sign * tried.reshape(-1, d)
        distances = np.array([problem.space.distance(flat, sign * row) for row in points])
        costs = np.einsum("sn,nsg->sg", masses, distances.reshape(n, len(best), -1) ** power)
        best, reach = tried[np.arange(len(best)), costs.argmin(axis=1)], reach * 0.6
    return np.vstack([best, points])


def run_alone(problem, proof, steps=1e8, centers=None):
    """With no search, and by default from poor centres, so that it cannot lean on a good answer."""
    incumbent = Incumbent(problem, Budget(steps=steps))
    centers = np.array(problem.points[: problem.k], float) if centers is None else centers
    incumbent.offer(centers, problem.cost(centers))
    schedule(incumbent, [proof], np.random.default_rng(0))
    return incumbent
