"""What `list` prints."""

from collections.abc import Iterator
from textwrap import wrap
from typing import Any, Literal, get_args, get_origin

from coreset_bench.cli.render import WIDTH
from coreset_bench.model import Algorithm, Claims, Dataset, Metric, Needs, Objective, Space
from coreset_bench.model.parameters import REQUIRED, Parameter, first_line
from coreset_bench.registry import Registry
from coreset_bench.results.measures import CLAIMED


def listing(registry: Registry) -> Iterator[str]:
    trouble = [
        f"{owner} did not load: {reason}"
        for owner, reasons in registry.failures.items()
        for reason in reasons
    ]
    for shelf in registry.shelves.values():
        yield f"{shelf.kind.capitalize()}s"
        for name, entries in sorted(shelf.entries.items()):
            for entry in entries:
                yield f"  {name}  ({entry.owner})"
                for line in filter(None, _details(entry.item)):
                    yield from wrap(line, WIDTH, initial_indent=" " * 6, subsequent_indent=" " * 8)
            if clash := shelf.clash(name):
                trouble.append(f"{clash}, so neither can be used")
        yield ""
    if trouble:
        yield "Problems"
        yield from (f"  {line}" for line in trouble)


def _details(item: Algorithm | Space | Objective | Dataset | Metric) -> Iterator[str]:
    yield item.description
    given = (_parameter(each, item.params) for each in item.parameters.values())
    facts = {"parameters": ", ".join(given)}
    if isinstance(item, Algorithm):
        facts |= {"needs": _needs(item.needs), "claims": _claims(item)}
    elif isinstance(item, Space):
        facts["claims"] = "a metric" * item.metric + ", before scales" * (item.metric * item.scaled)
    yield from (f"{label}: {text}" for label, text in facts.items() if text)


def _parameter(parameter: Parameter, preset: Any) -> str:
    value = preset.get(parameter.name, parameter.default)
    choices = get_args(parameter.kind) if get_origin(parameter.kind) is Literal else ()
    notes = [" or ".join(map(str, choices))] * bool(choices) + ["required"] * (value is REQUIRED)
    shown = "" if value is REQUIRED or value is None else f"={getattr(value, 'name', value)}"
    return parameter.name + shown + (f" ({'; '.join(notes)})" if notes else "")


def _needs(needs: Needs) -> str:
    shapes = " or ".join(str(shape or "third-party") for shape in needs.shapes)
    limits = {
        f"the objective {' or '.join(map(str, needs.objectives))}": ... not in needs.objectives,
        f"{shapes} distances": ... not in needs.shapes,
        f"centers: {needs.centers[0]}": len(needs.centers) == 1,
        "a metric": needs.metric,
        "gamma = 1": not needs.outliers,
        "no scales": not needs.scales,
    }
    return ", ".join(text for text, applies in limits.items() if applies)


def _claims(algorithm: Algorithm) -> str:
    claims = algorithm.claims
    if not isinstance(claims, Claims):
        return first_line(claims) or "they depend on the problem"
    parts = [
        f"{word} ≤ {limit:g}"
        for name, word in CLAIMED.items()
        if name != "rounds" and (limit := getattr(claims, name)) is not None
    ]
    if claims.rounds is not None:
        parts.append(f"about {claims.rounds:g} rounds")
    unsure = "" if claims.certain is True else f", not {'all ' * bool(claims.certain)}on every run"
    return ", ".join(parts) + unsure if parts else "none"
