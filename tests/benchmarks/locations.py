"""Location problems: the time to a proof, and the gap on a graph after fixed work."""

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

import coreset_bench as cb

QUESTIONS = {"max": {}, "sum": {"objective": "sum"}, "coverage": {"radius": 12}}


class Matrix:
    params = (list(QUESTIONS),)
    param_names = ("question",)

    def setup(self, question):
        rng = np.random.default_rng(0)
        self.times = cdist(rng.random((600, 2)), rng.random((100, 2))) * 100

    def time_proof(self, question):
        cb.solve(self.times, 10, "matrix", time_limit=None, **QUESTIONS[question])


class Graph:
    """A grid of streets, too large for a table of its distances."""

    params = (list(QUESTIONS),)
    param_names = ("question",)

    def setup(self, question):
        rng, nodes = np.random.default_rng(0), np.arange(100**2).reshape(100, 100)
        ends = [
            np.append(a, b) for a, b in ((nodes[1:], nodes[:, 1:]), (nodes[:-1], nodes[:, :-1]))
        ]
        self.edges = sparse.coo_array((rng.uniform(0.5, 2, len(ends[0])), ends), (nodes.size,) * 2)
        self.sites = rng.choice(nodes.size, 800, replace=False)

    def time_fixed_work(self, question):
        self.track_upper_over_lower(question)

    def track_upper_over_lower(self, question):
        found = cb.solve(self.edges, 20, "graph", sites=self.sites, work=1, **QUESTIONS[question])
        return found.cost / found.lower_bound
