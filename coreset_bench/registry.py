"""Finds plugins, and turns names and parameters into the things that they list."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, Generic, TypeVar

import pluggy

from coreset_bench.errors import InputError, unknown_name
from coreset_bench.model import Algorithm, Dataset, Metric, Objective, Space, hooks
from coreset_bench.model.parameters import Plugin, fill

Item = TypeVar("Item", bound=Plugin)


@dataclass(frozen=True)
class Entry(Generic[Item]):
    item: Item
    owner: str
    """The distribution or file that it came from."""
    plugin: object
    """The module whose hook listed it."""

    @property
    def built_in(self) -> bool:
        return self.owner == "coreset-bench"


@dataclass
class Shelf(Generic[Item]):
    """The plugins of one kind, by name."""

    kind: str
    type: type[Item]
    failures: Mapping[str, list[str]]
    entries: dict[str, list[Entry[Item]]] = field(default_factory=dict)

    def entry(self, name: str) -> Entry[Item]:
        if not isinstance(name, str) or name not in self.entries:
            raise self.explained(unknown_name(self.kind, name, self.entries))
        if clash := self.clash(name):
            raise InputError(clash)
        return self.entries[name][0]

    def clash(self, name: str) -> str | None:
        if len(owners := [entry.owner for entry in self.entries[name]]) == 1:
            return None
        return f"the {self.kind} name {name!r} is claimed by both {' and '.join(owners)}"

    def explained(self, unknown: InputError) -> InputError:
        """An unknown name may belong to a plugin that did not load, or that was not named."""
        if not self.failures:
            return InputError(f"{unknown} (one in a file of your own needs --plugin FILE)")
        broken = ", ".join(self.failures)
        return InputError(f"{unknown} ({broken} did not load; `coreset-bench list` says why)")

    def built_in(self) -> list[Item]:
        return [entry.item for entry, *_ in self.entries.values() if entry.built_in]

    def get(self, item: str | Item) -> Item:
        return item if isinstance(item, self.type) else self.entry(item).item  # type: ignore[arg-type]


class Registry:
    def __init__(self) -> None:
        self.failures: dict[str, list[str]] = {}
        """Why each broken plugin did not load, by owner."""
        self.spaces = Shelf("space", Space, self.failures)
        self.objectives = Shelf("objective", Objective, self.failures)
        self.algorithms = Shelf("algorithm", Algorithm, self.failures)
        self.datasets = Shelf("data set", Dataset, self.failures)
        self.metrics = Shelf("metric", Metric, self.failures)
        self.shelves: dict[str, Shelf[Any]] = {
            "coreset_bench_algorithms": self.algorithms,
            "coreset_bench_spaces": self.spaces,
            "coreset_bench_objectives": self.objectives,
            "coreset_bench_datasets": self.datasets,
            "coreset_bench_metrics": self.metrics,
        }
        """By the hook that lists them."""

    def add(self, owner: str, load: Callable[[], object], entry_point: str = "") -> None:
        """Take everything that a plugin lists, or nothing and the reason."""
        manager = pluggy.PluginManager(hooks.GROUP)
        manager.add_hookspecs(hooks)
        try:
            manager.register(plugin := load())
            manager.check_pending()
            listed = [
                (shelf, _checked(shelf, item))
                for hook, shelf in self.shelves.items()
                for items in getattr(manager.hook, hook)()
                for item in items
            ]
            if not any(getattr(manager.hook, hook).get_hookimpls() for hook in self.shelves):
                raise TypeError("it implements no hook; is @hookimpl missing?")
        except (Exception, SystemExit) as error:
            reason = " ".join(f"{type(error).__name__}: {error}".split())
            place = f" (entry point {entry_point})" if entry_point else ""
            self.failures.setdefault(owner, []).append(reason + place)
            return
        for shelf, item in listed:
            shelf.entries.setdefault(item.name, []).append(Entry(item, owner, plugin))

    def space(self, name: str | Space, /, **given: Any) -> Space:
        space = self.spaces.get(name)
        params = self._fill(space, given)
        made = replace(space.configure(**params), params=params) if space.configure else space
        if space.edges is None:
            return made
        return space if params == space.params else made.on(space.edges)

    def objective(self, name: str | Objective, /, **given: Any) -> Objective:
        objective = self.objectives.get(name)
        params = self._fill(objective, given)
        configure = objective.configure
        return replace(configure(**params), params=params) if configure else objective

    def algorithm(self, name: str | Algorithm, /, **given: Any) -> Algorithm:
        algorithm = self.algorithms.get(name)
        return replace(algorithm, params=self._fill(algorithm, given))

    def dataset(self, name: str | Dataset, /, **given: Any) -> Dataset:
        dataset = self.datasets.get(name)
        return replace(dataset, params=self._fill(dataset, given))

    def scaled_space(self) -> str:
        """For a hint: the space in which weights multiply distances."""
        return next(space.name for space in self.spaces.built_in() if space.scaled)

    def _fill(self, item: Plugin, given: dict[str, Any]) -> dict[str, Any]:
        params = fill(item.name, item.parameters, {**item.params, **given})
        finders: dict[type, Callable[..., Any]] = {Algorithm: self.algorithm, Space: self.space}
        for name, value in params.items():
            if (find := finders.get(item.parameters[name].kind)) and value is not None:
                nested = dict(value) if isinstance(value, Mapping) else {"name": value}
                params[name] = find(nested.pop("name", None), **nested)
        return params


def _checked(shelf: Shelf[Item], item: object) -> Item:
    if not isinstance(item, shelf.type):
        raise TypeError(f"a hook listed {item!r}, which is not of type {shelf.type.__name__}")
    if not isinstance(item.name, str) or not item.name:
        raise TypeError(f"{shelf.type.__name__} takes its name first, not {item.name!r}")
    item.parameters  # noqa: B018  A signature that cannot be read fails now, not in a trial.
    return item


@cache
def load_registry(files: tuple[Path, ...] = ()) -> Registry:
    """The installed plugins, and drafts from files that the user named."""
    registry = Registry()
    for point in entry_points(group=hooks.GROUP):
        registry.add(point.dist.name if point.dist else point.name, point.load, point.name)
    for file in {file.resolve(): file for file in files}.values():
        registry.add(str(file), partial(_import_file, file))
    return registry


def load_with_drafts(files: tuple[Path, ...]) -> Registry:
    """For a command that would use the drafts: one that does not load is bad input."""
    registry = load_registry(files)
    for file in files:
        if reasons := registry.failures.get(str(file)):
            raise InputError(f"the plugin {file} did not load: {reasons[0]}")
    return registry


def _import_file(file: Path) -> object:
    path = file.resolve(strict=True)
    if path.suffix != ".py" or "." in path.stem:
        raise ImportError("the file's name must end in .py, and have no other dot")
    sys.path.append(str(path.parent))  # Its helper modules lie beside it.
    module = import_module(path.stem)
    if Path(module.__file__ or "").resolve() != path:
        raise ImportError(f"another module is already named {path.stem!r}; rename the file")
    return module
