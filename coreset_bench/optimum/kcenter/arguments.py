"""What several bounds share of their certificates' arguments."""

from dataclasses import replace

import numpy as np

from coreset_bench.model import Indices, Problem
from coreset_bench.model.argument import Argument
from coreset_bench.optimum.chords import on_chords


def packed(*parts: Indices, crowd: int = 1) -> Argument:
    """No ball serves more than `crowd` rows of any one part."""
    labels = np.repeat(np.arange(len(parts)), [len(rows) for rows in parts])
    return Argument("packing", {"witness": np.concatenate(parts), "parts": labels, "crowd": crowd})


def traversed(problem: Problem, picks: Indices, radius: float) -> Argument:
    """No ball of this radius serves two of farthest-first's picks."""
    if problem.space.is_angular:
        return on_chords(packed(picks), (2 * radius) ** 0.5)
    return packed(picks)


def with_candidates(argument: Argument, kind: str) -> Argument:
    """The same refutation, on candidates whose sets lie within those that it was made for."""
    if "candidates" not in argument.arrays:
        return argument
    return replace(argument, arrays={**argument.arrays, "candidates": kind}, needs_geometry=False)
