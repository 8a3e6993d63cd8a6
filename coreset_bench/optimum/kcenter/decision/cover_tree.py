"""A refutation by set cover, noted step by step for its certificate."""

import numpy as np
from numpy.typing import NDArray

from coreset_bench.model import Floats, Indices
from coreset_bench.model.argument import Argument
from coreset_bench.optimum.kcenter.decision.candidates import Lister
from coreset_bench.optimum.kcenter.demand import Demand
from coreset_bench.verify.reader import LEAST_LIMIT

LEAF, WEIGH, SPLIT, TAKE = range(4)
NO_ROWS = np.empty(0, np.int64)
BYTES_PER_MULTIPLIER, BYTES_PER_CELL = 2.2, 0.15  # At most, once compressed.
LEAST_BYTES = 50  # So that the nodes are within their own limit too.


def whole(multipliers: Floats) -> Floats:
    """As the 16-bit numbers that a certificate holds, so that its check decides as we do."""
    shares: Floats = multipliers / (multipliers.max(initial=0) or 1)
    return (shares * np.iinfo(np.uint16).max).round()


class CoverTree:
    def __init__(self, witness: Indices) -> None:
        """`witness` holds the root's row numbers, in order."""
        self._witness, self._room = witness, float(LEAST_LIMIT)
        self._kinds: list[int] = []
        self._numbers: list[NDArray[np.uint16]] = []

    def add(self, kind: int, rows: Indices = NO_ROWS, multipliers: Floats | None = None) -> None:
        """Rows with their multipliers; or, for a split, those that lie outside its set."""
        if self._room < 0:
            return
        numbers = np.full(len(self._witness), kind >= SPLIT, np.uint16)
        numbers[self._witness.searchsorted(rows)] = 0 if multipliers is None else multipliers
        self._kinds.append(kind)
        self._numbers.append(numbers)
        written = np.count_nonzero(numbers) * (kind < SPLIT)
        self._room -= max(
            BYTES_PER_MULTIPLIER * written + BYTES_PER_CELL * len(numbers), LEAST_BYTES
        )

    def argument(self, lister: Lister, demand: Demand) -> Argument | None:
        if self._room < 0 or lister.arrays is None:
            return None
        # The lists become arrays only if a certificate is written.
        tree = {
            "witness": demand.rows[self._witness],
            "tree": self._kinds,
            "numbers": self._numbers,
        }
        is_swept = lister.arrays["candidates"] == "rims"
        return Argument("cover", {**tree, **lister.arrays}, needs_geometry=is_swept)
