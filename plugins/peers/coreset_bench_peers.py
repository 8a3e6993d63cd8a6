"""Other libraries' algorithms. They are imported here, so that no trial is timed importing them."""

from dataclasses import replace
from typing import Annotated

import faiss
import fpsample
import kmedoids
import numpy as np
from bico import BICO
from k_center import KCenter
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances
from superkmeans import SuperKMeans

from coreset_bench import Algorithm, Centers, Claims, Needs, Range, Summary, Unfit, hookimpl

MAX_BUCKET_AXES = 8  # fpsample's k-d buckets are compiled for no more.
MAX_MATRIX_ROWS = 30_000


def fpsample_fps(problem, rng, *, height: Annotated[int, Range(0, 20)] = 7):
    """fpsample's farthest-first in float32, with 2^height k-d buckets; 0 is its plain loop."""
    start = int(rng.integers(problem.n))
    if height and problem.d <= MAX_BUCKET_AXES and 2**height <= problem.n:
        rows = fpsample.bucket_fps_kdline_sampling(problem.points, _k(problem), height, start)
    else:
        rows = fpsample.fps_sampling(problem.points, _k(problem), start)
    return Centers(problem.points[rows])


def k_center(problem, rng):
    """The k-center package's farthest-first, in Rust."""
    metric = "chebyshev" if problem.space.shape == "linf" else "euclidean"
    model = KCenter(n_clusters=_k(problem), distance_metric=metric, random_state=_seed(rng))
    return Centers(problem.points[model.fit(problem.points).center_indices_])


def sklearn_kmeans(problem, rng):
    """scikit-learn's KMeans on all the points, from one k-means++ seeding."""
    model = KMeans(_k(problem), n_init=1, random_state=_seed(rng))
    return Centers(model.fit(problem.points, sample_weight=problem.given_weights).cluster_centers_)


def faiss_kmeans(problem, rng):
    """faiss's k-means in float32, on its default sample of 256 points for each centre."""
    model = faiss.Kmeans(problem.d, _k(problem), seed=_seed(rng), min_points_per_centroid=1)
    model.train(problem.points, weights=problem.given_weights)
    return Centers(model.centroids)


def superkmeans(problem, rng, *, flat: bool = False):
    """superkmeans in float32: its default, or `flat` on all the points."""
    if problem.given_weights is not None:
        raise Unfit("superkmeans takes no weights")
    options = {"hierarchical": False, "sampling_fraction": 1.0} if flat else {}
    model = SuperKMeans(_k(problem), problem.d, seed=_seed(rng), **options)
    return Centers(model.train(np.array(problem.points, np.float32, order="C", copy=None)))


def fasterpam(problem, rng):
    """The kmedoids package's FasterPAM, with its matrix of distances."""
    if problem.given_weights is not None or problem.n > MAX_MATRIX_ROWS:
        raise Unfit(f"fasterpam takes no weights, and up to {MAX_MATRIX_ROWS:,} rows here")
    matrix = pairwise_distances(problem.points).T  # It reads columns.
    found = kmedoids.fasterpam(matrix, _k(problem), random_state=_seed(rng))
    return Centers(problem.points[found.medoids])


def bico(problem, rng, *, size: Annotated[int, Range(2)] = 2000):
    """BICO's streaming summary for k-means."""
    if problem.given_weights is not None:
        raise Unfit("bico takes no weights")
    model = BICO(_k(problem), summary_size=size, random_state=_seed(rng))
    model.fit(np.ascontiguousarray(problem.points, np.float64))
    return Summary(model.coreset_points_.copy(), model.coreset_weights_.copy())


def _k(problem):
    return min(problem.k, problem.n)


def _seed(rng):
    return int(rng.integers(2**31))


@hookimpl
def coreset_bench_algorithms():
    radius = Needs(objectives=("max",), shapes=("euclidean",), outliers=False, scales=False)
    squares = replace(radius, objectives=("sum_squares",), centers=("free",))
    medoids = replace(radius, objectives=("sum",), centers=("points",))
    both_norms = replace(radius, shapes=("euclidean", "linf"))
    return [
        Algorithm("fpsample", fpsample_fps, radius, Claims(alpha=2, beta=1)),
        Algorithm("k_center", k_center, both_norms, Claims(alpha=2, beta=1)),
        Algorithm("sklearn_kmeans", sklearn_kmeans, squares, Claims(beta=1)),
        Algorithm("faiss_kmeans", faiss_kmeans, squares, Claims(beta=1)),
        Algorithm("superkmeans", superkmeans, squares, Claims(beta=1)),
        Algorithm("fasterpam", fasterpam, medoids, Claims(beta=1)),
        Algorithm("bico", bico, squares),
    ]
