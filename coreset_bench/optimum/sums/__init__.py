"""The optimum of a sum of losses, as in k-median and k-means."""

from coreset_bench.optimum.sums.solve import find_centers, settled_centers, solve_sums
from coreset_bench.primitives.lloyd import refine

__all__ = ["find_centers", "refine", "settled_centers", "solve_sums"]
