"""A query space: a distance, and whatever more of its geometry it can offer.

Each solver and bound uses what is offered, and steps aside otherwise.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

from coreset_bench.errors import InputError
from coreset_bench.kernels import (
    NORMS,
    Distance,
    Floats,
    Indices,
    Kernel,
    NormKernel,
    Points,
)
from coreset_bench.model.lookups import Edges
from coreset_bench.model.parameters import Parameter, Plugin, first_line, parameters_of

if TYPE_CHECKING:
    from coreset_bench.model.answers import Centers
    from coreset_bench.model.problem import Problem

Drawing: TypeAlias = Literal["square", "disc", "cap", "line"]


@dataclass(frozen=True)
class Embedding:
    """Puts the points on the unit sphere, so that their distance grows with their angle."""

    to_vectors: Callable[[Points], Floats]
    from_vectors: Callable[[Floats], Floats]
    """The points that vectors of any length point at."""
    angle: Callable[[Any], Any]
    """Of a distance, or of an array of them."""
    radius: float = 0.0
    """No distance is less than this times its chord. Sums get a bound from that."""


@dataclass(frozen=True)
class Family:
    """The centres of a space in which they are not points, such as hyperplanes or models."""

    width: Callable[[int], int] = int
    """From the rows' number of columns to a centre's."""
    fit: "Callable[[Problem], Centers] | None" = None
    """The best centres, with a `lower_bound` on OPT if it can prove one. It may raise Unfit."""
    queries: "Callable[[Problem, Problem, np.random.Generator], Iterable[Floats]] | None" = None
    """(data, summary, rng) -> sets of k centres, on which the two costs are likely to differ."""
    check: Callable[[Points], None] | None = None
    """Raises InputError for centres that are not in the family."""
    names: Callable[[Sequence[str]], Sequence[str]] | None = None
    """From the rows' column names to a centre's."""
    objective: str | None = None
    """The one that `fit` takes, for a user who names none."""
    error: "Callable[[Problem, Problem], float] | None" = None
    """(data, summary) -> the worst max(a/b, b/a) − 1 of the two costs, with no search."""
    sensitivities: "Callable[[Problem], Floats] | None" = None
    """For each row, about the largest share of any query's cost that it can be."""


@dataclass(frozen=True, eq=False)
class Lookup:
    """The user gives the distances, which may be infinite, and a centre is a site's number.

    Each row holds its distance to every site; or, with `on_edges`, rows and sites are nodes.
    """

    on_edges: "Callable[[Edges], Space] | None" = None
    """From a graph's edges to the space on them, whose own lookup keeps those `edges`."""
    edges: "Edges | None" = None

    def count(self, points: Points) -> int:
        """Of the sites."""
        return int((points if self.edges is None else self.edges).shape[1])


@dataclass(frozen=True, eq=False)
class Space(Plugin):
    """`Space("manhattan", lambda points, center: abs(points - center).sum(axis=1))` is enough."""

    name: str
    distance: Distance
    metric: bool = False
    """The distance is symmetric and obeys the triangle inequality (before any scales)."""
    kernel: Kernel | None = None
    one_center: Callable[[Floats, Floats], Floats] | None = None
    """(points, scales) -> the centre that minimises the largest scaled distance."""
    shape: str | None = None
    """What `Needs` knows it by: the compiled norm that its distance is, or else a name for its
    embedding or family. A norm brings the one-centre solver, and all from `center_step` on."""
    scaled: bool = False
    """The user's weights multiply distances, instead of counting copies."""
    check: Callable[[Points], None] | None = None
    """Raises InputError for points that are not in this space."""
    configure: Callable[..., "Space"] | None = None
    """Makes the space from parameters; its signature is their schema."""
    params: Mapping[str, Any] = field(default_factory=dict)
    about: str = ""
    embedding: Embedding | None = None
    family: Family | None = None
    axes: tuple[tuple[str, ...], ...] = ()
    """For each coordinate in order, the words by which a user's column is known to be it."""
    unit: str = ""
    center_step: Callable[[Points, Floats, Indices, Floats, float], Floats] | None = None
    """(points, masses, labels, centres, power) -> centres that lower the sum of that power, 1 or
    2, over their rows. Labels past the centres are to be ignored."""
    candidates: Callable[[Floats, Floats], Floats] | None = None
    """(points, reaches) -> centres among which, for any centre, is one that has within reach
    every point that it has."""
    ranges: Callable[[int, bool], tuple[int, int] | None] | None = None
    """(d, scaled) -> (v, h), if a ball is v numbers and holds a point by h linear tests on them."""
    drawing: Drawing | None = None
    """What a ball looks like in two columns."""
    lookup: Lookup | None = None

    def __post_init__(self) -> None:
        if norm := self.norm:
            drawing = self.drawing or ("square" if norm.cubic else "disc")
            vars(self).update(ranges=self.ranges or norm.ranges, drawing=drawing)
        elif self.shape is not None and not (
            self.embedding or self.family or self.lookup or self._names_its_kernel
        ):
            raise InputError(
                f"the space {self.name} names the unknown shape {self.shape!r}: leave it out, "
                f"unless its distance is exactly {' or '.join(map(str, NORMS))}"
            )

    @property
    def norm(self) -> NormKernel | None:
        return NORMS.get(self.shape)

    @property
    def is_cubic(self) -> bool:
        """It is a norm whose balls are cubes along the axes."""
        return self.norm is not None and self.norm.cubic

    @property
    def is_angular(self) -> bool:
        """Rows stand for their directions, and a distance is half their squared chord."""
        return isinstance(self.kernel, NormKernel) and self.kernel.angular

    @property
    def _names_its_kernel(self) -> bool:
        return isinstance(self.kernel, NormKernel) and self.kernel.norm == self.shape

    @property
    def reads_float16(self) -> bool:
        return isinstance(self.kernel, NormKernel)

    @cached_property
    def passes(self) -> Kernel:
        return self.kernel or Kernel(self.distance)

    @property
    def parameters(self) -> dict[str, Parameter]:
        return parameters_of(self.configure) if self.configure else {}

    @property
    def description(self) -> str:
        return self.about or first_line(self.configure or self.distance)

    @property
    def unit_text(self) -> str:
        """To follow a distance. A scaled one has no unit."""
        return f" {self.unit}" if self.unit and not self.scaled else ""

    @property
    def is_on_edges(self) -> bool:
        return bool(self.lookup and self.lookup.on_edges)

    @property
    def edges(self) -> "Edges | None":
        return self.lookup.edges if self.lookup else None

    def on(self, edges: "Edges | None") -> "Space":
        """This space on a graph, if it is one that reads a graph."""
        if not (self.lookup and self.lookup.on_edges):
            return self
        if edges is None:
            raise InputError(f"the space {self.name} needs a graph's edges, not points")
        own = {name: getattr(self, name) for name in ("name", "scaled", "params", "configure")}
        return replace(self.lookup.on_edges(edges), **own)

    def center_width(self, d: int) -> int:
        return 1 if self.lookup else self.family.width(d) if self.family else d

    def check_centers(self, centers: Points) -> None:
        if check := (self.family or self).check:
            check(centers)

    def allows(self, centers: Points) -> bool:
        try:
            self.check_centers(centers)
        except InputError:
            return False
        return True
