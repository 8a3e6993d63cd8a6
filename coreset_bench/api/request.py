"""From the names and keywords of a call to its plugins and its problem."""

from itertools import product
from typing import Annotated, Any

from coreset_bench import defaults
from coreset_bench.api.keywords import ambiguous
from coreset_bench.errors import InputError
from coreset_bench.model import Algorithm, Objective, Positive, Range, Space
from coreset_bench.model.parameters import Parameter
from coreset_bench.registry import Registry, Shelf

DEFAULT_SECONDS = 10
SEED = Parameter.of("seed", Annotated[int, Range(0)])
TIME_LIMIT = Parameter.of("time_limit", Positive | None)
RADIUS = Parameter.of("radius", Annotated[float, Range(0)])


def resolve(
    registry: Registry,
    space: str | Space,
    objective: str | Objective | None,
    algorithm: str | Algorithm,
    params: dict[str, Any],
    time_limit: float | None = None,
) -> tuple[Space, Objective, Algorithm]:
    """The space, the objective and the algorithm each get their share of the parameters."""
    where, method = registry.spaces.get(space), registry.algorithms.get(algorithm)
    what = None if objective is None else registry.objectives.get(objective)
    theirs, shares = dict(params), {}
    for kind, item in (("space", where), ("objective", what)):
        names = theirs.keys() & (item.parameters if item else ())
        if shared := names & (method.parameters.keys() - method.params.keys()):
            raise ambiguous(min(shared), f"the {kind}", method)
        shares[kind] = {name: theirs.pop(name) for name in names}
    _refuse_strays(registry, theirs.keys() - method.parameters.keys())
    seconds = TIME_LIMIT.check(time_limit)
    if seconds is not None and "time_limit" in method.parameters:
        if "work" not in theirs:
            theirs["time_limit"] = seconds
        elif seconds != DEFAULT_SECONDS:
            raise InputError("give either a time limit or work, which is a limit in counted steps")
    method = registry.algorithm(method, **theirs)
    where = registry.space(where, **shares["space"])
    named = what or _default_objective(registry, where, method)
    return where, registry.objective(named, **shares["objective"]), method


def covering(registry: Registry, objective: str | Objective | None, radius: float) -> Objective:
    """The objective of a call that gives both k and a radius."""
    named = registry.objectives.get(objective or defaults.COVERAGE)
    if "radius" not in named.parameters:
        raise InputError(f"k with a radius asks for coverage, and not for the objective {named}")
    return registry.objective(named, radius=radius)


def means_objective(space: Space) -> str:
    """That of k-means. A cosine distance is a square already."""
    return defaults.SUM if space.is_angular else defaults.SUM_OF_SQUARES


def _refuse_strays(registry: Registry, names: set[str]) -> None:
    """A parameter that the algorithm lacks may be that of a space or objective not chosen."""
    shelves: list[Shelf[Any]] = [registry.spaces, registry.objectives]
    for name, shelf in product(sorted(names), shelves):
        for item in shelf.built_in():
            if name in item.parameters:
                raise InputError(f"{name} is for the {shelf.kind} {item.name}; choose that too")


def _default_objective(registry: Registry, space: Space, algorithm: Algorithm) -> str:
    """The family's, if it names one that the algorithm takes."""
    name = space.family and space.family.objective
    if algorithm.default_objective == defaults.SUM_OF_SQUARES:
        name = name or means_objective(space)
    if name and algorithm.innermost.needs.takes_objective(registry.objectives.get(name)):
        return name
    return algorithm.default_objective
