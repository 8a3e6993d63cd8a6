"""Numbers that a config's algorithm gives in terms of k, such as `50*k` or `0.5/k`."""

import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from coreset_bench.model.parameters import Parameter
from coreset_bench.registry import Registry

_NUMBER = r"(?:\d{1,20}(?:\.\d{0,20})?|\.\d{1,20})(?:[eE][-+]?\d{1,2})?"
_MULTIPLE = re.compile(rf"(k|{_NUMBER}) *([*/]) *(k|{_NUMBER})")


def at_k(entry: Any, k: int, registry: Registry) -> Any:
    """An algorithm's entry with numbers for its multiples of k, those of nested plugins too."""
    if isinstance(entry, list):
        return [at_k(item, k, registry) for item in entry]
    if not isinstance(entry, dict):
        return _number(entry, k)
    schema = _schema(entry.get("name"), registry)
    texts = {"name", *(name for name, parameter in schema.items() if parameter.kind is str)}
    return {key: item if key in texts else at_k(item, k, registry) for key, item in entry.items()}


def as_written(params: Any, entry: Any, numbers: Any) -> Any:
    """Filled-in parameters, with the entry's multiples wherever `at_k` made `numbers` of them."""
    if entry == numbers:
        return params
    if not isinstance(entry, dict):
        return entry
    return {key: as_written(params[key], entry.get(key), numbers.get(key)) for key in params}


def _schema(name: Any, registry: Registry) -> Mapping[str, Parameter]:
    known = isinstance(name, str) and name in registry.algorithms.entries
    return registry.algorithms.get(name).parameters if known else {}


def _number(value: Any, k: int) -> Any:
    found = _MULTIPLE.fullmatch(value) if isinstance(value, str) else None
    if not found or "k" not in value:
        return value
    left, right = (Fraction(k if text == "k" else text) for text in (found[1], found[3]))
    if found[2] == "/" and not right:
        return value
    exact = left * right if found[2] == "*" else left / right
    return int(exact) if exact.denominator == 1 else float(exact)
