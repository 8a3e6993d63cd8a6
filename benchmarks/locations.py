"""Sites, matrices and graphs: published optima, a race with spopt, and a large road network.

Usage: locations.py [pmed] [sf] [spopt] [roads] [--every N] [--seed N] [--questions coverage …]

`spopt` needs spopt and highspy. Each road problem runs in a process of its own, for its memory.
"""

import argparse
import csv
import json
import resource
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import Table, reference_file
from scipy import sparse
from scipy.sparse.csgraph import dijkstra, minimum_spanning_tree
from scipy.spatial import Delaunay
from scipy.spatial.distance import cdist

import coreset_bench as cb

PEER_SECONDS = 15  # For HiGHS alone. Building the model comes on top.
PEER_NODES = 600


def listed(name):
    with reference_file(name).open() as file:
        return list(csv.DictReader(file))


def pmed_graph(name):
    """In these files the last of parallel edges counts."""
    (nodes, _, _), *lines = np.loadtxt(reference_file(f"pmed/{name}.txt.gz"), int)
    edges = {(min(a, b) - 1, max(a, b) - 1): length for a, b, length in lines}
    return sparse.coo_array((list(edges.values()), tuple(np.transpose(list(edges)))), (nodes,) * 2)


def timed(call, *given, **keywords):
    start = time.perf_counter()
    return call(*given, **keywords), time.perf_counter() - start


def pmed(options):
    table = Table(
        "OR-Library, from the edges: proved within 10 s",
        *("Graph", "Nodes", "k", "Objective", "Optimum", "Seconds", "Certified"),
    )
    proof = Path(options.scratch) / "proof.npz"
    for row in listed("pmed/optima.csv")[:: options.every]:
        edges, k = pmed_graph(row["name"]), int(row["p"])
        for objective, value in (("sum", int(row["median"])), ("max", int(row["center"]))):
            found, seconds = timed(cb.solve, edges, k, "graph", objective)
            found.save_certificate(proof)
            share = cb.verify(proof, edges).lower_bound / value
            met = found.lower_bound == found.cost == value and seconds <= 10
            cells = row["name"], edges.shape[0], k, objective, value, seconds
            table.row(*cells, f"{share:.6f}", met=met)
    return table.missed


def sf(options):
    table = Table("San Francisco, by the command", "k", "Question", "Listed", "Found")
    command = [Path(sys.executable).with_name("coreset-bench"), "solve", "--json"]
    command += [reference_file("sf/distances.csv"), "--space", "matrix", "--weight", "demand"]
    command += ["--columns", "DestinationName,name,distance"]
    demand = {row["DestinationName"]: row["demand"] for row in listed("sf/distances.csv")}
    total = sum(map(int, demand.values()))
    times = {
        (row["DestinationName"], row["name"]): float(row["distance"])
        for row in listed("sf/distances.csv")
    }

    def left_out(found):
        return sum(min(times[tract, site] for site in found["names"]) > 5000 for tract in demand)

    questions = [
        ("median_weighted", "--objective sum", lambda found: found["cost"]),
        ("center", "--objective max", lambda found: found["cost"]),
        ("mclp_5000_demand", "--radius 5000", lambda found: total - found["cost"]),
        ("mclp_tracts_uncovered", "--radius 5000", left_out),
    ]
    for row in listed("sf/optima.csv"):
        for name, flags, figure in questions:
            printed = subprocess.check_output([*command, "-k", row["p"], *flags.split()])
            value = figure(found := json.loads(printed))
            met = found["ending"] == "proved" and np.isclose(value, float(row[name]), 1e-12, 0)
            table.row(row["p"], name, row[name], f"{value:.12g}", met=met)
    return table.missed


def peer_cases(every):
    """The coverage radius is 0.7 of the least that covers all."""
    for row in listed("pmed/optima.csv")[::every]:
        if int(row["n"]) <= PEER_NODES:
            times = dijkstra(pmed_graph(row["name"]), directed=False)
            yield row["name"], times, np.ones(len(times)), int(row["p"]), 0.7 * int(row["center"])
    rng = np.random.default_rng(1)
    for n, m, k in ((500, 50, 8), (2000, 100, 10), (1000, 300, 25)):
        times = cdist(rng.random((n, 2)), rng.random((m, 2)))
        radius = 0.7 * cb.solve(times, k, "matrix").cost
        yield f"plane, {n} × {m}", times, np.ceil(rng.lognormal(3, 1, n)), k, radius


def by_spopt(question, times, weights, k, radius):
    """Its cost, if it proved that optimal."""
    import highspy
    import pulp
    from spopt.locate import MCLP, PCenter, PMedian

    if question == "p-center":
        model = PCenter.from_cost_matrix(times, k)
    elif question == "p-median":
        model = PMedian.from_cost_matrix(times, weights, k)
    else:
        model = MCLP.from_cost_matrix(times, weights, radius, k)
    try:
        model.solve(pulp.HiGHS(msg=False, timeLimit=PEER_SECONDS), results=False)
    except RuntimeError:  # The time ran out before any answer.
        return None
    if model.problem.solverModel.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return None
    value = model.problem.objective.value()
    return weights.sum() - value if question == "coverage" else value


def spopt(options):
    table = Table(
        "Against spopt on HiGHS, from the same matrix: 10 times as fast where it takes over 1 s",
        *("Data", "k", "Question", "spopt, s", "Ours, s", "Ratio"),
    )
    by_spopt("coverage", np.eye(2), np.ones(2), 1, 0.5)  # Neither side's imports are timed.
    cb.solve(np.eye(2), 1, "matrix")
    for name, times, weights, k, radius in peer_cases(options.every):
        asked = {"p-median": {"objective": "sum"}, "p-center": {}, "coverage": {"radius": radius}}
        for question in options.questions or asked:
            found, ours = timed(cb.solve, times, k, "matrix", weights=weights, **asked[question])
            cost, theirs = timed(by_spopt, question, times, weights, k, radius)
            if cost is not None and not found.lower_bound <= cost + 1e-6 * weights.sum():
                sys.exit(f"{name}, {question}: our bound {found.lower_bound} is above {cost}")
            over, is_proved = "over " * (cost is None), found.ending == "proved"
            met = is_proved and theirs >= 10 * ours if theirs > 1 else None
            figures = f"{over}{theirs:.3g}", f"{ours:.3g}" + " (open)" * (not is_proved)
            table.row(name, k, question, *figures, f"{over}{theirs / ours:,.1f}", met=met)
    return table.missed


def road_network(nodes, seed):
    """Towns in a countryside 500 km square, joined by a spanning tree and a quarter of the other
    Delaunay edges, at 30, 50 or 100 km/h. Lengths are minutes, and one node in 100 is a site."""
    rng = np.random.default_rng(seed)
    towns, sizes = rng.random((60, 2)), rng.pareto(1.2, 60) + 1
    sizes /= sizes.sum()
    own = rng.choice(60, nodes * 6 // 10, p=sizes)
    urban = towns[own] + rng.normal(size=(len(own), 2)) * 0.12 * np.sqrt(sizes[own])[:, None]
    places = rng.permutation(np.vstack([urban, rng.random((nodes - len(own), 2))]) * 500)
    offsets, others = Delaunay(places).vertex_neighbor_vertices
    a, b = sparse.triu(sparse.csr_array((np.ones(len(others)), others, offsets))).coords
    lengths = np.hypot(*(places[a] - places[b]).T)
    tree = minimum_spanning_tree(sparse.coo_array((lengths, (a, b)), (nodes, nodes))).tocoo()
    keys = a.astype(int) * nodes + b, tree.row.astype(int) * nodes + tree.col
    kept = (rng.random(len(a)) < 0.25) | np.isin(*keys)
    minutes = lengths / rng.choice([30, 50, 100], len(a), p=[0.5, 0.35, 0.15]) * 60
    edges = sparse.coo_array((minutes[kept], (a[kept], b[kept])), (nodes, nodes))
    sites = rng.choice(nodes, nodes // 100, replace=False)
    return edges, sites, np.ceil(rng.lognormal(3, 1, nodes))


def on_roads(seed, asked):
    edges, sites, people = road_network(200_000, seed)
    keywords = {"sites": sites, "weights": people, "time_limit": 59, **asked}
    found, seconds = timed(cb.solve, edges, 50, "graph", **keywords)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    covered = (people.sum() - found.lower_bound) / (people.sum() - found.cost)
    return found.cost / found.lower_bound, covered, seconds, peak


def roads(options):
    table = Table(
        "200,000 nodes, 2,000 sites, k = 50: upper / lower at most 1.02 in 60 s and 2 GB",
        *("Question", "Upper / lower", "Of the weight covered", "Seconds", "GB"),
    )
    sums = [{"objective": name} for name in ("sum", "sum_squares")]
    others = [{"objective": "power", "z": 3}, {"objective": "max"}, {"radius": 30}, {"radius": 60}]
    for asked in sums + others:
        with ProcessPoolExecutor(1) as pool:
            ratio, covered, seconds, peak = pool.submit(on_roads, options.seed, asked).result()
        name = " ".join(f"{key}={value}" for key, value in asked.items())
        met = ratio <= 1.02 and seconds <= 60 and peak <= 2
        shares = f"{covered:.4f}" if "radius" in asked else ""
        table.row(name, f"{ratio:.4f}", shares, seconds, peak, met=met)
    return table.missed


if __name__ == "__main__":
    parts = {part.__name__: part for part in (pmed, sf, spopt, roads)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--questions", nargs="*")
    with TemporaryDirectory() as scratch:
        options = parser.parse_args(namespace=argparse.Namespace(scratch=scratch))
        sys.exit(sum(parts[name](options) for name in options.parts) > 0)
