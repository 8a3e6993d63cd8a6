"""Tells a table of distances between points from a table of their coordinates."""

import re
from collections.abc import Sequence

import numpy as np

from coreset_bench.data.options import ReadOptions
from coreset_bench.data.table import SAMPLE_ROWS
from coreset_bench.kernels.arrays import MAX_MAGNITUDE
from coreset_bench.model import Floats
from coreset_bench.registry import load_registry

TRIANGLE = "this looks like half of a matrix of distances; give every row all of its cells"
PAIRS = re.compile(r"(?i)(from|origin|source)\S* (to|dest|target)\S* \S*(dist|km|mile|time|cost).*")


def refusal(options: ReadOptions) -> str:
    spaces = load_registry().spaces.built_in()
    name = next(each.name for each in spaces if each.lookup and not each.is_on_edges)
    key = "space" if options.as_flags else "spaces"
    return f"this looks like a matrix of distances; read it as one with {options.spell(key, name)}"


def lists_pairs(names: Sequence[str]) -> bool:
    """A matrix in long form: from, to, distance."""
    return len(names) == 3 and bool(PAIRS.fullmatch(" ".join("_".join(n.split()) for n in names)))


def mirrors(row_names: Sequence[str], names: Sequence[str]) -> bool:
    """Each row is named after a column of its own. Numbers, as in 0, 1, 2, match by chance."""
    found = {cell.strip() for cell in row_names if not cell.strip().isdigit()}
    return 1 < len(found) == len(row_names) and found <= {name.strip() for name in names}


def is_triangle(widths: Sequence[int]) -> bool:
    """Below any header, each row is a cell longer than the last, or each a cell shorter."""
    return len(widths) > 3 and set(np.diff(widths[1:])) in ({1}, {-1})


def holds_distances(sample: Floats) -> bool:
    """Whether the first rows of a table do, perhaps under a row or beside a column of ids."""
    for top, left in np.ndindex(2, 2):
        block = sample[top:, left:]
        size = min(block.shape)
        square = len(block) == block.shape[1] or (len(sample) >= SAMPLE_ROWS and size == len(block))
        if square and size >= 3 + max(top, left) and _is_matrix(block[:size, :size]):
            return True
    return False


def _is_matrix(block: Floats) -> bool:
    """Its diagonal is one extreme value, and the rest is symmetric or fills a triangle."""
    values = np.nan_to_num(block, posinf=0, neginf=0).clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)
    if not values.any():
        return False
    values[abs(values) < 1e-3 * np.median(abs(values[values != 0]))] = 0  # A computed 0 is inexact.
    diagonal = np.isclose(values, values[0, 0], atol=0)
    if not (diagonal.diagonal().all() and diagonal.flat[[values.argmin(), values.argmax()]].any()):
        return False
    apart = (values != 0) & ~diagonal
    if (apart | np.isnan(block)).sum() < 6 or len(np.unique(values[apart])) < 2:
        return False  # As the corners of a cube or a simplex are.
    below = np.tril_indices(len(values), -1)
    filled = max(apart[below].mean(), apart.T[below].mean())
    return bool(filled > 0.8 or np.allclose(values, values.T, rtol=1e-3, atol=0))
