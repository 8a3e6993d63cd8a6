"""k-means, k-medoids and the choice of rows on embeddings, against other libraries.

Usage: embeddings.py [means exact medoids duplicates diverse memory calls] [--sets NAME …] [-k K …]

It needs what sums_floor.py does, and build/peers on PYTHONPATH. Both sides label every row.
"""

import argparse
import ctypes
import re
import subprocess
import sys
import tempfile
import time
from functools import cache, partial
from pathlib import Path

import faiss
import kmedoids
import numpy as np
from common import Table, best_of, busy_processes, clustered_vectors, real_points
from sklearn.cluster import KMeans
from superkmeans import SuperKMeans

import coreset_bench as cb

EFFORTS = (
    0.005,
    0.01,
    0.015,
    0.02,
    0.03,
    0.05,
    0.08,
    0.12,
    0.15,
    0.18,
    0.25,
    0.35,
    0.5,
    1,
    2,
    4,
    10,
    30,
)
DEFAULT = "superkmeans, flat"  # The peer that the default effort must beat.


@cache
def points_of(name):
    return clustered_vectors() if name == "million" else real_points(name)


def timed(call):
    """The least seconds of a few calls, or those of one long call; and its result."""
    start, found = time.perf_counter(), call()
    seconds = time.perf_counter() - start
    return min(seconds, best_of(call, 2)) if seconds < 3 else seconds, found


def squares(points, centers, labels):
    parts = np.array_split(np.arange(len(points)), 1 + len(points) // 10_000)
    return sum(np.square(points[at] - centers[labels[at]]).sum(dtype=float) for at in parts)


def superkmeans(points, k, **options):
    model = SuperKMeans(k, points.shape[1], **options)
    centers = model.train(points)
    return centers, model.assign_training_points(points, centers)  # Its quickest way.


def faiss_kmeans(points, k):
    model = faiss.Kmeans(points.shape[1], k, niter=10, min_points_per_centroid=1)
    model.train(points)
    return model.centroids, model.index.search(points, 1)[1][:, 0]


def sklearn_kmeans(points, k):
    model = KMeans(k, random_state=0).fit(points)
    return model.cluster_centers_, model.labels_


PEERS = {
    DEFAULT: partial(superkmeans, hierarchical=False, sampling_fraction=1.0),
    "superkmeans": superkmeans,
    "faiss": faiss_kmeans,
    "scikit-learn": sklearn_kmeans,
}


def ours(points, k, **settings):
    found = cb.solve(points, k, algorithm="kmeans", **settings)
    return found.cost, found.labels


def means():
    columns = "Data", "k", "Peer", "Its seconds", "Effort", "Seconds", "Speed (≥ 2)"
    table = Table("k-means, at the least effort that is as good", *columns, "Cost (≤ 1.002)")
    for name in OPTIONS.sets:
        points = points_of(name)
        for k in OPTIONS.k:
            at = cache(lambda effort, k=k, rows=points: ours(rows, k, effort=effort)[0])
            for peer, fit in PEERS.items():
                if fit is sklearn_kmeans and k > 100:
                    continue
                seconds, answer = timed(partial(fit, points, k))
                cost = squares(points, *answer)
                efforts = [1] if peer == DEFAULT else EFFORTS
                effort = next((each for each in efforts if at(each) <= 1.002 * cost), efforts[-1])
                taken = timed(partial(ours, points, k, effort=effort))[0]
                met = seconds >= 2 * taken and at(effort) <= 1.002 * cost
                figures = seconds, f"{effort:g}", taken, seconds / taken, f"{at(effort) / cost:.4f}"
                table.row(name, k, peer, *figures, met=met)


def exact():
    table = Table(
        "`exact` in scikit-learn's time", "Data", "k", "Limit, s", "Seconds", "Cost (≤ 1)"
    )
    for name in ("kdd", "letter", "mnist", "fashion", "glosses"):
        for k in (10, 100, 1000) if name in ("letter", "mnist") else (10, 100):
            points = points_of(name)
            seconds, answer = timed(partial(sklearn_kmeans, points, k))
            start = time.perf_counter()
            cost = cb.solve(points, k, objective="sum_squares", time_limit=seconds).cost
            taken, ratio = time.perf_counter() - start, cost / squares(points, *answer)
            table.row(name, k, seconds, taken, f"{ratio:.4f}", met=ratio <= 1)


def fasterpam(points, k):
    """This matrix is quicker than scikit-learn's, and it is read by columns."""
    matrix = points @ points.T
    lengths = matrix.diagonal().copy()
    matrix *= -2
    matrix += lengths
    matrix += lengths[:, None]
    np.sqrt(np.maximum(matrix, 0, out=matrix), out=matrix)
    return kmedoids.fasterpam(matrix.T, k, random_state=0, n_cpu=cb.kernels.thread_count()).medoids


def medoids():
    columns = "Data", "k", "FasterPAM, s", "Seconds", "Speed (≥ 2)", "Cost (≤ 1.001)"
    table = Table("k-medoids on 20,000 rows", *columns)
    for name in OPTIONS.sets:
        points = np.random.default_rng(1).choice(points_of(name), 20_000, replace=False)
        for k in OPTIONS.k:
            seconds, rows = timed(partial(fasterpam, points, k))
            theirs = cb.nearest(points, points[rows].astype(float))[0].sum()
            taken, (cost, _) = timed(partial(ours, points, k, objective="sum", centers="points"))
            met = seconds >= 2 * taken and cost <= 1.001 * theirs
            table.row(name, k, seconds, taken, seconds / taken, f"{cost / theirs:.4f}", met=met)


def greedy_by_faiss(points, radius):
    index = faiss.IndexFlatIP(points.shape[1])
    index.add(points)
    starts, _, near = index.range_search(points, 1 - radius)
    covered, kept = np.zeros(len(points), bool), []
    for row in range(len(points)):
        if not covered[row]:
            kept.append(row)
            covered[near[starts[row] : starts[row + 1]]] = True
    return kept


def duplicates():
    columns = "Radius", "faiss, s", "It kept", "Seconds", "Kept", "Speed (≥ 2)"
    table, points = Table("Near-duplicates among the glosses", *columns), points_of("glosses")
    for radius in (0.05, 0.3):
        seconds, kept = timed(partial(greedy_by_faiss, points, radius))
        taken, found = timed(partial(cb.reduce, points, radius=radius, space="cosine"))
        cells = radius, seconds, len(kept), taken, len(found.indices), seconds / taken
        table.row(*cells, met=seconds >= 2 * taken)


def diverse():
    columns = "Space", "`nearest` to 5,000, s", "Seconds", "In such calls (≤ 2)"
    table, points = Table("5,000 rows beside 1,000 fixed", *columns), points_of("million")
    for space in ("euclidean", "cosine"):
        seconds = timed(partial(cb.nearest, points, points[:5000], space))[0]
        choose = partial(cb.solve, points, 5000, space, algorithm="gonzalez", fixed=points[:1000])
        taken = timed(lambda choose=choose: choose().indices)[0]
        table.row(space, seconds, taken, taken / seconds, met=taken <= 2 * seconds)


def extra_bytes(call):
    """The peak of this process's memory during the call, over what it held before. Linux only."""
    status = Path("/proc/self/status")
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = int(re.search(r"VmRSS:\s*(\d+)", status.read_text())[1])
    call()
    return 1024 * (int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) - before)


def memory():
    table = Table("Extra memory", "Data", "Work", "Over the input's size (< 0.5)")
    for name in OPTIONS.sets:
        points, k = points_of(name), max(OPTIONS.k)
        halves = points.astype(np.float16)
        for work, given, call in [
            ("k-means, k = 1,000", points, partial(ours, k=1000)),
            (f"k-means, k = {k:,}", points, partial(ours, k=k)),
            ("k-means, k = 1,000, cosine, float16", halves, partial(ours, k=1000, space="cosine")),
            ("1,000 diverse rows", points, partial(cb.solve, k=1000, algorithm="gonzalez")),
        ]:
            share = extra_bytes(partial(call, given)) / given.nbytes
            table.row(name, work, share, met=share < 0.5)


def calls():
    """On shapes that nothing was tuned on. The command's time includes starting Python."""
    columns = (
        "n × d",
        "k",
        "`solve`, s",
        "`KMeans`",
        "Command",
        "Busy",
        "scikit-learn",
        "Cost over its",
    )
    table, command = (
        Table("Each way to call `kmeans`", *columns),
        Path(sys.executable).with_name("coreset-bench"),
    )
    shapes = (300, 20, 5), (3000, 1536, 30), (50_000, 24, 50), (200_000, 96, 300), (10**6, 4, 20)
    for n, d, k in shapes:
        points = clustered_vectors(n, d, 3 * k)
        seconds, answer = timed(partial(sklearn_kmeans, points, k))
        taken, (cost, _) = timed(partial(ours, points, k))
        with tempfile.NamedTemporaryFile(suffix=".npy") as file:
            np.save(file.name, points)
            line = [command, "solve", file.name, f"-k{k}", "--algorithm=kmeans"]
            run = partial(subprocess.run, line, check=True, capture_output=True)
            others = [timed(call)[0] for call in (partial(cb.KMeans(k).fit, points), run)]
        with busy_processes(2):
            others.append(timed(partial(ours, points, k))[0])
        ratio = f"{cost / squares(points, *answer):.4f}"
        table.row(f"{n:,} × {d}", k, taken, *others, seconds, ratio, met=2 * taken <= seconds)


if __name__ == "__main__":
    every = means, exact, medoids, duplicates, diverse, memory, calls
    parts = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--sets", nargs="+", default=["glosses", "fashion", "million"])
    parser.add_argument("-k", nargs="+", type=int, default=[100, 1000, 4000])
    OPTIONS = parser.parse_args()
    ours(np.random.default_rng(0).random((999, 64)), 50)  # Loads the plugins.
    for part in OPTIONS.parts:
        parts[part]()
