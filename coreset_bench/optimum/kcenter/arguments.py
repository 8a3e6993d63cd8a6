"""What several bounds share of their certificates' arguments."""

from dataclasses import replace

import numpy as np

from coreset_bench.model import Indices
from coreset_bench.model.argument import Argument


def packed(*parts: Indices, crowd: int = 1) -> Argument:
    """No ball serves more than `crowd` rows of any one part."""
    labels = np.repeat(np.arange(len(parts)), [len(rows) for rows in parts])
    return Argument("packing", {"witness": np.concatenate(parts), "parts": labels, "crowd": crowd})


def with_candidates(argument: Argument, kind: str) -> Argument:
    """The same refutation, on candidates whose sets lie within those that it was made for."""
    if "candidates" not in argument.arrays:
        return argument
    return replace(argument, arrays={**argument.arrays, "candidates": kind}, needs_geometry=False)
