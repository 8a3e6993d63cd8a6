"""An entry of a config's `algorithms`, which may set its own slack and depend on k."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from coreset_bench.errors import InputError
from coreset_bench.model import Algorithm
from coreset_bench.model.algorithm import plain_params
from coreset_bench.model.problem import SETTINGS
from coreset_bench.registry import Registry
from coreset_bench.sweep.multiples import as_written, at_k
from coreset_bench.sweep.selection import Selection, as_json, choose


@dataclass(frozen=True, eq=False)
class Entrant:
    name: str
    params: str
    """Filled in, as JSON, with any multiples of k as they were written."""
    by_k: dict[int, Selection[Algorithm]]
    slacks: dict[int, float]
    """By k, in place of the config's; or empty."""

    @property
    def item(self) -> Algorithm:
        """At the first k."""
        return next(iter(self.by_k.values())).item


def entrant(registry: Registry, ks: Sequence[int], entry: Any) -> Entrant:
    slacks = {}
    if isinstance(entry, dict) and {"name", "slack"} <= entry.keys():
        entry = dict(entry)
        if "slack" not in registry.algorithms.get(entry["name"]).parameters:
            slack = entry.pop("slack")
            slacks = {k: SETTINGS["slack"].check(at_k(slack, k, registry)) for k in ks}
    if (numbers := at_k(entry, ks[0], registry)) == entry:
        same = choose(registry.algorithm, entry)
        return Entrant(same.name, same.params, dict.fromkeys(ks, same), slacks)
    by_k = {}
    for k in ks:
        try:
            by_k[k] = choose(registry.algorithm, at_k(entry, k, registry))
        except InputError as error:
            raise InputError(f"{error}, at k = {k}") from None
    first = by_k[ks[0]]
    written = as_written(plain_params(first.item), entry, numbers)
    return Entrant(first.name, as_json(written), by_k, slacks)
