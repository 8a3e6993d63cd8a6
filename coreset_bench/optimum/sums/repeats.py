"""Equal rows as one, with their total weight."""

from typing import NamedTuple

import numpy as np

from coreset_bench.model import Floats, Indices, Problem, chunks

STEPS_PER_ROW = 150


class Merged(NamedTuple):
    rows: Indices
    weights: Floats
    labels: Indices
    """Of each of the problem's rows, among these."""


def without_repeats(problem: Problem, distances: Floats) -> Merged:
    """Equal rows are equally far from their centre, so sorting by that finds most of them."""
    mix = np.sin(problem.points[:, 0] + 2 * problem.points[:, -1].astype(np.float64))
    order = np.argsort(distances * (1 + 1e-9 * mix))  # The mix parts unlike rows that tie.
    same = distances[order[1:]] == distances[order[:-1]]
    suspects = np.flatnonzero(same)
    for part in chunks(len(suspects), problem.d):
        one, other = order[suspects[part]], order[suspects[part] + 1]
        alike = (problem.points[one] == problem.points[other]).all(axis=1)
        same[suspects[part]] = alike & (problem.scales[one] == problem.scales[other])
    firsts, labels = np.flatnonzero(is_first := np.append(True, ~same)), np.empty_like(order)
    labels[order] = np.cumsum(is_first) - 1
    return Merged(order[firsts], np.add.reduceat(problem.weights[order], firsts), labels)
