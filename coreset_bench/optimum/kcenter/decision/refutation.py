"""The partition search's tree, for a certificate.

The search keeps no tree, and spreads one over many questions. So it runs again, on the witness.
"""

import math
from collections.abc import Callable

import numpy as np

from coreset_bench.model.argument import Arrays
from coreset_bench.optimum.budget import Budget
from coreset_bench.optimum.kcenter._geometry import CenterSolver
from coreset_bench.optimum.kcenter.decision._refutation import Refutation
from coreset_bench.optimum.kcenter.demand import SAFETY, Demand

MAX_ENTRIES, MAX_CONFLICTS = 4_000_000, 150_000  # These take about 10 MB.
CONCESSIONS = 0.0, 0.002, 0.008, 0.03, 0.1, 0.25, 0.51  # A smaller radius has a far smaller tree.


def refutation(
    solver: Callable[[], CenterSolver | None],
    witness: Demand,
    k: int,
    radius_of: Callable[[float], float],
    claim: float,
) -> Arrays | None:
    """`radius_of` turns a distance into one between the witness's points."""
    if not (geometry := solver()):
        return None
    geometry.bind(witness.points, witness.scales)
    for radius in (claim * (1 - concession) for concession in CONCESSIONS):
        allowed = k, radius_of(radius * SAFETY), witness.outlier_budget
        search = Refutation(geometry, witness.weights, *allowed, Budget(steps=math.inf))
        if (tree := search.write(MAX_ENTRIES, MAX_CONFLICTS)) is not None:
            shape = len(search.conflicts), max([2, *map(len, search.conflicts)])
            rows, shares = np.empty(shape, np.uint16), np.zeros(shape, np.float32)
            for at, conflict in enumerate(search.conflicts):
                rows[at] = [*conflict] + [min(conflict)] * (shape[1] - len(conflict))
                shares[at, : len(conflict)] = [*conflict.values()]
            arrays = {"tree": tree, "conflicts": rows, "shares": shares}
            return {**arrays, "drops": witness.outlier_budget > 0, "claim": radius}
    return None
