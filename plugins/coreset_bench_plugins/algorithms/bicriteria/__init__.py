"""The bi-criteria algorithms for k-squares: the base loop, and the three variants that refine it.

The variants share a loop of their own, and two ways to cover a net.
"""

from coreset_bench_plugins.algorithms.bicriteria.centered import CENTERED
from coreset_bench_plugins.algorithms.bicriteria.variants import GRID, NET, SMALL_NET

__all__ = ["CENTERED", "GRID", "NET", "SMALL_NET"]
