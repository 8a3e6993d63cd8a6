"""The steps of `reduce`: stream the file through the tree, and write the chosen rows."""

from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path

import polars as pl

from coreset_bench.api import Stream, parts
from coreset_bench.cli.file_request import Request, as_json, description, listed
from coreset_bench.cli.render import progress
from coreset_bench.data.writing import check_table, check_target, write_table
from coreset_bench.errors import InputError
from coreset_bench.model import Floats, Indices, Summary
from coreset_bench.results.labels import label
from coreset_bench.wording import count_text, printable


def summarise(request: Request, k: str, out: Path | None, scheduler: str | None) -> str:
    """What to print."""
    source = request.source
    stream = Stream(k, request.space, request.objective, request.algorithm, **request.settings)  # type: ignore[arg-type]
    if out:
        check_target(out, [source])
        check_table(out, source)
    elif not request.as_json:
        raise InputError("the summary needs a place to go: give --out FILE, or --json")
    if scheduler:
        _send_drafts(request)
    with progress() as show:
        read = partial(source.chunks, lambda rows: show(f"Read {rows:,} rows"))
        summary = parts.summarise(stream, read, scheduler)
        show("Writing the chosen rows")
        written = [_write(request, summary, out)] if out else []
    if request.as_json:
        return as_json(request.facts(stream.n) | {"k": stream.settings["k"]} | vars(summary))
    kept = (
        f"{request.algorithm.name} kept {count_text(len(summary.points), 'row')}, of total weight "
        f"{summary.weights.sum():,.10g}, for {count_text(stream.settings['k'], 'centre')} under "
        f"the objective {label(request.objective.name, dict(request.objective.params))}."
    )
    note = [f"Note: {summary.note}."] if summary.note else []
    return "\n".join(
        [*description(request.source, request.space, stream.n), "", kept, *note, *written]
    )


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
    check_table(out, source, len(summary.points))
    if summary.indices is None:
        d = summary.points.shape[1]
        axes = source.columns if len(source.columns) == d else [f"x{at}" for at in range(d)]
        frame = pl.DataFrame(summary.points, axes, orient="row")
        added: dict[str, Indices | Floats] = {"weight": summary.weights}
    else:
        frame = source.take(summary.indices, summary.points)
        added = {"row": summary.indices, "weight": summary.weights}
    names = request.added_names(*added)
    write_table(out, iter([frame.hstack(list(map(pl.Series, names, added.values())))]), source)
    what = "new points" if summary.indices is None else "those rows"
    return f"Wrote {printable(str(out))}: {what}, with the added columns {listed(names)}."
