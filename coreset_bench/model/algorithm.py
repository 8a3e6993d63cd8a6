"""An algorithm: a plain function, what it needs, and what it claims."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike
from types import EllipsisType
from typing import Any, Literal

import numpy as np

from coreset_bench import defaults
from coreset_bench.errors import Unfit
from coreset_bench.model.answers import Centers, Summary
from coreset_bench.model.objective import Objective
from coreset_bench.model.parameters import Parameter, Plugin, first_line, parameters_of
from coreset_bench.model.problem import Problem
from coreset_bench.model.snapping import measures_rows, on_given_sites, rows_alone, snapped_alpha
from coreset_bench.model.space import Space


@dataclass(frozen=True)
class Needs:
    """The problems that an algorithm takes. For anything finer, it raises Unfit itself."""

    objectives: tuple[str | EllipsisType, ...] = (...,)
    """Names, of which the first is the default where the user names none. `...` is any."""
    shapes: tuple[str | EllipsisType | None, ...] = (...,)
    """Values of Space.shape. `...` is any space whose centres are points."""
    centers: tuple[str, ...] = ("free", "points")
    """With "sites" it is handed given sites. Without, its centres are moved to the nearest ones."""
    metric: bool = False
    """Of a space whose centres are points."""
    outliers: bool = True
    scales: bool = True
    fixed: bool = False
    families: bool = False
    """It also takes any space whose centres are not points."""
    float16: bool = False
    """It takes float16 points as they are, where the space is on the compiled kernels."""

    def takes_objective(self, objective: Objective) -> bool:
        return ... in self.objectives or objective.name in self.objectives

    def takes_space(self, space: Space) -> bool:
        if space.scaled and not self.scales:
            return False
        if space.family:
            return self.families or (space.shape is not None and space.shape in self.shapes)
        return ... in self.shapes or space.shape in self.shapes

    def refusal(self, problem: Problem) -> str | None:
        space = problem.space
        if not self.takes_objective(problem.objective):
            return f"needs the objective {' or '.join(map(str, self.objectives))}"
        if not self.takes_space(space):
            return f"does not work in the space {space.name}"
        kinds = {problem.centers}
        if problem.sites_given:
            kinds |= {"free", "points"} if measures_rows(space) else {"points"}
        if kinds.isdisjoint(self.centers):
            return f"needs centers: {self.centers[0]}"
        if self.metric and not (space.metric or space.family or space.lookup):
            return f"needs a metric, and {space.name} is not one"
        if problem.gamma < 1 and not self.outliers:
            return "needs gamma = 1"
        if problem.fixed is not None and not self.fixed:
            return "does not take fixed centres"
        return None


@dataclass(frozen=True)
class Claims:
    """Upper limits that theory promises. None is no claim."""

    alpha: float | None = None
    beta: float | None = None
    size: float | None = None
    error: float | None = None
    rounds: float | None = None
    """The expected number, about; never a limit on one run."""
    certain: bool | Sequence[str] = True
    """They hold on every run, not only in expectation or with high probability; or those named."""

    def is_certain(self, name: str) -> bool:
        return name in self.certain if isinstance(self.certain, Sequence) else bool(self.certain)


class _Bound(partial[Centers | Summary]):
    """A function with an algorithm's parameters."""


@dataclass(frozen=True, eq=False)
class Algorithm(Plugin):
    """`function(problem, rng, *, params…)` returns Centers or a Summary."""

    name: str
    function: Callable[..., Centers | Summary]
    needs: Needs = Needs()
    claims: Claims | Callable[..., Claims] = Claims()
    """Fixed, or `claims(problem, **params)`, whose docstring states them in a line."""
    error_kind: Literal["cost", "range", "net"] = "cost"
    """What a summary tries to keep: costs, the ranges' shares, or a point in each heavy range."""
    params: Mapping[str, Any] = field(default_factory=dict)
    cover: Callable[..., Centers] | None = None
    """`cover(problem, rng, radius, *, params…)` gives few centres that cover within the radius."""
    is_reference: bool = False
    """It is farthest-first, which the report sets every other algorithm against."""
    keeps_outliers: bool = False
    """Its summary holds the outliers whole, so each part of a stream must allow for them all."""
    leaf_cells: int = 1 << 19
    """The values that a stream gathers for one call. More suit a large fixed cost a call."""
    files: Sequence[str | PathLike[str]] = ()
    """Files or folders that it depends on, such as a program. An edit to one reruns its trials."""
    on_answer: Callable[[Centers | Summary], None] | None = None
    """The harness listens here to a stage that another algorithm calls."""

    def __post_init__(self) -> None:
        if isinstance(self.files, str | PathLike):
            object.__setattr__(self, "files", [self.files])
        # Whoever calls `function` directly gets this algorithm too, and not the defaults.
        plain = self._plain_function
        object.__setattr__(self, "function", _Bound(plain, **self.params) if self.params else plain)

    @property
    def _plain_function(self) -> Callable[..., Centers | Summary]:
        return self.function.func if isinstance(self.function, _Bound) else self.function

    @property
    def parameters(self) -> dict[str, Parameter]:
        return parameters_of(self._plain_function, 2)

    @property
    def filled_params(self) -> dict[str, Any]:
        return {name: each.default for name, each in self.parameters.items()} | dict(self.params)

    @property
    def description(self) -> str:
        return first_line(self._plain_function)

    @property
    def innermost(self) -> "Algorithm":
        """What a wrapper's `inner` parameter leads to; the default objective follows that."""
        parameter = self.parameters.get("inner")
        inner = parameter and self.params.get("inner", parameter.default)
        return inner.innermost if isinstance(inner, Algorithm) else self

    @property
    def default_objective(self) -> str:
        first = self.innermost.needs.objectives[0]
        return defaults.OBJECTIVE if first is ... else first

    def claims_for(self, problem: Problem) -> Claims:
        if (alone := self._rows_alone(problem)) is not None:
            claims = self.claims_for(alone)
            error = claims.error if measures_rows(problem.space) else None
            return replace(claims, alpha=snapped_alpha(problem, alone, claims.alpha), error=error)
        if isinstance(self.claims, Claims):
            return self.claims
        return self.claims(problem, **self.filled_params)

    def __call__(
        self, problem: Problem, rng: np.random.Generator, **overrides: Any
    ) -> Centers | Summary:
        if reason := self.needs.refusal(problem):
            raise Unfit(f"{self.name} {reason}")
        if (alone := self._rows_alone(problem)) is None:
            answer = self.function(problem, rng, **overrides)
        else:
            answer = on_given_sites(problem, alone, self.function(alone, rng, **overrides))
        if self.on_answer:
            self.on_answer(answer)
        return answer

    def _rows_alone(self, problem: Problem) -> Problem | None:
        if not problem.sites_given or "sites" in self.needs.centers:
            return None
        return rows_alone(problem, "free" in self.needs.centers)


def plain_params(item: Plugin) -> dict[str, Any]:
    """The filled-in parameters as plain data, which the registry turns back into the same item.

    An optional stage that was not asked for is left out.
    """
    absent = {
        name
        for name, parameter in item.parameters.items()
        if parameter.kind is Algorithm and parameter.default is item.params.get(name) is None
    }
    return {
        name: {"name": value.name, **plain_params(value)} if isinstance(value, Plugin) else value
        for name, value in item.params.items()
        if name not in absent
    }
