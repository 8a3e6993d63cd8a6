"""A config file, checked whole before anything runs."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from typing import Annotated, Any, TypeVar

from coreset_bench import defaults
from coreset_bench.errors import InputError, unknown_name
from coreset_bench.model import Count, Metric, Objective, Positive, Range, Space
from coreset_bench.model.answers import COLUMN_NAME
from coreset_bench.model.parameters import REQUIRED, Parameter
from coreset_bench.model.problem import SETTINGS
from coreset_bench.registry import Registry
from coreset_bench.results.schema import SCHEMA, STAT
from coreset_bench.score import Queries
from coreset_bench.sweep import axes
from coreset_bench.sweep.entrants import Entrant, entrant
from coreset_bench.sweep.selection import Selection, choose
from coreset_bench.sweep.sources import Entry, entry_of
from coreset_bench.sweep.yaml_tree import Keyed, Listed, MisplacedError, parse

MAX_BYTES = 250_000
MAX_TRIALS = 250_000

AXES = {**SETTINGS, "threads": Parameter.of("threads", Count, 1)}
SINGLES = {
    "timeout": Parameter.of("timeout", Positive, 600.0),
    "opt_time_limit": Parameter.of("opt_time_limit", Positive, 10.0),
    "memory_limit_mb": Parameter.of("memory_limit_mb", Positive, None),
    "queries": Parameter.of("queries", Queries, "search"),
}
DEFAULTS = {
    "datasets": REQUIRED,
    "spaces": defaults.SPACE,
    "objective": defaults.OBJECTIVE,
    "algorithms": REQUIRED,
    "metrics": None,
    "seeds": 1,
    **{key: parameter.default for key, parameter in (AXES | SINGLES).items()},
}
_SEED = Parameter.of("a seed", Annotated[int, Range(0, 2**53)])
_SEEDS = Parameter.of("seeds", Count)

T = TypeVar("T")


@dataclass(frozen=True)
class Config:
    path: Path
    text: str
    datasets: list[Entry]
    spaces: list[Selection[Space]]
    objectives: dict[tuple[str, str], Selection[Objective]]
    """By name and parameters."""
    settings: list[dict[str, Any]]
    """Each combination of k, objective, objective_params, gamma, slack and centers."""
    algorithms: list[Entrant]
    metrics: list[Metric]
    seeds: list[int]
    threads: list[int]
    timeout: float
    opt_time_limit: float
    memory_limit_mb: float | None
    queries: Queries


def load_config(given: Path, registry: Registry, problems_only: bool = False) -> Config:
    """`given` is a file, or the name of a bundled config."""
    path = _locate(given)
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_BYTES + 1)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it in that encoding") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(text) > MAX_BYTES:
        raise InputError(f"{path} has over {MAX_BYTES:,} characters, the limit for a config")
    return parse_config(path, text, registry, problems_only)


def parse_config(path: Path, text: str, registry: Registry, problems_only: bool = False) -> Config:
    """Its files are found from the folder of `path`. Its problems need no algorithm or metric."""
    try:
        tree = _with_defaults(parse(text))
        if problems_only:
            tree.update(algorithms=defaults.SOLVER, metrics=None)
        return _config(path, text, tree, registry)
    except MisplacedError as error:
        raise InputError(f"{path}, line {error.line}: {error}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def bundled_configs() -> dict[str, Path]:
    """A wheel has them inside the package, and a checkout beside it."""
    package = Path(__file__).parents[1]
    folder = package / "configs" if (package / "configs").is_dir() else package.parent / "configs"
    return {file.stem: file for file in folder.glob("*.yaml")}


def _locate(given: Path) -> Path:
    if given.exists() and not given.is_dir():
        return given
    bundled = bundled_configs()
    if str(given) not in bundled:
        names = ", ".join(sorted(bundled))
        raise InputError(f"there is no config file {str(given)!r}; the bundled ones are {names}")
    return bundled[str(given)]


def _with_defaults(tree: Any) -> Keyed:
    if not isinstance(tree, Keyed):
        raise InputError("a config must be a mapping, with at least datasets, k and algorithms")
    for key, value in tree.items():
        if key not in DEFAULTS:
            raise MisplacedError(tree.lines[key], unknown_name("key", key, DEFAULTS))
        if value is None and DEFAULTS[key] is not None:
            raise MisplacedError(tree.lines[key], f"{key} has no value")
        if axes.empty_axis(value) and key != "metrics":
            raise MisplacedError(tree.lines[key], f"{key} has an empty list, which gives no trials")
    for key, default in DEFAULTS.items():
        if tree.setdefault(key, default) is REQUIRED:
            raise InputError(f"the key {key!r} is missing")
        tree.lines.setdefault(key, 1)
    return tree


def _config(path: Path, text: str, tree: Keyed, registry: Registry) -> Config:
    def metric(name: Any) -> Metric:
        found = registry.metrics.get(name)
        if name in SCHEMA or name.startswith(STAT) or not COLUMN_NAME.fullmatch(name):
            raise InputError(f"the metric {name!r} needs another name, to have a column of its own")
        return found

    def single(key: str, parameter: Parameter) -> Any:
        return _placed(tree.lines[key], tree[key], parameter.check, tree[key])

    listed = isinstance(tree["seeds"], list)
    seeds = len(tree["seeds"]) if listed else single("seeds", _SEEDS)
    _check_size(tree, seeds)
    chosen = _axis(tree, "objective", partial(choose, registry.objective))
    objectives = {(each.name, each.params): each for each in chosen}
    values = {key: _axis(tree, key, parameter.check) for key, parameter in AXES.items()}
    ks, threads = values.pop("k"), values.pop("threads")
    settings = [
        {"k": k, "objective": name, "objective_params": params}
        | dict(zip(values, rest, strict=True))
        for k, (name, params), *rest in product(ks, objectives, *values.values())
    ]
    return Config(
        path,
        text,
        _axis(tree, "datasets", partial(entry_of, path.parent, registry)),
        _axis(tree, "spaces", partial(choose, registry.space)),
        objectives,
        settings,
        _axis(tree, "algorithms", partial(entrant, registry, ks)),
        _axis(tree, "metrics", metric) if tree["metrics"] else [],
        _axis(tree, "seeds", _SEED.check) if listed else list(range(seeds)),
        threads,
        **{key: single(key, parameter) for key, parameter in SINGLES.items()},
    )


def _check_size(tree: Keyed, seeds: int) -> None:
    keys = "datasets", "spaces", "objective", *AXES, "algorithms"
    sizes = {key: axes.count(tree[key]) for key in keys} | {"seeds": seeds}
    if (trials := math.prod(sizes.values())) > MAX_TRIALS:
        factors = " × ".join(f"{_rough(size)} {key}" for key, size in sizes.items() if size > 1)
        raise InputError(
            f"the sweep has {_rough(trials)} trials ({factors}); the limit is {MAX_TRIALS:,}"
        )


def _rough(number: int) -> str:
    return f"{number:,}" if number < 10**18 else f"about 1e{round(math.log10(number))}"


def _axis(tree: Keyed, key: str, make: Callable[[Any], T]) -> list[T]:
    """A key's checked values, each once."""
    value = tree[key]
    entries = zip(value.lines, value, strict=True) if isinstance(value, Listed) else None
    found: dict[object, T] = {}
    for line, entry in entries or [(tree.lines[key], value)]:
        for each in axes.expand([entry]):
            made = _placed(line, entry, make, each)
            found.setdefault(_identity(made), made)
    return list(found.values())


def _identity(made: object) -> object:
    if isinstance(made, Entrant):
        return made.name, made.params, *made.slacks.values()
    return (made.name, made.params) if isinstance(made, Selection | Entry) else made


def _placed(line: int, entry: Any, make: Callable[[Any], T], value: Any) -> T:
    """`make(value)`, with a refusal placed at the key that it names, or else at the entry."""
    try:
        return make(value)
    except InputError as error:
        lines = entry.lines if isinstance(entry, Keyed) else {}
        named = (lines[word] for word in re.findall(r"\w+", str(error)) if word in lines)
        raise MisplacedError(next(named, line), error) from None
