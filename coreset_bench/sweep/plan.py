"""Every trial of a config, as plain data."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import chain, product
from typing import Any, TypeAlias

import numpy as np

from coreset_bench.errors import InputError
from coreset_bench.model import Algorithm, Indices, PointSet, Problem, Space
from coreset_bench.model.problem import SETTINGS
from coreset_bench.results import DatasetInfo, ProblemInfo
from coreset_bench.sweep.config import Config
from coreset_bench.sweep.fingerprint import Code, Fingerprints
from coreset_bench.sweep.jobs import Job, Named, Rating, Trial
from coreset_bench.sweep.selection import Selection, digest
from coreset_bench.sweep.shared_data import data_hash, posed
from coreset_bench.sweep.sources import Entry

Entered: TypeAlias = tuple[Selection[Algorithm], str]  # with its parameters as they were written


@dataclass(frozen=True, eq=False)
class Planned:
    """A problem: the job that finds its optimum, its trials, and the columns that they share."""

    optimum: Job
    trials: list[Job]
    columns: dict[str, Any]
    info: ProblemInfo
    ratings: dict[str, list[Job]] = field(default_factory=dict)
    """For each trial's id, a job for each metric."""

    @property
    def jobs(self) -> list[Job]:
        return [self.optimum, *self.trials, *chain.from_iterable(self.ratings.values())]


@dataclass(frozen=True, eq=False)
class Loaded:
    """One data set in one space, while it is in memory."""

    info: DatasetInfo
    problem: Problem
    column_names: tuple[str, ...]
    labels: Indices | None
    labels_hash: str | None
    problems: list[Planned] = field(default_factory=list)


def plan(config: Config, code: Fingerprints) -> Iterator[Loaded]:
    """Loads and checks the data sets, one at a time."""
    for entry, space in product(config.datasets, config.spaces):
        try:
            loaded = _loaded(config, entry, space.item)
        except InputError as error:
            text = str(error)
            named = text if entry.name in text else f"data set {entry.name!r}: {text}"
            raise InputError(named) from error
        for problem in _problems(config, entry.name, loaded, space, code.of):
            loaded.problems.append(_with_ratings(problem, config, loaded.labels_hash, code))
        yield loaded


def _loaded(config: Config, entry: Entry, space: Space) -> Loaded:
    whole = entry.load(space)
    data, kept = entry.preparation.applied(whole, space)
    settings = {"k": 1, "objective": next(iter(config.objectives.values())).item}
    problem = posed(data, space.on(data.edges), settings)
    if space.lookup and any(each["centers"] == "points" for each in config.settings):
        posed(data, problem.space, settings | {"centers": "points"})  # Or every trial would fail.
    if kept is not None:
        rows = kept if problem.source_rows is None else kept[problem.source_rows]
        problem = replace(problem, source_rows=rows)
    labels = _labels(whole, problem) if config.metrics else None
    labels_hash = None if labels is None else hashlib.sha256(labels.data).hexdigest()
    hashed = data_hash(problem, data.columns)
    info = DatasetInfo(entry.shown_as, entry.params, hashed, problem.n, problem.d)
    return Loaded(info, problem, data.columns, labels, labels_hash)


def _labels(data: PointSet, problem: Problem) -> Indices | None:
    if data.labels is None:
        return None
    if (labels := np.asarray(data.labels)).shape != (len(data.points),):
        raise InputError(f"labels must be one for each row, not of shape {labels.shape}")
    own = labels if problem.source_rows is None else labels[problem.source_rows]
    return np.unique(own, return_inverse=True)[1].astype(np.int64)


def _with_ratings(
    problem: Planned, config: Config, labels_hash: str | None, code: Fingerprints
) -> Planned:
    for metric in config.metrics:
        its_code = problem.optimum.code.joined(code.of(metric))
        for job in problem.trials:
            id, task = (
                digest(job.id, metric.name, labels_hash),
                Rating(metric.name, job.id, labels_hash),
            )
            problem.ratings.setdefault(job.id, []).append(
                replace(job, id=id, code=its_code, task=task)
            )
    return problem


def _problems(
    config: Config, name: str, loaded: Loaded, space: Selection[Any], code_of: Callable[..., Code]
) -> Iterator[Planned]:
    """Ids come from the data set's own `name`, so that showing it under another reruns nothing."""
    item, scaled, code_of, data = space.item, space.item.scaled, cache(code_of), loaded.info
    preview_id = digest("preview", data.hash, scaled) if data.d == 2 and not item.lookup else None
    for settings, entered in _entries(config):
        objective = config.objectives[settings["objective"], settings["objective_params"]]
        code_with = partial(code_of, item, objective.item)
        columns = {
            "dataset": name,
            "dataset_params": data.params,
            "space": space.name,
            "space_params": space.params,
            **settings,
        }
        if loaded.problem.sites_given and columns["centers"] == "free":
            columns["centers"] = "sites"
        where, identity = (data.hash, _named(space), _named(objective)), _identity(columns)
        asked, trials = {key: columns[key] for key in SETTINGS}, []
        counts = Counter((chosen.name, chosen.params) for chosen, _ in entered)
        for chosen, written in entered:
            method, code = _named(chosen), code_with(chosen.item)
            # At some k, a multiple of it can coincide with another entry.
            spelling = {written} - {chosen.params} if counts[method.name, method.params] > 1 else ()
            for seed, threads in product(config.seeds, config.threads):
                # The data's bits and the threads change a trial's id, but not its random numbers.
                entropy = digest(identity, method.name, method.params, seed)
                trial_id = digest(entropy, data.hash, threads, config.queries, *spelling)
                trial = Trial(method, seed, entropy, config.queries, written)
                trials.append(Job(trial_id, code, *where, asked, threads, trial))
        # OPT has no slack, so problems that differ only in that share one search.
        optimum_id = digest(_identity(columns | {"slack": 0.0}), data.hash)
        search = asked | {"slack": 0.0}, min(config.threads), config.opt_time_limit
        looks = item.drawing, item.unit, objective.item.sums
        info = ProblemInfo(data.hash, item.shape, scaled, preview_id, *looks, optimum_id)
        shared = {"problem_id": digest(identity, data.hash), "n": data.n, "d": data.d, **columns}
        shared["dataset"] = data.name
        yield Planned(Job(optimum_id, code_with(), *where, *search), trials, shared, info)


def _identity(columns: dict[str, Any]) -> str:
    return digest(sorted(pair for pair in columns.items() if pair != ("objective_params", "{}")))


def _entries(config: Config) -> Iterator[tuple[dict[str, Any], Collection[Entered]]]:
    """Each problem's settings, and its algorithms. One with a slack of its own poses a problem."""
    problems: dict[tuple[Any, ...], dict[tuple[str, str], Entered]] = defaultdict(dict)
    entrants = sorted(config.algorithms, key=lambda each: bool(each.slacks))
    for settings, entrant in product(config.settings, entrants):
        posed = settings | {"slack": entrant.slacks.get(settings["k"], settings["slack"])}
        entered = entrant.by_k[settings["k"]], entrant.params
        problems[tuple(posed.items())].setdefault((entrant.name, entrant.params), entered)
    return ((dict(posed), entered.values()) for posed, entered in problems.items())


def _named(choice: Selection[Any]) -> Named:
    return Named(choice.name, choice.given, choice.params)
