"""The optimum of the largest distance: k-center.

demand.py    some rows as the methods see them
pool.py      the rows on which centres are judged between passes over them all
net.py       rows spread evenly over the data, for rims.py and bounds/fractional.py
rims.py      better centres, when they are many, in the plane and on the sphere
decision/    can k centres serve these rows within this radius? By partition, or set cover
arguments.py what several bounds share of their certificates
toolkit.py   which of those, and which one-centre solver, a space's offers allow
fewest.py    the fewest centres for a radius, by bisection on k
"""

from coreset_bench.optimum.kcenter.fewest import Bisection
from coreset_bench.optimum.kcenter.solve import solve_kcenter

__all__ = ["Bisection", "solve_kcenter"]
