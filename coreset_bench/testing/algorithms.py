"""Which rules an algorithm is held to, and on which cases."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice, product
from typing import Any

import numpy as np

from coreset_bench import defaults
from coreset_bench.model import Algorithm, Objective, Space, Summary
from coreset_bench.model.inputs import MAX_K
from coreset_bench.registry import load_registry
from coreset_bench.testing import algorithm_rules as rules
from coreset_bench.testing.case import Case
from coreset_bench.testing.inputs import Input, awkward_inputs, random_input
from coreset_bench.testing.outcomes import TIMEOUT, Outcome, examine, require

CASES = 200
LARGE_ROWS = 20_000  # Enough that a summary of the default size has to leave rows out.


def check_algorithm(
    algorithm: str | Algorithm,
    /,
    *,
    spaces: Iterable[str | Space] | None = None,
    cases: int = CASES,
    timeout: float = TIMEOUT,
    **params: Any,
) -> None:
    """Raise CheckFailed, an AssertionError, with the smallest counterexample to each failed check.

    `params` go to the algorithm. `spaces` are those to try, by default the built-in ones and a
    metric in plain numpy. `cases` random inputs test the claims, and fewer test the rest.
    """
    registry = load_registry()
    found = registry.algorithm(algorithm, **params)
    chosen = None if spaces is None else [registry.space(space) for space in spaces]
    require(found.name, algorithm_outcomes(found, chosen, cases, timeout))


def algorithm_outcomes(
    algorithm: Algorithm,
    spaces: Sequence[Space] | None = None,
    cases: int = CASES,
    timeout: float = TIMEOUT,
) -> Iterator[Outcome]:
    """Each check's outcome as it ends. Nothing follows an invalid answer or a changed input."""
    maker = _CaseMaker(algorithm, spaces or _usual_spaces())
    few = max(3, cases // 20)
    fit: list[Case] = []
    summaries: list[Case] = []

    def run(check: str, rule: Callable[[Algorithm, Case], None], given: Iterable[Case]) -> Outcome:
        return examine(check, partial(rule, algorithm), given, timeout)

    def valid_answer(algorithm: Algorithm, case: Case) -> None:
        if isinstance(rules.answer_to(algorithm, case), Summary):
            summaries.append(case)
        fit.append(case)

    for max_k in (MAX_K, 1):  # An algorithm for one centre gets every input with k = 1.
        maker.max_k = max_k
        awkward = [case for given in awkward_inputs() for case in maker.variants(given, few // 2)]
        outcome = run("gives a valid answer", valid_answer, [*awkward, *maker.random(cases // 2)])
        if outcome.failure or any(case.k > 1 for case in fit):
            break
    if not outcome.tried:
        outcome = replace(outcome, failure="it takes none of the problems tried; name its space")
    yield outcome
    if outcome.failure:
        return
    # From here on, only settings that the algorithm really took are tried.
    maker.settings = fit
    large = list(maker.random(max(2, few // 2), LARGE_ROWS)) if summaries else []
    usual = [*maker.random(few), *maker.random(few // 2, 150), *large]
    weighted = [case for case in fit if case.weights is not None and not case.space.scaled]
    yield (outcome := run("leaves its input alone", rules.input_left_alone, usual + weighted[:1]))
    if outcome.failure:
        return
    yield (outcome := run("repeats by seed", rules.repeats_by_seed, usual))
    if not outcome.failure:
        yield run("takes any memory layout", rules.any_layout, usual[:few])
    yield run("counts weights as copies", rules.weights_are_copies, maker.lopsided(few))
    yield run("keeps its claims", rules.claims_hold, [*maker.random(cases), *awkward, *large])
    yield run("proves only true bounds", rules.bound_is_true, [*maker.random(cases // 2), *awkward])
    if summaries:
        maker.settings = [case for case in summaries if case.objective.sums]
        sums = [*maker.random(few, 150), *maker.random(max(2, few // 2), LARGE_ROWS)]
        yield run("keeps sums roughly", rules.keeps_sums, sums)


class _CaseMaker:
    """Pairs inputs with settings that the algorithm says it takes."""

    def __init__(self, algorithm: Algorithm, spaces: Sequence[Space]) -> None:
        self._algorithm = algorithm
        self.max_k = MAX_K
        self._rng = np.random.default_rng(0)
        needs, blank = algorithm.needs, np.zeros((1, 1))
        objectives = objectives_of(algorithm)
        kinds = [kind for kind in needs.centers if kind != "sites"]
        # Most claims are about γ = 1 and no fixed centres, so those come more often.
        extras = [(1.0, None)] * 3 + [(0.75, None)] * needs.outliers + [(1.0, blank)] * needs.fixed
        self.settings = [
            Case(blank, 1, space, None, fixed, objective, gamma, centers)
            for space, objective, centers, (gamma, fixed) in product(
                spaces, objectives + objectives[:1], kinds, extras
            )
            if needs.takes_space(space)
        ]

    def variants(self, given: Input, count: int) -> Iterator[Case]:
        """The input under up to `count` random settings."""
        points, k, weights = given[0], min(given[1], self.max_k), given[2]
        order = self._rng.permutation(len(self.settings))[:50]
        made = (self._case(self.settings[at], points, k, weights) for at in order)
        return islice(filter(self._takes, made), count)

    def random(self, count: int, rows: int | None = None) -> Iterator[Case]:
        for _ in range(count):
            yield from self.variants(random_input(self._rng, rows), 1)

    def lopsided(self, count: int) -> Iterator[Case]:
        """One outlying row holds most of the weight, so that ignoring weights shows."""
        for _ in range(count):
            points, k, _ = random_input(self._rng, 30)
            points[-1] = points.max(axis=0) + 10
            weights = np.append(np.ones(len(points) - 1), 600)
            cases = self.variants((points, k, weights), 20)
            matter = (case for case in cases if case.objective.sums or case.gamma < 1)
            yield from islice((case for case in matter if not case.space.scaled), 1)

    def _case(self, setting: Case, points: Any, k: int, weights: Any) -> Case:
        fixed = None if setting.fixed is None else np.asarray(points[-1:], np.float64) / 2
        seed = int(self._rng.integers(100))
        return replace(setting, points=points, k=k, weights=weights, fixed=fixed, seed=seed)

    def _takes(self, case: Case) -> bool:
        return case.legal and self._algorithm.needs.refusal(case.problem) is None


def objectives_of(algorithm: Algorithm) -> list[Objective]:
    """The installed objectives that it takes, its default first.

    One that needs parameters is tried only where the algorithm names it.
    """
    registry, default, needs = load_registry(), algorithm.default_objective, algorithm.needs
    names = sorted(registry.objectives.entries, key=lambda name: name != default)
    return [
        registry.objective(each, **each.example)
        for each in map(registry.objectives.get, names)
        if each.name in needs.objectives or (needs.takes_objective(each) and not each.example)
    ]


def _usual_spaces() -> list[Space]:
    registry = load_registry()
    manhattan = Space("manhattan", lambda rows, center: abs(rows - center).sum(axis=1), metric=True)
    scaled = registry.space(registry.scaled_space(), base=defaults.SPACE)
    measured = (registry.space(each) for each in registry.spaces.built_in() if not each.lookup)
    return [*measured, scaled, manhattan]
