"""Every trial of a config, as plain data."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import product
from typing import Any, TypeAlias

from coreset_bench.errors import InputError
from coreset_bench.model import Algorithm, Problem
from coreset_bench.model.problem import SETTINGS
from coreset_bench.results import DatasetInfo, ProblemInfo
from coreset_bench.sweep import sources
from coreset_bench.sweep.config import Config
from coreset_bench.sweep.fingerprint import Code, Fingerprints
from coreset_bench.sweep.jobs import Job, Named, Trial
from coreset_bench.sweep.selection import Selection, digest
from coreset_bench.sweep.shared_data import data_hash, posed

Entered: TypeAlias = tuple[Selection[Algorithm], str]  # with its parameters as they were written


@dataclass(frozen=True, eq=False)
class Planned:
    """A problem: the job that finds its optimum, its trials, and the columns that they share."""

    optimum: Job
    trials: list[Job]
    columns: dict[str, Any]
    info: ProblemInfo


@dataclass(frozen=True, eq=False)
class Loaded:
    """One data set in one space, while it is in memory."""

    info: DatasetInfo
    problem: Problem
    column_names: tuple[str, ...]
    problems: list[Planned] = field(default_factory=list)


def plan(config: Config, code: Fingerprints) -> Iterator[Loaded]:
    """Loads and checks the data sets, one at a time."""
    objective = next(iter(config.objectives.values())).item
    on_rows = any(each["centers"] == "points" for each in config.settings)
    for source in config.datasets:
        load = sources.loader(source)
        for space in config.spaces:
            try:
                data = load(space.item)
                problem = posed(data, space.item.on(data.edges), {"k": 1, "objective": objective})
                if on_rows and space.item.lookup:  # It is refused here, and not in every trial.
                    posed(
                        data, problem.space, {"k": 1, "objective": objective, "centers": "points"}
                    )
            except InputError as error:
                text = str(error)
                named = text if source.name in text else f"data set {source.name!r}: {text}"
                raise InputError(named) from error
            hashed = data_hash(problem, data.columns)
            info = DatasetInfo(source.name, source.params, hashed, problem.n, problem.d)
            problems = list(_problems(config, info, space, problem.sites_given, code.of))
            yield Loaded(info, problem, data.columns, problems)


def _problems(
    config: Config,
    data: DatasetInfo,
    space: Selection[Any],
    has_sites: bool,
    code_of: Callable[..., Code],
) -> Iterator[Planned]:
    item, scaled, code_of = space.item, space.item.scaled, cache(code_of)
    preview_id = digest("preview", data.hash, scaled) if data.d == 2 and not item.lookup else None
    for settings, entered in _entries(config):
        objective = config.objectives[settings["objective"], settings["objective_params"]]
        code_with = partial(code_of, item, objective.item)
        columns = {
            "dataset": data.name,
            "dataset_params": data.params,
            "space": space.name,
            "space_params": space.params,
            **settings,
        }
        if has_sites and columns["centers"] == "free":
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
