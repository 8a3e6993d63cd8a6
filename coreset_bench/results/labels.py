"""Short names for things that have parameters, the same in the terminal and in the report."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Any, TypeAlias

from coreset_bench.wording import number_text, printable

Owner: TypeAlias = tuple[str, ...]


def label(name: str, params: dict[str, Any]) -> str:
    return printable(f"{name} ({params_text(params)})" if params else name)


def params_text(params: dict[str, Any]) -> str:
    given = _flatten(params).items()
    return ", ".join(f"{key}={_value_text(value)}" for key, value in given if value is not None)


def _value_text(value: object) -> str:
    """A number is written as in the tables, but in full."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return number_text(value, 0 if value % 1 == 0 else 15, padded=False)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def telling(entries: Iterable[tuple[str, dict[str, Any]]]) -> list[dict[str, Any]]:
    """For each name and its parameters, those that tell it from the others of that name."""
    flat = [(name, _flatten(params)) for name, params in entries]
    seen: dict[Owner, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    namesakes: Counter[Owner] = Counter()
    for name, params in flat:
        namesakes.update({_owner(name, params, f"{key}.") for key in params} | {(name,)})
        for key, value in params.items():
            seen[_owner(name, params, key)][key].append(json.dumps(value))

    @cache
    def varies(owner: Owner, key: str) -> bool:
        return len(set(seen[owner][key])) > 1 or len(seen[owner][key]) < namesakes[owner]

    return [
        {
            key: value
            for key, value in params.items()
            if value is not None and varies(_owner(name, params, key), key)
        }
        for name, params in flat
    ]


def _owner(name: str, flat: dict[str, Any], key: str) -> Owner:
    """A wrapped algorithm's parameter is compared only where the same one is wrapped."""
    wrapper = key.rpartition(".")[0]
    return (name, wrapper, json.dumps(flat[wrapper])) if wrapper in flat else (name,)


def _flatten(params: dict[str, Any]) -> dict[str, Any]:
    """A wrapped algorithm's parameters become `inner.size`, and its name `inner`."""
    flat: dict[str, Any] = {}
    for key, value in params.items():
        if isinstance(value, dict):
            inner = _flatten(dict(sorted(value.items(), key=lambda item: item[0] != "name")))
            flat |= {f"{key}.{name}".removesuffix(".name"): inner[name] for name in inner}
        else:
            flat[key] = value
    return flat
