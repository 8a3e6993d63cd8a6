"""The lower bounds on a sum. Each module's docstring has its inequality.

    one_center, line   exact, or nearly, for one centre and for one column
    spectral           k-means, from the scatter matrix
    lagrangian         the Lagrangian dual with the sites or rows as candidates, and branching on it
    boxes              the same dual with centres anywhere, in few dimensions
    reductions         runs `boxes`, and takes it to many rows, many columns and the sphere
    parts              adds up `lagrangian` over disjoint parts of many rows
    peng_wei           a semidefinite relaxation on parts, for free centres in many dimensions
    holder             takes the others from the powers 1 and 2 to any power

From `lagrangian` to `parts` they rest on the inequality in multipliers.py; ascent.py only seeks
good multipliers, and trail.py keeps those that a certificate needs.
"""

from dataclasses import replace

from coreset_bench.optimum.scheduler import in_order
from coreset_bench.optimum.sums.bounds import (
    holder,
    lagrangian,
    line,
    one_center,
    parts,
    peng_wei,
    reductions,
    spectral,
)

# The quick and exact ones come first. Parts run beside them, as they always give something.
_QUICK = one_center.BOUND, line.BOUND, spectral.BOUND
_DUALS = lagrangian.BOUND, reductions.BOUND
_FOR_POWERS = in_order(*_QUICK, peng_wei.BEYOND_BOXES, *_DUALS)
_PARTS = replace(
    parts.BOUND, applies=lambda each: parts.applies(each) and not peng_wei.suffices(each)
)
BOUNDS = in_order(*_QUICK, *_DUALS), _PARTS, *peng_wei.BOUNDS, holder.through(_FOR_POWERS)
