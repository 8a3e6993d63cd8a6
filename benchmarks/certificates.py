"""Certificates: the verified bound against the solver's, and their time and size.

Usage: certificates.py [--limit-scale 1] [--every N] [--match TEXT] [optima hard others recording]
"""

import argparse
import csv
import tempfile
import time
from pathlib import Path

import brackets
import numpy as np
from brackets import MEANS, MEDIAN, MEDOIDS, points_of
from common import Table, real_points
from common import reference_file as reference
from kcenter import READ_OPTIONS

import coreset_bench as cb
from coreset_bench.data import read_points
from coreset_bench.kernels import use_threads
from coreset_bench.optimum import is_proved
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.kcenter.decision import branching, cover_tree
from coreset_bench.optimum.sums.bounds import lagrangian, trail
from coreset_bench.optimum.sums.bounds.peng_wei import proof, record

KEEPERS = [
    (Incumbent, "prove"),
    (branching, "whole"),
    (branching.CoverNode, "note note_split"),
    (cover_tree.CoverTree, "argument"),
    (trail.Trail, "weighed split"),
    (lagrangian, "tree_of"),
    (proof, "compact"),
    (record.Record, "enter argument"),
]


def run(title, cases):
    """A case is (name, points, k, settings, seconds, whether the two bounds must be equal)."""
    columns = (
        "Data",
        "k",
        "Argument",
        "Solver's gap",
        "Verified / solver − 1",
        "Solve, s",
        "Write, s",
    )
    table = Table(title, *columns, "Check, s", "MB", "Limit, MB")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "proof.npz")
        for name, points, k, settings, seconds, exact in list(cases)[:: OPTIONS.every]:
            if OPTIONS.match not in f"{name} {k}":
                continue
            points, times = points(), [time.perf_counter()]
            found = cb.solve(points, k, time_limit=seconds * OPTIONS.limit_scale, **settings)
            times.append(time.perf_counter())
            found.save_certificate(file)
            times.append(time.perf_counter())
            checked = cb.verify(file, points, weights=settings.get("weights"))
            solving, writing, checking = np.diff([*times, time.perf_counter()])
            assert np.isclose(checked.cost, found.cost, rtol=1e-9)
            short, size = checked.lower_bound / found.lower_bound - 1, file.stat().st_size
            exact |= k <= 20 and is_proved(found.lower_bound, found.cost)
            limit = max(1e7, 5 * points.nbytes)
            met = -short <= (1e-9 if exact else 0.01) and checking <= max(10, 3 * solving)
            gap = f"{found.cost / found.lower_bound - 1:.1e}"
            cells = name, k, ", ".join(checked.argument), gap, f"{short:.1e}", solving, writing
            table.row(*cells, checking, size / 1e6, limit / 1e6, met=met and size <= limit)


def optima():
    def case(row):
        name, k, is_scaled = row["data"], int(row["k"]), row["space"] == "weighted"
        options = READ_OPTIONS.get(name, {"skip_rows": int(name.endswith(".txt"))})
        data = read_points(reference(name), **options, weight="population" if is_scaled else None)
        settings = {key: row[key] for key in ("space", "objective", "centers")}
        settings |= {"gamma": float(row["gamma"]), "weights": data.weights}
        return name, lambda: data.points, k, settings, 5, k <= 20 and row["status"] == "optimal"

    with reference("optima.csv").open() as file:
        run("The reference optima, 5 s", map(case, csv.DictReader(file)))


def named(cases):
    return [(name, lambda name=name: points_of(name), *rest, False) for name, *rest, _ in cases]


def hard():
    cases = brackets.MEANS_CASES + brackets.MEDIAN_CASES + brackets.SITE_CASES
    run("The hard brackets", named(cases + brackets.CENTER_CASES))
    run(
        "Published p-median problems, 4 s",
        named((*case[:3], 4, None) for case in brackets.published()),
    )


def others():
    def cube(n, d):
        return lambda: np.random.default_rng(0).random((n, d))

    outliers, on_points = {"gamma": 0.95}, {"centers": "points"}
    cases = [
        ("uniform, 10 million × 2", cube(10**7, 2), 5, {}),
        ("uniform, 10 million × 3, among the points", cube(10**7, 3), 3, on_points),
        ("uniform, 100,000 × 3", cube(10**5, 3), 12, {}),
        ("uniform, a million × 2", cube(10**6, 2), 50_000, {}),
        ("uniform, a million × 2, γ = 0.95", cube(10**6, 2), 5, outliers),
        ("uniform, 100,000 × 4, γ = 0.95", cube(10**5, 4), 5, outliers),
        ("letter, k-center", lambda: real_points("letter"), 10, {}),
        ("letter, k-center", lambda: real_points("letter"), 100, {}),
        ("mnist, k-center", lambda: real_points("mnist"), 100, {}),
        ("a line of a million, k-median", cube(10**6, 1), 10, MEDIAN),
        ("uniform, a million × 8, k-median", cube(10**6, 8), 1, MEDIAN),
        ("globe, k-median", lambda: points_of("globe"), 20, MEDIAN | {"space": "haversine"}),
        ("bunny, z = 3", lambda: real_points("bunny"), 5, {"objective": "power", "z": 3}),
        ("letter, k-means, γ = 0.95", lambda: real_points("letter"), 10, MEANS | outliers),
        ("letter, k-means", lambda: real_points("letter"), 500, MEANS),
        ("kdd, k-means", lambda: real_points("kdd"), 10, MEANS),
        ("mnist, k-medoids", lambda: real_points("mnist"), 10, MEDOIDS),
        ("regression, a million × 8", cube(10**6, 8), 1, {"space": "regression"}),
    ]
    run("Other problems, 10 s", [(*case, 10, False) for case in cases])


def recording():
    """The share of a counted search, on one thread, that goes to keeping its arguments."""
    spent = [0.0]

    def timed(function):
        def wrapper(*given):
            start = time.perf_counter()
            found = function(*given)
            spent[0] += time.perf_counter() - start
            return found

        return wrapper

    for owner, names in KEEPERS:
        for name in names.split():
            setattr(owner, name, timed(getattr(owner, name)))
    table = Table("Recording", "Data", "k", "Proof", "Solve, s", "Recording, % of it (≤ 10)")
    for name, k, settings, work in [
        ("iris.txt", 3, {}, 5),
        ("iris.txt", 3, MEANS, 5),
        ("tsplib/u1060.tsp", 50, {"centers": "points"}, 5),
        ("globe", 50, {"space": "haversine"}, 5),
        ("tsplib/u1060.tsp", 100, MEDOIDS, 5),
        ("tsplib/p654.tsp", 10, MEDIAN, 5),
        ("letter", 10, MEANS, 1),
        ("letter", 10, MEANS, 10),
        ("letter", 10, MEDIAN, 10),
        ("million", 10, MEANS, 60),
    ]:
        points, spent[0], start = points_of(name), 0.0, time.perf_counter()
        with use_threads(1):
            found = cb.solve(points, k, work=work, **settings)
        share = 100 * spent[0] / (taken := time.perf_counter() - start)
        table.row(name, k, found.proof, taken, share, met=share <= 10)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (optima, hard, others, recording)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--limit-scale", type=float, default=1, help="multiplies every time limit")
    parser.add_argument("--every", type=int, default=1, help="run only every Nth row")
    parser.add_argument("--match", default="", help="run only rows whose data and k have this")
    OPTIONS = parser.parse_args()
    for name in OPTIONS.parts:
        parts[name]()
