"""The steps of `reduce`: stream the file through the tree, and write the chosen rows."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path

import polars as pl

from coreset_bench.api import Stream, parts
from coreset_bench.api.reduce import reduce, refuse_scheduler, thinned
from coreset_bench.api.request import RADIUS
from coreset_bench.cli.file_request import Request, as_json, description, listed
from coreset_bench.cli.render import progress
from coreset_bench.data import PointFile
from coreset_bench.data.writing import check_table, check_target, write_table
from coreset_bench.errors import InputError
from coreset_bench.model import Floats, Indices, Summary
from coreset_bench.model.problem import SETTINGS
from coreset_bench.results.labels import label
from coreset_bench.wording import count_text, printable


def summarise(
    request: Request, k: str | None, radius: str | None, out: Path | None, scheduler: str | None
) -> str:
    """What to print."""
    source = request.source
    question = {"radius": RADIUS.check(radius)} if k is None else {"k": SETTINGS["k"].check(k)}
    if out:
        check_target(out, [source])
        check_table(out, source, request.space)
    elif not request.as_json:
        raise InputError("the summary needs a place to go: give --out FILE, or --json")
    with progress() as show:
        [value] = question.values()
        summary, n = (_thinned if k is None else _streamed)(request, value, scheduler, show)
        show("Writing the chosen rows")
        written = [_write(request, summary, out)] if out else []
    if request.as_json:
        return as_json(
            request.facts(n)
            | question
            | {name: value for name, value in vars(summary).items() if name != "stats"}
        )
    if k is None:
        rows = "Every row" if request.settings["gamma"] == 1 else "Every row but the outliers"
        purpose = f". {rows} is within {question['radius']:g}{request.space.unit_text} of one"
    else:
        objective = label(request.objective.name, dict(request.objective.params))
        purpose = f", for {count_text(question['k'], 'centre')} under the objective {objective}"
    kept = (
        f"{request.algorithm.name} kept {count_text(len(summary.points), 'row')}, of total weight "
        f"{summary.weights.sum():,.10g}{purpose}."
    )
    note = [f"Note: {summary.note}."] if summary.note else []
    return "\n".join([*description(source, request.space, n), "", kept, *note, *written])


def _streamed(
    request: Request, k: int, scheduler: str | None, show: Callable[[str], None]
) -> tuple[Summary, int]:
    if not isinstance(request.source, PointFile):
        data = request.source.load()
        keywords = {"weights": data.weights, "scheduler": scheduler, **request.settings}
        return reduce(data.points, k, *request.plugins_on(data), time_limit=None, **keywords), len(
            data.points
        )
    stream = Stream(k, *request.plugins, **request.settings)
    if scheduler:
        _send_drafts(request)
    read = partial(request.source.chunks, lambda rows: show(f"Read {rows:,} rows"))
    return parts.summarise(stream, read, scheduler), stream.n


def _thinned(
    request: Request, radius: float, scheduler: str | None, show: Callable[[str], None]
) -> tuple[Summary, int]:
    refuse_scheduler(scheduler)
    data = request.source.load(lambda rows: show(f"Read {rows:,} rows"), float16=True)
    show("Choosing rows")
    keywords = {"weights": data.weights, "radius": radius, **request.settings}
    return thinned(data.points, *request.plugins_on(data), **keywords), len(data.points)


def _send_drafts(request: Request) -> None:
    """Their code goes inside the pickle, since the workers have no such files."""
    with suppress(ImportError):  # Connecting will name the extra.
        import cloudpickle

        for shelf in request.registry.shelves.values():
            for entry in chain.from_iterable(shelf.entries.values()):
                if entry.owner in request.drafts:
                    cloudpickle.register_pickle_by_value(entry.plugin)


def _write(request: Request, summary: Summary, out: Path) -> str:
    source = request.source
    check_table(out, source, request.space, len(summary.points))
    if summary.indices is None:
        d = summary.points.shape[1]
        axes = source.columns if len(source.columns) == d else [f"x{at}" for at in range(d)]
        frame = pl.DataFrame(summary.points, axes, orient="row")
        added: dict[str, Indices | Floats] = {"weight": summary.weights}
    else:
        frame = source.take(summary.indices, summary.points)
        added = {"row": summary.indices, "weight": summary.weights}
    names = request.added_names(*added)
    write_table(
        out,
        iter([frame.hstack(list(map(pl.Series, names, added.values())))]),
        source,
        request.space,
    )
    what = "new points" if summary.indices is None else "those rows"
    return f"Wrote {printable(str(out))}: {what}, with the added columns {listed(names)}."
