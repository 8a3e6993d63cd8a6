"""One input that a check tries, and the simpler inputs near it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coreset_bench import defaults
from coreset_bench.errors import InputError
from coreset_bench.model import Floats, Objective, Problem, Space
from coreset_bench.model.algorithm import plain_params
from coreset_bench.model.problem import SETTINGS
from coreset_bench.registry import load_registry

MAX_PRINTED = 400  # values


@dataclass(frozen=True, eq=False)
class Case:
    points: NDArray[Any]
    k: int
    space: Space
    weights: Floats | None = None
    fixed: Floats | None = None
    objective: Objective = field(
        default_factory=lambda: load_registry().objectives.get(defaults.OBJECTIVE)
    )
    gamma: float = 1.0
    centers: str = "free"
    seed: int = 0

    @cached_property
    def problem(self) -> Problem:
        given = {name: getattr(self, name) for name in ("weights", "fixed", "gamma", "centers")}
        return Problem.build(self.points, self.k, self.space, self.objective, **given)

    @property
    def legal(self) -> bool:
        """The space takes these points."""
        if self.space.lookup:  # Its checks make their own problem from the values.
            return True
        try:
            return self.problem.n > 0
        except InputError:
            return False

    def __str__(self) -> str:
        """Keyword arguments of `cb.solve`."""
        space = {"space": self.space.name, **plain_params(self.space)}
        given: dict[str, Any] = {"k": self.k, "objective": self.objective.name}
        given |= self.objective.params
        given |= {
            key: value["name"] if isinstance(value, dict) and len(value) == 1 else value
            for key, value in space.items()
        }
        for key in ("gamma", "centers"):
            if getattr(self, key) != SETTINGS[key].default:
                given[key] = getattr(self, key)
        arrays = {"points": self.points, "weights": self.weights, "fixed": self.fixed}
        lines = [f"{key}={_shown(array)}," for key, array in arrays.items() if array is not None]
        words = (f"{key}={value!r}" for key, value in {**given, "seed": self.seed}.items())
        return "\n".join([*lines, ", ".join(words)])

    def simpler(self) -> Iterator["Case"]:
        """Cases that are smaller or plainer in one way, the largest steps first."""
        n, d = self.points.shape
        if self.k > 1:
            yield replace(self, k=self.k - 1)
        step = n // 2
        while step >= max(1, n // 64):
            for start in range(0, n, step):
                yield self._without(slice(start, start + step))
            step //= 2
        if self.k > 1:  # A centre fewer often needs a point fewer.
            for row in range(min(n, 16)):
                yield replace(self._without(slice(row, row + 1)), k=self.k - 1)
        if self.weights is not None:
            yield replace(self, weights=None)
        if self.fixed is not None:
            yield replace(self, fixed=None)
        for key in ("gamma", "centers"):
            if getattr(self, key) != SETTINGS[key].default:
                yield replace(self, **{key: SETTINGS[key].default})
        if self.fixed is None:
            for column in range(d if d > 1 else 0):
                yield replace(self, points=np.delete(self.points, column, axis=1))
        if (self.points != self.points.round()).any():
            yield replace(self, points=self.points.round())

    def _without(self, rows: slice) -> "Case":
        weights = None if self.weights is None else np.delete(self.weights, rows)
        return replace(self, points=np.delete(self.points, rows, axis=0), weights=weights)


def _shown(array: NDArray[Any]) -> str:
    if array.size > MAX_PRINTED:
        return f"<{' × '.join(map(str, array.shape))} values, in the outcome's .case>"
    if array.dtype == np.float64:
        return str(array.tolist())
    return f"np.array({array.tolist()}, np.{array.dtype})"
