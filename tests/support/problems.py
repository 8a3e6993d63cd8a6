"""Problems whose space and objective may be given by name."""

from coreset_bench import Problem
from coreset_bench.registry import load_registry


def build(points, k, space, objective="max", **settings):
    registry = load_registry()
    params = {"z": settings.pop("z")} if "z" in settings else {}
    space = registry.space(space) if isinstance(space, str) else space
    objective = registry.objective(objective, **params)
    return Problem.build(points, k, space, objective, **settings)
