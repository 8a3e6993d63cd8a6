"""k-means, k-medoids and near-duplicate removal in many dimensions."""

import numpy as np

import coreset_bench as cb


class Embeddings:
    params = (("euclidean", "cosine"),)
    param_names = ("space",)

    def setup(self, space):
        rng = np.random.default_rng(0)
        middles = rng.standard_normal((300, 128), np.float32)
        self.points = middles[rng.integers(300, size=8000)]
        self.points += rng.standard_normal(self.points.shape, np.float32)

    def time_kmeans(self, space):
        self.track_kmeans_cost(space)

    def peakmem_kmeans(self, space):
        self.track_kmeans_cost(space)

    def track_kmeans_cost(self, space):
        return cb.solve(self.points, 200, space, algorithm="kmeans").cost

    def time_kmedoids(self, space):
        self.track_kmedoids_cost(space)

    def track_kmedoids_cost(self, space):
        return cb.solve(self.points[:2000], 100, space, "sum", "kmeans", centers="points").cost

    def time_near_duplicates(self, space):
        cb.reduce(self.points, radius=0.05, space=space)
