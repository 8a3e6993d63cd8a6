"""Which rules a space is held to, and on which cases."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from coreset_bench.model import Space
from coreset_bench.model.inputs import as_points
from coreset_bench.registry import load_registry
from coreset_bench.testing import lookup_rules
from coreset_bench.testing import space_rules as rules
from coreset_bench.testing.algorithms import CASES
from coreset_bench.testing.case import Case
from coreset_bench.testing.inputs import Input, awkward_inputs, random_input
from coreset_bench.testing.outcomes import TIMEOUT, Outcome, examine, require

KERNEL, BRACKET = "has a kernel that agrees with its distance", "gets a true bracket on OPT"


def check_space(
    space: str | Space,
    /,
    *,
    points: ArrayLike | None = None,
    cases: int = CASES,
    timeout: float = TIMEOUT,
    **params: Any,
) -> None:
    """Raise CheckFailed, an AssertionError, with the smallest counterexample to each failed check.

    `params` go to the space. Cases are drawn from `points` if they are given, which a space needs
    if it refuses ordinary points of one to three coordinates.
    """
    found = load_registry().space(space, **params)
    require(found.name, space_outcomes(found, points, cases, timeout))


def space_outcomes(
    space: Space, points: ArrayLike | None = None, cases: int = CASES, timeout: float = TIMEOUT
) -> Iterator[Outcome]:
    """Each check's outcome as it ends. Nothing follows an invalid distance."""
    made = [
        Case(rows, k, space, weights if space.scaled else None)
        for rows, k, weights in _inputs(points, cases // 2)
    ]
    if space.lookup:
        yield examine(KERNEL, lookup_rules.kernel_agrees, made, timeout)
        yield examine(BRACKET, lookup_rules.bracket_is_true, made, timeout)
        return
    outcome = examine("gives valid distances", rules.valid_distances, made, timeout)
    if not outcome.tried:
        outcome = replace(outcome, failure="it refuses every point set tried; give some it takes")
    yield outcome
    if outcome.failure:
        return
    for check, rule in {
        "counts weights as copies": rules.weights_are_copies,
        "is a metric, as it claims": rules.is_metric,
        "has the shape that it names": rules.has_its_shape,
        KERNEL: rules.kernel_agrees,
        "finds the best single centre": rules.one_center_is_best,
        BRACKET: rules.bracket_is_true,
        "has a fit whose bound is true": rules.fit_is_true,
    }.items():
        yield examine(check, rule, made, timeout)


def _inputs(points: ArrayLike | None, count: int) -> Iterator[Input]:
    rng = np.random.default_rng(0)
    pool = None if points is None else as_points(points)
    for _ in range(count):
        rows, k, weights = random_input(rng, int(rng.integers(2, rules.MAX_BRUTE_FORCE)))
        if pool is not None:
            rows = pool[rng.integers(len(pool), size=len(rows))]
        elif rng.random() < 0.5:
            rows = rows - rows.mean(axis=0).round()  # Both signs.
        yield rows, k, weights
    if pool is None:
        yield from awkward_inputs()
