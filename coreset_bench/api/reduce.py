"""`reduce`: a small weighted summary of a user's points."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from coreset_bench import defaults
from coreset_bench.api.keywords import unambiguous
from coreset_bench.api.parts import summarise
from coreset_bench.api.request import DEFAULT_SECONDS, SEED, resolve
from coreset_bench.api.solve import solve
from coreset_bench.api.stream import Stream
from coreset_bench.data.frames import unframed, with_edges
from coreset_bench.errors import InputError
from coreset_bench.model import Algorithm, Objective, Problem, Space, Summary
from coreset_bench.model.answers import checked_answer
from coreset_bench.model.inputs import as_points, as_weights
from coreset_bench.registry import load_registry


@unambiguous
def reduce(
    points: ArrayLike,
    k: int | None = None,
    space: str | Space = defaults.SPACE,
    objective: str | Objective | None = None,
    algorithm: str | Algorithm | None = None,
    *,
    weights: ArrayLike | str | None = None,
    gamma: float = 1.0,
    slack: float = 0.0,
    centers: Literal["free", "points"] = "free",
    seed: int = 0,
    time_limit: float | None = DEFAULT_SECONDS,
    scheduler: str | None = None,
    **params: Any,
) -> Summary:
    """A small weighted summary, on which k centres cost about what they do on all the points.

    The keywords are those of `solve`. Most algorithms take `size` or `eps` among `params`. Many
    rows are summarised in parts and merged: on threads, or on the Dask `scheduler` at an address.

    With `radius=` instead of k, it keeps rows within that distance of all the others, each with the
    weight of those nearest to it. That drops near-duplicates.
    """
    method = algorithm or (defaults.COVERER if k is None else defaults.REDUCER)
    is_its_own = k is not None and "radius" in load_registry().algorithms.get(method).parameters
    if (k is None) == (params.get("radius") is None) and not is_its_own:
        raise InputError("give either k or radius")
    if k is None:
        refuse_scheduler(scheduler)
        settings: dict[str, Any] = {"gamma": gamma, "slack": slack, "seed": seed, **params}
        return thinned(
            points, space, objective, method, weights=weights, time_limit=time_limit, **settings
        )
    plugins = resolve(load_registry(), space, objective, method, params, time_limit)
    if plugins[0].lookup:
        refuse_scheduler(scheduler, f"the space {plugins[0].name}")
        settings = {"gamma": gamma, "slack": slack, "centers": centers}
        return _at_once(points, k, *plugins, weights, SEED.check(seed), settings)
    stream = Stream(k, *plugins, seed=seed, gamma=gamma, slack=slack, centers=centers)
    given, column, _ = unframed(points, weights, None, stream.space)
    rows = as_points(given, float16=True)  # The stream widens a part at a time.
    whole = rows, None if column is None else as_weights(column, len(rows))
    try:
        return summarise(stream, lambda: [whole], scheduler)
    except InputError:  # A fault in the points is named by its row among them all.
        Problem.build(rows, k, stream.space, stream.objective, weights=column)
        raise


def refuse_scheduler(scheduler: str | None, cause: str = "a radius") -> None:
    if scheduler:
        raise InputError(f"{cause} needs all the rows in one place, so it takes no scheduler")


def _at_once(
    points: ArrayLike,
    k: int,
    space: Space,
    objective: Objective,
    method: Algorithm,
    weights: ArrayLike | str | None,
    seed: int,
    settings: dict[str, Any],
) -> Summary:
    given, column, _ = unframed(points, weights, None, space := with_edges(space, points))
    problem = Problem.build(given, k, space, objective, weights=column, **settings)
    found = checked_answer(problem, method(problem, np.random.default_rng(seed)))
    if not isinstance(found, Summary) or found.indices is None:
        raise InputError(f"{method.name} finds centres and not a summary; use solve")
    return replace(found, indices=problem.user_rows(found.indices))


def thinned(points: ArrayLike, *plugins: Any, **keywords: Any) -> Summary:
    """The rows that `solve` chooses for a radius, in order, with their loads."""
    keywords["centers"] = "points"
    found = solve(points, None, *plugins, **keywords)
    rows = np.asarray(found.indices)
    order = rows.argsort()
    return Summary(found.centers[order], found.loads[order], rows[order])
