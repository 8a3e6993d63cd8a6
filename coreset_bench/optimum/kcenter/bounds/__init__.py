"""The lower bounds on the largest distance. Each module's docstring has its argument."""

from dataclasses import replace

from coreset_bench.optimum.kcenter.bounds import cells, fractional, packing, separation, working_set

# A packing is one choice of the fractional bound's multipliers.
_PACKING = replace(
    packing.BOUND, applies=lambda each: packing.BOUND.applies(each) and not fractional.applies(each)
)
BOUNDS = separation.BOUND, working_set.BOUND, fractional.BOUND, _PACKING, cells.BOUND
