"""What is known of OPT, and the one test of a lower bound against a cost."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

from coreset_bench.errors import FalseBound
from coreset_bench.kernels import Floats, Indices
from coreset_bench.model.argument import Argument
from coreset_bench.model.problem import Problem

PROVED_GAP = 1e-9
WIDE = 1.1  # Past this upper/lower, the proven α says more about the proof than the answer.
UNDERFLOW = 1e-150  # A Euclidean distance this short can vanish in its square.

Ending: TypeAlias = Literal["proved", "finished", "stalled", "limit", "floor", "interrupted"]
"""Why a search ended. The bounds met; or it had nothing more to try; or the limit came, with the
centres long unchanged, still improving, or not yet past the first answer; or Ctrl-C did."""


class Nearest(NamedTuple):
    distances: Floats
    labels: Indices


@dataclass(frozen=True, eq=False)
class Bracket:
    """lower ≤ OPT ≤ upper, where upper is the cost of `centers` at γ with no slack."""

    problem: Problem = field(repr=False)
    centers: Floats
    lower: float
    upper: float
    witness: Indices | None = None
    """Rows whose own optimum is at least `lower`; None where the proof is of another kind."""
    proof: str = "none"
    """What the lower bound rests on: "witness", "none", or the name of another argument."""
    ending: Ending | None = "finished"
    """None where the centres come from an algorithm that does not search."""
    at_least: int | None = None
    """Given a radius: no fewer centres cover within it."""
    feasible: bool = True
    """Otherwise the centres are more than k, or scored with slack, and may cost less than OPT."""
    arguments: tuple[Argument, ...] = field(default=(), repr=False)
    """The best of each kind, the best last. A certificate holds the best that fits in it."""
    nearest: "Nearest | None" = field(default=None, repr=False)
    """From the pass that gave the cost, if that was kept."""

    def __post_init__(self) -> None:
        if self.feasible:
            object.__setattr__(self, "lower", checked_bound(self.lower, self.upper, self.proof))

    @property
    def proved(self) -> bool:
        return is_proved(self.lower, self.upper)


def is_proved(lower: float, upper: float) -> bool:
    return lower >= upper * (1 - PROVED_GAP)


def ratio(cost: float, optimum: float) -> float:
    """cost / optimum, where 0/0 is 1 and more over 0 is infinite."""
    return cost / optimum if optimum else math.inf if cost else 1.0


def alpha_range(cost: float, lower: float, upper: float) -> tuple[float, float | None]:
    """The least and the most that α can be. There is no most without a lower bound."""
    return ratio(cost, upper), ratio(cost, lower) if lower > 0 or upper == 0 else None


def checked_bound(lower: float, cost: float, proof: str) -> float:
    """The bound, less any rounding by which it passes the cost of k legal centres."""
    if not lower <= _highest_bound(cost):  # NaN too
        raise FalseBound(
            f"the lower bound {lower:.12g} (proof: {proof}) is above a cost of {cost:.12g}. That "
            "is a bug in coreset-bench or in a plugin; `coreset-bench check NAME` tests a plugin"
        )
    return min(lower, cost)


def refutes(column: Callable[[str], Any], lower: Any) -> Any:
    """The same test of a sweep's results: for a row's `get` and a number, or for `polars.col`."""
    legal = (column("n_centers") <= column("k")) & (column("slack") == 0)
    return legal & (lower > _highest_bound(column("cost")))


def _highest_bound(cost: Any) -> Any:
    return cost * (1 + PROVED_GAP) + UNDERFLOW * (cost < UNDERFLOW)
