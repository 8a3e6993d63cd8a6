"""Time and peak memory of the compiled passes, on one shape for each of their methods."""

import numpy as np

import coreset_bench as cb

SHAPES = {  # n, d, k
    "plane": (1_000_000, 2, 8),
    "boxes": (200_000, 3, 1000),
    "product": (20_000, 32, 100),
    "screen": (10_000, 128, 300),
}


class Passes:
    params = (("linf", "euclidean", "l1", "cosine"), tuple(SHAPES))
    param_names = ("space", "shape")

    def setup(self, space, shape):
        n, d, k = SHAPES[shape]
        self.points = np.random.default_rng(0).random((n, d), np.float32)
        self.centers = self.points[:k]
        self.radius = np.quantile(cb.nearest(self.points[-1000:], self.centers, space)[0], 0.9)

    def time_nearest(self, space, shape):
        cb.nearest(self.points, self.centers, space)

    def time_covered(self, space, shape):
        cb.covered(self.points, self.centers, self.radius, space)

    def time_gonzalez(self, space, shape):
        cb.solve(self.points, len(self.centers), space, algorithm="gonzalez")

    def peakmem_nearest(self, space, shape):
        self.time_nearest(space, shape)

    def peakmem_gonzalez(self, space, shape):
        self.time_gonzalez(space, shape)


class Globe:
    def setup(self):
        self.places = np.random.default_rng(0).uniform([-90, -180], [90, 180], (500_000, 2))

    def time_nearest(self):
        cb.nearest(self.places, self.places[:8], "haversine")

    def time_covered(self):
        cb.covered(self.places, self.places[:8], 5000, "haversine")


class SmallCalls:
    def setup(self):
        self.points = np.random.default_rng(0).random((50, 2))
        cb.nearest(self.points, self.points[:5])

    def time_nearest(self):
        cb.nearest(self.points, self.points[:5])
