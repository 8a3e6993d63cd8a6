"""The lower bounds on a sum. Each module's docstring has its inequality.

    one_center, line   exact, or nearly, for one centre and for one column
    spectral           k-means, from the scatter matrix
    lagrangian         the Lagrangian dual with the sites or rows as candidates, and branching on it
    boxes              the same dual with centres anywhere, in few dimensions
    reductions         runs `boxes`, and takes it to many rows, many columns and the sphere
    parts              adds up `lagrangian` over disjoint parts of many rows
    holder             takes the others from the powers 1 and 2 to any power

The four before it rest on one inequality, in multipliers.py; ascent.py only seeks good multipliers.
"""

from coreset_bench.optimum.scheduler import in_order
from coreset_bench.optimum.sums.bounds import (
    holder,
    lagrangian,
    line,
    one_center,
    parts,
    reductions,
    spectral,
)

# The quick and exact ones come first. Parts run beside them, as they always give something.
_WHOLE = in_order(one_center.BOUND, line.BOUND, spectral.BOUND, lagrangian.BOUND, reductions.BOUND)
BOUNDS = _WHOLE, parts.BOUND, holder.through(_WHOLE)
