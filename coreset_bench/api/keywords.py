"""Refuses a keyword that could be meant for the call or for a plugin's parameter of that name."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Any, ParamSpec, TypeVar

from coreset_bench.errors import InputError
from coreset_bench.model import Algorithm, Space
from coreset_bench.model.problem import SETTINGS
from coreset_bench.registry import load_registry

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def unambiguous(call: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For a call with `space`, `algorithm` and `**params`. Its time limit is the algorithm's."""
    parameters = signature(call).parameters
    own = (parameters.keys() | SETTINGS.keys()) - {"space", "algorithm", "params", "time_limit"}

    @wraps(call)
    def checked(*args: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        if used := own & keywords.keys():
            given: dict[str, Any] = dict(zip(parameters, args, strict=False)) | keywords
            registry = load_registry()
            for kind, shelf in (("space", registry.spaces), ("algorithm", registry.algorithms)):
                if (named := given.get(kind, parameters[kind].default)) is None:
                    continue
                item = shelf.get(named)
                if clashes := used & (item.parameters.keys() - item.params.keys()):
                    raise ambiguous(min(clashes), "the problem", item)
        return call(*args, **keywords)

    return checked


def ambiguous(name: str, other: str, item: Space | Algorithm) -> InputError:
    return InputError(
        f"{name}= could be for {other} or for {item.name}, which has a parameter of that name. "
        f"Set that one on the object: {type(item).__name__}(…, params={{{name!r}: …}})"
    )
