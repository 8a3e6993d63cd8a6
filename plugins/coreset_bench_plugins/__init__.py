"""The built-in plugins: every one at the top level of a module here."""

from collections.abc import Iterable
from importlib import import_module
from pkgutil import iter_modules
from typing import TypeVar

from coreset_bench.model import Algorithm, Dataset, Metric, Objective, Space, hookimpl
from coreset_bench_plugins.metrics import ARI, NMI
from coreset_bench_plugins.objectives import COVERAGE, MAX, POWER, SUM, SUM_SQUARES

Item = TypeVar("Item")


@hookimpl
def coreset_bench_spaces() -> Iterable[Space]:
    return _collect("spaces", Space)


@hookimpl
def coreset_bench_objectives() -> Iterable[Objective]:
    return MAX, SUM, SUM_SQUARES, POWER, COVERAGE


@hookimpl
def coreset_bench_algorithms() -> Iterable[Algorithm]:
    return _collect("algorithms", Algorithm)


@hookimpl
def coreset_bench_datasets() -> Iterable[Dataset]:
    return _collect("datasets", Dataset)


@hookimpl
def coreset_bench_metrics() -> Iterable[Metric]:
    return ARI, NMI


def _collect(folder: str, kind: type[Item]) -> Iterable[Item]:
    package = import_module(f"{__name__}.{folder}")
    modules = iter_modules(package.__path__, f"{package.__name__}.")
    values = (value for module in modules for value in vars(import_module(module.name)).values())
    return dict.fromkeys(value for value in values if isinstance(value, kind))
