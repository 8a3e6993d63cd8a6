"""Small location problems of every kind, and their optima by trying each choice of sites."""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

KINDS = "euclidean", "linf", "cosine", "matrix", "graph", "digraph"


class Located(NamedTuple):
    given: object
    """The first argument of `solve`."""
    keywords: dict
    table: np.ndarray
    """Scaled distances, of the rows to the sites."""
    to_fixed: np.ndarray
    copies: np.ndarray

    @property
    def for_verify(self):
        return {name: self.keywords.get(name) for name in ("weights", "sites")}

    def distances(self, chosen):
        return np.minimum(self.table[:, list(chosen)].min(axis=1, initial=np.inf), self.to_fixed)

    def cost(self, chosen, objective, gamma=1.0, radius=None):
        """Weights are whole, so each row is written out that many times."""
        each = np.sort(self.distances(chosen).repeat(self.copies))
        each = each[: math.ceil(round(gamma * len(each), 9))]
        if radius is not None:
            return float((each > radius).sum())
        return float(
            {"max": each[-1], "sum": each.sum(), "sum_squares": (each**2).sum()}[objective]
        )

    def optimum(self, k, *asked, **more):
        choices = combinations(range(self.table.shape[1]), min(k, self.table.shape[1]))
        return min(self.cost(chosen, *asked, **more) for chosen in choices)

    def chosen(self, solution):
        """Its centres' places in the table."""
        if "sites" not in self.keywords or np.ndim(self.keywords["sites"]) == 2:
            return solution.indices
        return [list(self.keywords["sites"]).index(number) for number in solution.indices]


def all_paths(n, starts, ends, lengths, directed):
    """By Floyd and Warshall."""
    table = np.where(np.eye(n), 0.0, np.inf)
    np.minimum.at(table, (starts, ends), lengths)
    table = table if directed else np.minimum(table, table.T)
    for via in range(n):
        table = np.minimum(table, table[:, via, None] + table[via])
    return table


def located(kind, seed, n=14, m=8):
    """Chance decides on whole or fractional distances, weights, scales, gaps and a fixed centre."""
    rng = np.random.default_rng(seed)
    whole, has_fixed = rng.random(2) < [0.5, 0.3]

    def lengths(*shape):
        return rng.integers(0, 12, shape).astype(float) if whole else 10 * rng.random(shape)

    if kind == "matrix":
        table = np.where(rng.random((n, m + 1)) < rng.choice([0, 0.4]), np.inf, lengths(n, m + 1))
        given, places = (
            np.where(table == np.inf, rng.choice([np.nan, np.inf]), table),
            np.arange(m + 1),
        )
        keywords = {"space": kind}
    elif kind.endswith("graph"):
        count = int(rng.choice([1.2, 3]) * n)
        ends, sizes, places = (
            rng.integers(n, size=(2, count)),
            lengths(count),
            rng.permutation(n)[: m + 1],
        )
        given = sparse.coo_array((sizes, tuple(ends)), (n, n))
        table = all_paths(n, *ends, sizes, kind == "digraph")[:, places]
        keywords = {"space": "graph", "directed": kind == "digraph"}
    else:
        given, places = lengths(n, 2) + 1, lengths(m + 1, 2) + 1
        if kind == "cosine":
            given, places = given + rng.random((n, 2)), places + rng.random((m + 1, 2))
        table = cdist(given, places, "chebyshev" if kind == "linf" else kind)
        keywords = {"space": kind}
    keywords |= {"sites": places[:m]} | ({"fixed": places[m:]} if has_fixed else {})
    copies = np.ones(n, int)
    if (role := rng.choice(["none", "copies", "scales"])) != "none":
        keywords["weights"] = column = np.append(1, rng.integers(role == "scales", 5, n - 1))
    if role == "copies":
        copies = column
    elif role == "scales":
        base = {"name": keywords.pop("space")}
        base |= {"directed": keywords.pop("directed")} if "directed" in keywords else {}
        table, keywords = table * column[:, None], {**keywords, "space": "weighted", "base": base}
    return Located(
        given, keywords, table[:, :m], table[:, m] if has_fixed else np.full(n, np.inf), copies
    )
