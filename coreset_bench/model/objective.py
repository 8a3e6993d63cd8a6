"""An objective: the loss of a distance, and how the rows' losses make a cost."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from coreset_bench.errors import InputError
from coreset_bench.kernels import Floats, chunks
from coreset_bench.model.parameters import Parameter, Plugin, first_line, parameters_of

TRIED = np.append(0.0, np.exp2(np.arange(-120, 120) / 4))  # Each is twice the fourth before it.


@dataclass(frozen=True, eq=False)
class Objective(Plugin, str):
    """Give a `loss`, a `power` or `within`. As a string it is its name, as `Needs` lists it."""

    name: str
    loss: Callable[[Floats], Floats] | None = None
    """Of each distance in an array: 0 at 0, and never falling."""
    power: float | None = None
    """The loss is this power of the distance. The powers 1 and 2 have the most bounds."""
    sums: bool = True
    """The cost is the weighted sum of the losses; otherwise it is the largest distance."""
    doubling: float = math.inf
    """loss(2·r) ≤ doubling · loss(r) for every r. Free centres get a bound from it."""
    about: str = ""
    configure: Callable[..., "Objective"] | None = None
    """Makes the objective from parameters; its signature is their schema."""
    params: Mapping[str, Any] = field(default_factory=dict)
    example: Mapping[str, Any] = field(default_factory=dict)
    """Values of the required parameters, for the plugin checks."""
    within: float | None = None
    """The loss is 0 up to this distance and 1 beyond, so that the cost is the weight left out."""

    def __new__(cls, name: str, *_: object, **__: object) -> "Objective":
        return super().__new__(cls, name)

    def __post_init__(self) -> None:
        kinds = self.loss, self.power, self.within
        if sum(kind is not None for kind in kinds) != 1 or not (self.sums or self.power == 1):
            raise InputError(f"{self} needs a loss or a power, and power=1 unless it sums")
        if self.power is not None:
            object.__setattr__(self, "doubling", 2.0**self.power)
        # The bounds trust all this, so it is tried first.
        with np.errstate(all="ignore"):
            losses = self.losses(TRIED.copy())
            if losses.shape != TRIED.shape or losses[0] != 0:
                raise InputError(f"the loss of {self} must give one number a distance, and 0 at 0")
            above = losses * (1 + 1e-9) + 1e-12 * losses[TRIED == 1]
            if not (above[1:] >= losses[:-1]).all():
                raise InputError(f"the loss of {self} must never fall as the distance grows")
            if (losses[5:] > (self.doubling or 0) * above[1:-4]).any():
                raise InputError(f"{self} breaks loss(2r) ≤ doubling · loss(r); raise its doubling")

    @property
    def parameters(self) -> dict[str, Parameter]:
        return parameters_of(self.configure) if self.configure else {}

    @property
    def description(self) -> str:
        return self.about or first_line(self.configure or self.loss)

    def losses(self, distances: Floats) -> Floats:
        """It may be the array that was given."""
        if self.power is not None:
            return distances if self.power == 1 else distances**self.power
        if self.within is not None:
            return (distances > self.within).astype(np.float64)
        return np.asarray(self.loss and self.loss(distances), np.float64)

    def cost(self, distances: Floats, weights: Floats) -> float:
        if not self.sums:
            return float(distances.max(where=weights > 0, initial=0.0))
        parts = chunks(len(weights))
        return math.fsum((self.losses(distances[part]) * weights[part]).sum() for part in parts)
