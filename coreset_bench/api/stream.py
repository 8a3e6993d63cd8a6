"""A summary of points that arrive in chunks."""

from collections.abc import Sized
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike

from coreset_bench import defaults
from coreset_bench.api.keywords import unambiguous
from coreset_bench.api.request import SEED, resolve
from coreset_bench.data.frames import unframed
from coreset_bench.errors import InputError
from coreset_bench.model import Algorithm, Count, Objective, Positive, Problem, Range, Space
from coreset_bench.model.algorithm import plain_params
from coreset_bench.model.inputs import as_points, as_weights
from coreset_bench.model.parameters import Parameter, Plugin
from coreset_bench.model.problem import SETTINGS
from coreset_bench.primitives.merge_reduce import Tree
from coreset_bench.registry import load_registry

LEAF = Parameter.of("leaf", Count, None)
TOTAL = Parameter.of("total_weight", Positive, None)
OFFSET = Parameter.of("offset", Annotated[int, Range(0)])


class Stream(Tree):
    """Summarises chunks as they come, in memory that grows with the logarithm of their number.

    The keywords are those of `reduce`, and `size` or `eps` is that of the final summary. Small
    chunks wait until they make up `leaf` rows. An algorithm that keeps outliers holds every row,
    unless `total_weight` says how much the whole stream can weigh.
    """

    @unambiguous
    def __init__(
        self,
        k: int,
        space: str | Space = defaults.SPACE,
        objective: str | Objective | None = None,
        algorithm: str | Algorithm = defaults.REDUCER,
        *,
        seed: int = 0,
        leaf: int | None = None,
        total_weight: float | None = None,
        **params: Any,
    ) -> None:
        settings = {key: params.pop(key) for key in SETTINGS.keys() & params.keys()}
        plugins = resolve(load_registry(), space, objective, algorithm, params)
        self.space, self.objective, method = plugins
        if self.space.lookup:
            raise InputError(
                f"the space {self.space.name} is not streamed; use cb.reduce on it whole"
            )
        super().__init__(method, SEED.check(seed), LEAF.check(leaf), TOTAL.check(total_weight))
        settings["k"] = k
        self.settings = {
            key: setting.check(settings.get(key, setting.default))
            for key, setting in SETTINGS.items()
        }
        self.n = 0
        """The rows added so far, those of weight 0 included."""
        self._next_row = 0
        self._offsets_given = False
        self._d: int | None = None
        self._names: list[object] = []

    def add(
        self, points: ArrayLike, weights: ArrayLike | str | None = None, offset: int | None = None
    ) -> None:
        """Take a chunk. `offset` is its first row's number; by default it follows the last."""
        start = self._next_row if offset is None else OFFSET.check(offset)
        if isinstance(points, Sized) and len(points) == 0:
            return
        try:
            rows, given, _ = unframed(points, weights, None, self.space)
            array, names = as_points(rows), list(getattr(points, "columns", ()))
            if np.ndim(rows) == 1:
                raise InputError("a flat list may be one point or one column; give rows by columns")
            self._check_columns(array.shape[1], names)
            column = None if given is None else as_weights(given, len(array))
            problem = None
            if column is None or column.any():
                posed: dict[str, Any] = {"space": self.space, "objective": self.objective}
                problem = Problem.build(
                    array, weights=column, is_part=True, **posed, **self.settings
                )
        except InputError as error:
            raise InputError(f"in the chunk that starts at row {start:,}: {error}") from None
        if problem is not None:
            self.push(problem, start)
        self.n += len(array)
        self._next_row = start + len(array)
        self._offsets_given |= offset is not None
        self._d, self._names = array.shape[1], self._names or names

    def merge(self, other: "Stream") -> "Stream":
        """Take in another stream, which is left as it was, and return this one.

        Its rows are numbered after these, unless it was given offsets of its own.
        """
        for key, value in self._definition().items():
            if (theirs := other._definition()[key]) != value:
                raise InputError(f"streams with different {key} cannot merge: {value} and {theirs}")
        if other._d is not None:
            self._check_columns(other._d, other._names)
        shift = 0 if other._offsets_given else self._next_row
        self.absorb(other, shift)
        self.n += other.n
        self._next_row = max(self._next_row, other._next_row + shift)
        self._offsets_given |= other._offsets_given
        self._d, self._names = self._d or other._d, self._names or other._names
        return self

    def _definition(self) -> dict[str, Any]:
        items: dict[str, Plugin] = {
            "space": self.space,
            "objective": self.objective,
            "algorithm": self.algorithm,
        }
        named = {key: {"name": item.name, **plain_params(item)} for key, item in items.items()}
        return self.settings | named | {"total_weight": self.total_weight}

    def _check_columns(self, d: int, names: list[object]) -> None:
        if self._d not in (None, d):
            raise InputError(f"the points have {d} columns, but earlier ones had {self._d}")
        if names and self._names and names != self._names:
            raise InputError(f"the columns are {names}, but earlier ones were {self._names}")
