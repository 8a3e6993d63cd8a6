"""The optimum of a location problem: one with given sites, or one that asks for coverage.

Nothing here takes a row for a centre or needs the triangle inequality, and a distance may be
infinite.

    candidates.py   the sites, each row's nearest, and the first centres
    lists.py        the rows that each site has within their reach
    swaps.py        better centres under a sum, from those lists
    sums.py         those swaps beside the Lagrangian bound, for sums and for coverage
    covers.py       can k sites serve the rows within this radius?
    radius.py       the largest distance, by bisection on that
    fewest.py       the fewest sites for a radius
    anywhere.py     coverage by free centres, between two problems on sites
    solve.py        chooses among these
"""

from coreset_bench.optimum.sites.fewest import FewestSites
from coreset_bench.optimum.sites.solve import settled_sites, solve_location

__all__ = ["FewestSites", "settled_sites", "solve_location"]
