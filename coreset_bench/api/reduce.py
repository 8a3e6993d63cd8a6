"""`reduce`: a small weighted summary of a user's points."""

from typing import Any, Literal

from numpy.typing import ArrayLike

from coreset_bench import defaults
from coreset_bench.api.keywords import unambiguous
from coreset_bench.api.parts import summarise
from coreset_bench.api.request import DEFAULT_SECONDS, resolve
from coreset_bench.api.stream import Stream
from coreset_bench.data.frames import unframed
from coreset_bench.errors import InputError
from coreset_bench.model import Algorithm, Objective, Problem, Space, Summary
from coreset_bench.model.inputs import as_points, as_weights
from coreset_bench.registry import load_registry


@unambiguous
def reduce(
    points: ArrayLike,
    k: int,
    space: str | Space = defaults.SPACE,
    objective: str | Objective | None = None,
    algorithm: str | Algorithm = defaults.REDUCER,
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
    """
    plugins = resolve(load_registry(), space, objective, algorithm, params, time_limit)
    stream = Stream(k, *plugins, seed=seed, gamma=gamma, slack=slack, centers=centers)
    given, column, _ = unframed(points, weights, None, stream.space)
    rows = as_points(given, float16=True)  # The stream widens a part at a time.
    whole = rows, None if column is None else as_weights(column, len(rows))
    try:
        return summarise(stream, lambda: [whole], scheduler)
    except InputError:  # A fault in the points is named by its row among them all.
        Problem.build(rows, k, stream.space, stream.objective, weights=column)
        raise
