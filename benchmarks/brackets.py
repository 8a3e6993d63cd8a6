"""Upper over lower where a bracket is hard to close: many columns, many centres, the globe.

Usage: brackets.py [--limit-scale 1] [--every N] [means medians sites centers outliers others alone]
"""

import argparse
import csv
import time
from contextlib import nullcontext
from functools import cache

import numpy as np
from common import Table, real_points, reference_file

import coreset_bench as cb
from coreset_bench.data import read_points
from coreset_bench.optimum import Budget, watch
from coreset_bench.optimum.scheduler import Method
from coreset_bench.optimum.sums import solve_sums
from coreset_bench.optimum.sums.bounds.peng_wei import plan
from coreset_bench.registry import load_registry

MEANS, MEDIAN = {"objective": "sum_squares"}, {"objective": "sum"}
MEDOIDS = {"objective": "sum", "centers": "points"}
FILES = {"covtype": ("covtype_sample.csv", "1-54"), "htru2": ("HTRU2_L.csv", "1-8")}
STANDARDISED = {"electric": 3, "frogs": 4, "facebook": 3}  # With their k.
SMALL = {  # k, and the best cost known
    "glass": (6, 72.9647),
    "ecoli": (3, 23.26096),
    "seeds": (3, 587.3186),
    "wdbc": (2, 7.794310e7),
    "wafer": (4, 44275.06),
    "abalone": (3, 1005.0684),
}
WIDE = "mnist", "letter", "fashion", "covtype", "htru2"

# A case is (data, k, settings, seconds, target or None).
MEANS_CASES = [
    *((name, 10, MEANS, 10, at) for name, at in zip(WIDE, (1.08, 1.12, 1.25), strict=False)),
    *(
        (name, 10, MEANS, 60, at)
        for name, at in zip(WIDE, (1.04, 1.05, 1.06, 1.08, 1.1), strict=True)
    ),
    *((name, 50, MEANS, 120, 1.2) for name in (*WIDE, "skin")),
    *((name, k, MEANS, 120, 1.03) for name, k in STANDARDISED.items()),
    *((name, SMALL[name][0], MEANS, 30, 1.005) for name in SMALL if name != "abalone"),
    ("million", 10, MEANS, 120, 1.15),
]
MEDIAN_CASES = [("mnist", 10, MEDIAN, 60, 1.12), ("letter", 10, MEDIAN, 60, 1.18)]
SITE_CASES = [("letter", 10, MEDOIDS, 60, 1.01), ("tsplib/ch71009.tsp", 10_000, MEDOIDS, 60, 1.005)]
CENTER_CASES = [
    *(
        ("globe", k, {"space": "haversine"}, 10, at)
        for k, at in ((20, 1.01), (50, 1.03), (200, 1.06))
    ),
    ("tsplib/pcb3038.tsp", 100, {"centers": "points"}, 15, 1.03),
]


@cache
def points_of(name):
    if name in FILES:
        return read_points(reference_file(FILES[name][0]), columns=FILES[name][1]).points
    if name in SMALL | STANDARDISED:
        points = np.loadtxt(reference_file(f"kmeans/{name}.txt.gz"), skiprows=1)
        return points if name in SMALL else (points - points.mean(0)) / points.std(0, ddof=1)
    if name == "million":  # Ten clusters whose middles are nearer to each other than their rows.
        rng = np.random.default_rng(0)
        middles = 0.6 * rng.normal(size=(10, 32))
        return middles[rng.integers(10, size=10**6)] + rng.normal(size=(10**6, 32))
    if name == "globe":
        return real_points("cities")[:, ::-1].copy()
    if name.endswith((".tsp", ".txt")):
        return read_points(reference_file(name), skip_rows=int(name.endswith(".txt"))).points
    return real_points(name)


def stop_within(target):
    def listener(progress):
        if progress.upper <= target * progress.lower:
            raise KeyboardInterrupt  # The search then returns its best so far.

    return watch(listener)


def run(title, cases, until_met=False):
    columns = "Data", "k", "Limit, s", "Cost", "Upper / lower", "Target", "Proof", "Seconds"
    table = Table(title, *columns)
    for name, k, settings, seconds, target in cases[:: OPTIONS.every]:
        points, start = points_of(name), time.perf_counter()
        with stop_within(target) if until_met else nullcontext():
            found = cb.solve(points, k, time_limit=seconds * OPTIONS.limit_scale, **settings)
        taken, gap = time.perf_counter() - start, found.cost / (found.lower_bound or np.nan)
        cells = name, k, seconds, f"{found.cost:.7g}", f"{gap:.4f}", str(target or ""), found.proof
        table.row(*cells, taken, met=target and gap <= target)


def published():
    with reference_file("pmedian.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if "ch71009" not in row["data"]]
    return [(row["data"], int(row["k"]), MEDOIDS, 60, 1.002) for row in rows]


def means():
    run("k-means", MEANS_CASES)


def medians():
    run("k-median", MEDIAN_CASES)


def sites():
    run("k-median among the points", SITE_CASES)
    run("Published p-median problems, each stopped at its target", published(), until_met=True)


def centers():
    run("k-center", CENTER_CASES)


def outliers():
    cases = [(name, 10, MEANS | {"gamma": 0.9}, 10, None) for name in (*WIDE, "skin")]
    run("k-means, γ = 0.9", cases)
    run("k-median, γ = 0.9", [(name, 10, MEDIAN | {"gamma": 0.9}, 10, None) for name in WIDE])


def others():
    sets = ("abalone", 3), ("bunny", 20), ("kdd", 10), ("glosses", 10), ("glosses", 100)
    run("k-means on further sets", [(name, k, MEANS, 10, None) for name, k in sets])
    run("k-means in a second", [(name, 10, MEANS, 1, None) for name in WIDE])


def alone():
    """With no other bound, so that this one is what meets each reference optimum."""
    with reference_file("optima.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["objective"] != "max"]
    cases = [(row["data"], int(row["k"]), row["objective"], float(row["value"])) for row in rows]
    cases += [(name, k, "sum_squares", best) for name, (k, best) in SMALL.items()]
    table = Table("The semidefinite bound alone", "Data", "Objective", "k", "Lower / reference")
    plan.BOXES_GAP, registry = -1, load_registry()
    for name, k, objective, best in cases[:: OPTIONS.every]:
        posed = registry.space("euclidean"), registry.objective(objective)
        problem, budget = (
            cb.Problem.build(points_of(name), k, *posed),
            Budget(seconds=OPTIONS.limit_scale),
        )
        only = [Method(lambda incumbent: True, plan.seek)]
        share = solve_sums(problem, budget, np.random.default_rng(0), only).lower / best
        table.row(name, objective, k, f"{share:.6f}", met=share <= 1 + 1e-5)


if __name__ == "__main__":
    parts = {
        part.__name__: part for part in (means, medians, sites, centers, outliers, others, alone)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--limit-scale", type=float, default=1, help="multiplies every time limit")
    parser.add_argument("--every", type=int, default=1, help="run only every Nth row")
    OPTIONS = parser.parse_args()
    for name in OPTIONS.parts:
        parts[name]()
