"""asv benchmarks for any plugin: `globals().update(benchmarks_of("my-distribution"))`.

Each plugin gets a class of its own, not a place in a parameter list. asv passes parameters by
position, so a list that differs between two commits would pair the wrong plugins.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from typing import Any, ClassVar

import numpy as np

from coreset_bench import defaults
from coreset_bench.errors import InputError, Unfit, unknown_name
from coreset_bench.kernels import CUBIC, EUCLIDEAN
from coreset_bench.model import Algorithm, Centers, Objective, Problem, Space, Summary
from coreset_bench.model.bracket import ratio
from coreset_bench.optimum import Budget, find_optimum
from coreset_bench.registry import Shelf, load_registry
from coreset_bench.score import centers_of, checked_answer, score
from coreset_bench.testing.algorithms import objectives_of

ROWS = 200_000  # for time and memory
SCORED_ROWS = 20_000
SEEDS = 3
OPTIMUM_STEPS = 5e7


def benchmarks_of(owner: str, **params: dict[str, Any]) -> dict[str, type]:
    """An asv class for each algorithm, space and data set of the distribution `owner`.

    `params` gives parameters by the plugin's name: `benchmarks_of("mine", best_of={"tries": 5})`.
    """
    registry = load_registry()
    if reasons := registry.failures.get(owner):
        raise InputError(f"{owner} did not load: {'; '.join(reasons)}")
    kinds: dict[str, tuple[Shelf[Any], type]] = {
        "algorithm": (registry.algorithms, _AlgorithmSuite),
        "space": (registry.spaces, _SpaceSuite),
        "dataset": (registry.datasets, _DatasetSuite),
    }
    classes, owners = {}, set()
    for kind, (shelf, suite) in kinds.items():
        for name, (entry, *_) in shelf.entries.items():
            owners.add(entry.owner)
            if entry.owner == owner:
                # asv reads "-" and "." in a name as separators.
                label = f"{kind}_{name}".replace("-", "_").replace(".", "_")
                facts = {"name": name, "given": params.get(name, {})}
                classes[label] = type(label, (suite,), facts)
    if not classes:
        raise unknown_name("plugin distribution", owner, owners)
    return classes


class _Suite:
    name: ClassVar[str]
    given: ClassVar[dict[str, Any]]
    repeat = (3, 15, 1.0)  # At least 3 samples and at most 15, or as many as a second allows.


class _AlgorithmSuite(_Suite):
    """On the first problem that the algorithm takes. A figure that does not apply is NaN."""

    def setup(self) -> None:
        self.algorithm = load_registry().algorithm(self.name, **self.given)
        self.scored = _first_fit(self.algorithm)
        like = self.scored
        self.large = _problem(ROWS, like.k, like.space, like.objective, like.centers)

    def time_run(self) -> None:
        self.algorithm(self.large, np.random.default_rng(0))

    def peakmem_run(self) -> None:
        self.time_run()

    def track_alpha(self) -> float:
        problem = self.scored
        costs = [problem.cost(centers_of(problem, *run)) for run in self._runs()]
        return ratio(_mean(costs), find_optimum(problem, Budget(steps=OPTIMUM_STEPS)).lower)

    def track_beta(self) -> float:
        return _mean([len(answer.points) / self.scored.k for answer, _ in self._runs(Centers)])

    def track_size(self) -> float:
        return _mean([len(answer.points) for answer, _ in self._runs(Summary)])

    def track_error(self) -> float:
        scores = (score(self.scored, self.algorithm, *run) for run in self._runs(Summary))
        return _mean([each.error for each in scores])

    def _runs(self, kind: type = object) -> Iterator[tuple[Centers | Summary, np.random.Generator]]:
        for seed in range(SEEDS):
            rng = np.random.default_rng(seed)
            answer = checked_answer(self.scored, self.algorithm(self.scored, rng))
            if not isinstance(answer, kind):
                return
            yield answer, rng


class _SpaceSuite(_Suite):
    def setup(self) -> None:
        space = load_registry().space(self.name, **self.given)
        if space.lookup:  # This is how asv is told to skip.
            raise NotImplementedError(f"{self.name} takes distances, and these cases are points")
        self.scored = _first_fit(load_registry().algorithm(defaults.SOLVER), [space], 30)
        self.large, k = _problem(ROWS, self.scored.k, space, self.scored.objective), self.scored.k
        self.centers = np.random.default_rng(0).uniform(1, 45, (k, space.center_width(2)))

    def time_nearest(self) -> None:
        self.large.nearest(self.centers)

    def peakmem_nearest(self) -> None:
        self.time_nearest()

    def track_gap(self) -> float:
        """The optimum's upper bound over its lower one, after a fixed amount of work."""
        best = find_optimum(self.scored, Budget(steps=OPTIMUM_STEPS))
        return ratio(best.upper, best.lower)


class _DatasetSuite(_Suite):
    def setup(self) -> None:
        self.dataset = load_registry().dataset(self.name, **self.given)

    def time_load(self) -> None:
        self.dataset.load()

    def peakmem_load(self) -> None:
        self.time_load()


def _first_fit(algorithm: Algorithm, spaces: list[Space] | None = None, k: int = 5) -> Problem:
    registry, centers = load_registry(), algorithm.innermost.needs.centers[0]
    for objective, count in product(objectives_of(algorithm.innermost), (k, 1)):
        usual = (registry.space(each) for each in registry.spaces.built_in() if not each.lookup)
        # Squares come first for the largest distance, and the default space for sums.
        first = EUCLIDEAN if objective.sums else CUBIC
        built_in = sorted(usual, key=lambda each: (not each.norm, each.scaled, each.norm != first))
        for space in spaces or built_in:
            with suppress(Unfit):
                algorithm(_problem(20, count, space, objective, centers), np.random.default_rng(0))
                return _problem(SCORED_ROWS, count, space, objective, centers)
    raise Unfit(f"{algorithm.name} takes none of the benchmark problems")


def _problem(n: int, k: int, space: Space, objective: Objective, centers: str = "free") -> Problem:
    """Uneven clusters and a few strays, within the ranges of latitude and longitude."""
    data = load_registry().dataset(defaults.BENCHMARK_DATA, n=n, weight_spread=10).load()
    weights = data.weights if space.scaled else None
    return Problem.build(data.points / 2, k, space, objective, weights=weights, centers=centers)


def _mean(values: list[Any]) -> float:
    return math.fsum(values) / len(values) if values else math.nan
