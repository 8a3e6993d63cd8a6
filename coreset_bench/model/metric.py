"""A further measure of an answer, which a sweep adds as a column."""

from collections.abc import Callable
from dataclasses import dataclass

from coreset_bench.kernels import Indices
from coreset_bench.model.answers import Answer
from coreset_bench.model.parameters import Plugin, first_line
from coreset_bench.model.problem import Problem


@dataclass(frozen=True, eq=False)
class Metric(Plugin):
    """`function(problem, answer, labels)` returns a number, or raises Unfit."""

    name: str
    function: Callable[[Problem, Answer, Indices | None], float]
    """`labels` number each row's class from 0, or are None. No algorithm sees them."""
    higher_is_better: bool = False
    title: str = ""
    """Of a chart's axis."""

    @property
    def description(self) -> str:
        return first_line(self.function)
