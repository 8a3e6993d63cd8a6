"""A plugin with its parameters filled in, and the ids made from such things."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic

from coreset_bench.errors import InputError
from coreset_bench.model.algorithm import plain_params
from coreset_bench.registry import Item


@dataclass(frozen=True, eq=False)
class Selection(Generic[Item]):
    name: str
    given: dict[str, Any]
    """The config's parameters, from which a worker makes the same item."""
    item: Item

    @cached_property
    def params(self) -> str:
        return as_json(plain_params(self.item))


def choose(find: Callable[..., Any], entry: Any) -> Selection[Any]:
    given = dict(entry) if isinstance(entry, dict) else {"name": entry}
    if "name" not in given:
        raise InputError(f"{as_json(entry)[:80]} lacks `name`; write {{name: …, parameter: …}}")
    name = given.pop("name")
    return Selection(name, given, find(name, **given))


def as_json(value: Any) -> str:
    return json.dumps(value, sort_keys=True, ensure_ascii=False, default=_stand_in)


def _stand_in(value: Any) -> Any:
    """For a default that JSON cannot hold. A repr could hold an address, and so never repeat."""
    if hasattr(value, "tolist") and not isinstance(value, type):
        return value.tolist()
    return getattr(value, "__qualname__", type(value).__qualname__)


def digest(*parts: object) -> str:
    """80 bits of a hash of plain data."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:20]
