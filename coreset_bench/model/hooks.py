"""The hooks that a plugin implements. They only list things."""

from collections.abc import Iterable

import pluggy

from coreset_bench.model.algorithm import Algorithm
from coreset_bench.model.dataset import Dataset
from coreset_bench.model.metric import Metric
from coreset_bench.model.objective import Objective
from coreset_bench.model.space import Space

GROUP = "coreset_bench"  # pluggy's project name, and the entry point group

hookimpl = pluggy.HookimplMarker(GROUP)
hookspec = pluggy.HookspecMarker(GROUP)


@hookspec
def coreset_bench_spaces() -> Iterable[Space] | None:
    """The plugin's query spaces."""


@hookspec
def coreset_bench_objectives() -> Iterable[Objective] | None:
    """The plugin's objectives."""


@hookspec
def coreset_bench_algorithms() -> Iterable[Algorithm] | None:
    """The plugin's algorithms."""


@hookspec
def coreset_bench_datasets() -> Iterable[Dataset] | None:
    """The plugin's data sets."""


@hookspec
def coreset_bench_metrics() -> Iterable[Metric] | None:
    """The plugin's metrics."""
