"""A named source of points."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import ArrayLike

from coreset_bench.kernels import Floats, Points
from coreset_bench.model.inputs import as_points
from coreset_bench.model.lookups import Edges
from coreset_bench.model.parameters import Parameter, Plugin, first_line, parameters_of


@dataclass(frozen=True, eq=False)
class PointSet:
    points: Points
    weights: Floats | None = None
    """The user's one weight column: copies, or scales in a scaled space."""
    columns: tuple[str, ...] = ()
    """The coordinates' names, where they have any."""
    sites: Points | None = None
    """The only places where a centre may stand."""
    edges: "Edges | None" = None
    """A graph, of whose nodes the points and sites are numbers."""
    labels: ArrayLike | None = None
    """Each row's true class, for the metrics."""


@dataclass(frozen=True, eq=False)
class Dataset(Plugin):
    """`function(**params)` returns points or a PointSet. Its signature is the schema."""

    name: str
    function: Callable[..., PointSet | ArrayLike]
    params: Mapping[str, Any] = field(default_factory=dict)

    @property
    def parameters(self) -> dict[str, Parameter]:
        return parameters_of(self.function)

    @property
    def description(self) -> str:
        return first_line(self.function)

    def load(self) -> PointSet:
        made = self.function(**self.params)
        return made if isinstance(made, PointSet) else PointSet(as_points(made))
