"""A problem's space and objective as `verify` takes them. Importing this loads scipy."""

import json

import numpy as np

from coreset_bench.errors import InputError
from coreset_bench.model import Floats, Objective, Problem, Space
from coreset_bench.model.algorithm import plain_params
from coreset_bench.model.inputs import spot_rows
from coreset_bench.verify import spaces
from coreset_bench.verify.problem import Objective as CheckedObjective
from coreset_bench.verify.reader import require


def has_known_distance(problem: Problem, centers: Floats) -> bool:
    """The check has a distance of the space's shape, and they are the same on a few rows."""
    known = spaces.SPACES.get(problem.space.shape or "")
    if not (known and spaces.is_center_width(known, problem.d, centers.shape[1])):
        return False
    rows = np.asarray(spot_rows(problem.points), np.float64)
    if not problem.family:
        centers = np.vstack([centers, rows[-4:]])
    ours, theirs = known.table(rows, centers), problem.space.passes.pairwise(rows, centers)
    noise = 1e-6 * ours.max() + 1e-9 * np.abs(rows).max() * bool(problem.family) + known.noise
    return bool(np.allclose(ours, theirs, rtol=0, atol=noise))


def plain_space(space: Space) -> spaces.Space:
    """A plugin's as the check takes it: its plain distance, and its word that it is a metric."""

    if space.edges is not None:
        return spaces.on_edges(str(space.shape), space.edges)

    @np.errstate(all="ignore")
    def table(points: Floats, centers: Floats) -> Floats:
        require(
            centers.shape[1] == space.center_width(points.shape[1]),
            "its centres are not of this space",
        )
        space.check_centers(centers)
        columns = [space.distance(points, center) for center in centers] if len(points) else []
        found = np.array(columns, np.float64).reshape(len(centers), len(points)).T
        if not (found >= 0).all():
            raise InputError(
                f"the space {space.name} gave a distance that is below 0, or no number"
            )
        return found

    return spaces.Space(_title(space), table, space.metric and not space.family)


def plain_objective(objective: Objective) -> CheckedObjective:
    return CheckedObjective(
        _title(objective), np.errstate(all="ignore")(objective.losses), objective.doubling
    )


def _title(item: Space | Objective) -> str:
    """With its parameters, which a certificate may have chosen."""
    params = plain_params(item)
    return item.name + f" {json.dumps(params, default=repr)}" * bool(params)
