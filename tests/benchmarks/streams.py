"""The streaming tree, fed as a file feeds it."""

import numpy as np

import coreset_bench as cb


class StreamOfChunks:
    params = (1000, 250_000)
    param_names = ("chunk_rows",)

    def setup(self, chunk_rows):
        points = np.random.default_rng(0).normal(size=(1_000_000, 3))
        self.chunks = np.split(points, len(points) // chunk_rows)
        cb.Stream(10)  # Loads the plugins.

    def fed(self):
        stream = cb.Stream(10, size=2000)
        for chunk in self.chunks:
            stream.add(chunk)
        return stream

    def time_summary(self, chunk_rows):
        self.fed().summary()

    def peakmem_summary(self, chunk_rows):
        self.fed().summary()


class Reduce:
    params = (("rough", "outliers", "leverage"),)
    param_names = ("path",)

    def setup(self, path):
        self.points = np.random.default_rng(0).normal(size=(500_000, 3))
        self.given = {
            "rough": {"k": 5, "algorithm": "center_grid", "eps": 0.5, "rough": "bicriteria_net"},
            "outliers": {"k": 10, "gamma": 0.98},
            "leverage": {"k": 1, "space": "regression", "size": 500},
        }[path]
        cb.Stream(10)

    def time_reduce(self, path):
        cb.reduce(self.points, **self.given)
