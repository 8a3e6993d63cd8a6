"""The steps of `solve`: read, search, write."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from coreset_bench.api import Solution, solve
from coreset_bench.api.request import RADIUS, TIME_LIMIT
from coreset_bench.api.solution import FIGURES
from coreset_bench.api.solve import checked_range
from coreset_bench.cli import solve_output
from coreset_bench.cli.file_request import Request, as_json, description, listed
from coreset_bench.cli.render import progress
from coreset_bench.data import PointFile, ReadOptions
from coreset_bench.errors import InputError
from coreset_bench.model import Points, PointSet
from coreset_bench.model.problem import SETTINGS
from coreset_bench.optimum import Progress, watch
from coreset_bench.wording import count_text, number_text, printable, span_text

if TYPE_CHECKING:
    import polars as pl

MAX_JSON_LABELS = 1_000_000
MAX_NAMED_ROWS = 1_000_000


@dataclass(frozen=True)
class Question:
    k: int | range | None
    radius: float | None
    time_limit: float
    fixed: str | None
    fixed_columns: str | None
    out: Path | None
    plot: Path | None
    certificate: Path | None

    @classmethod
    def parse(cls, given: dict[str, Any]) -> "Question":
        k, radius = given["k"], given["radius"]
        if (k is None) == (radius is None):
            raise InputError("give either -k, the number of centres, or --radius")
        if k is not None:
            first, *last = map(SETTINGS["k"].check, k.split("..", 1))
            if last and (given["out"] or given["plot"] or given["certificate"]):
                raise InputError("--out, --plot and --certificate need a single k, not a range")
            k = checked_range(range(first, last[0] + 1)) if last else first
        files = (given[name] for name in ("fixed", "fixed_columns", "out", "plot", "certificate"))
        radius = None if radius is None else RADIUS.check(radius)
        return cls(k, radius, TIME_LIMIT.check(given["time_limit"]), *files)


def answer(request: Request, question: Question) -> tuple[str, bool]:
    """What to print, and whether Ctrl-C cut the search short."""
    out, plot, certificate = question.out, question.plot, question.certificate
    inputs, fixed, notes = [request.source], None, []
    if question.fixed is not None:
        existing, fixed = _read_fixed(request, question.fixed, question.fixed_columns)
        inputs.append(existing)
        origin = f"{printable(question.fixed)} ({listed(existing.columns)})"
        notes.append(f"Fixed: {count_text(len(fixed), 'centre')} from {origin}")
    _check_outputs(inputs, out, plot, rows=0)
    if certificate:
        _check_certificate(inputs, certificate, out, plot)
    halves = request.algorithm.needs.float16 and request.space.reads_float16 and not plot
    with progress() as show:
        data = request.source.load(lambda rows: show(f"Read {rows:,} rows"), float16=halves)
        n = len(data.points)
        _check_outputs(inputs, out, None, rows=n)
        show("Searching")
        with watch(lambda now: show(_progress_text(now))):
            solutions = _search(request, question, data, fixed)
        ks = question.k if isinstance(question.k, range) else [question.k]
        is_range = ks is question.k
        last, n_fixed = solutions[-1], 0 if fixed is None else len(fixed)
        written = [_write_rows(request, last, out, n, show)] if out else []
        written += [_draw(request, last, data, plot)] if plot else []
        words, claim = solve_output.Words(request, data, n_fixed), None
        if certificate:
            show("Writing the certificate")
            claim = last.save_certificate(certificate, {"reading": json.dumps(request.reading)})
            refuted = question.radius if (last.at_least or 0) > 1 else None
            written.append(words.certificate(certificate, claim, refuted or last.lower_bound))
        if request.as_json:
            certified = {} if claim is None else {"certified_bound": claim}
            results = [
                request.facts(n) | _attributes(k, solution, n_fixed, not is_range, n) | certified
                for k, solution in zip(ks, solutions, strict=False)
            ]
            return as_json(results if is_range else results[0]), last.interrupted
        if is_range:
            body = words.curve(ks, solutions)
        else:
            sites = _site_names(request, data, last)
            body = words.solution(last, ks[0], question.radius, sites)
        heading = description(request.source, request.space, n)
        return "\n".join([*heading, *notes, "", *body, *written]), last.interrupted


def _read_fixed(request: Request, file: str, columns: str | None) -> tuple[PointFile, Points]:
    main = request.source.options
    options = ReadOptions(
        columns,
        quotes=main.quotes,
        decimal_comma=main.decimal_comma,
        encoding=main.encoding,
        as_flags=True,
    )
    try:
        existing = PointFile(file, options, request.space, like=request.source)
        return existing, existing.load().points
    except InputError as error:
        raise InputError(f"--fixed {str(error).replace('--columns', '--fixed-columns')}") from None


def _check_outputs(inputs: list[PointFile], out: Path | None, plot: Path | None, rows: int) -> None:
    if not (out or plot):
        return
    from coreset_bench.data.writing import check_table, check_target

    if out:
        check_target(out, inputs)
        check_table(out, inputs[0], rows)
    if plot:
        from coreset_bench.report import check_plot_path

        check_target(plot, inputs)
        check_plot_path(plot)


def _check_certificate(inputs: list[PointFile], path: Path, *others: Path | None) -> None:
    from coreset_bench.data.writing import check_target

    check_target(path, inputs)
    if path.resolve() in (other.resolve() for other in others if other):
        raise InputError(f"{path} is given for two outputs; choose another name for one")


def _search(
    request: Request, question: Question, data: PointSet, fixed: Points | None
) -> list[Solution]:
    found = solve(
        data.points,
        question.k,
        *request.plugins,
        weights=data.weights,
        fixed=fixed,
        radius=question.radius,
        time_limit=None,  # The algorithm has it already.
        **request.settings,
    )
    return found if isinstance(found, list) else [found]


def _progress_text(now: Progress) -> str:
    centers = count_text(now.centers, "centre")
    if now.on_floor:
        cost = f", at a cost of {number_text(now.upper)}" if now.upper < np.inf else ""
        return f"A first answer, which has no time limit: {centers}{cost}"
    if now.k is None:
        return f"Searching for fewer than {centers}"
    known = span_text(now.lower, now.upper, 6)
    return f"Searching for {count_text(now.k, 'centre')}: OPT is {known}"


def _attributes(
    k: int | None, solution: Solution, n_fixed: int, with_labels: bool, n: int
) -> dict[str, Any]:
    return {
        "k": k or len(solution.centers) - n_fixed,
        "n_fixed": n_fixed,
        **{name: getattr(solution, name) for name in (*FIGURES, "indices", "loads", "radii")},
        "labels": solution.labels if with_labels and n <= MAX_JSON_LABELS else None,
    }


def _write_rows(
    request: Request, solution: Solution, out: Path, n: int, show: Callable[[str], None]
) -> str:
    import polars as pl

    from coreset_bench.data.writing import write_table

    names = request.added_names("center", "distance", "outlier")

    def frames() -> "Iterator[pl.DataFrame]":
        start = 0
        for frame in request.source.frames():
            values = solution.assign(start, start + len(frame))
            yield frame.hstack(list(map(pl.Series, names, values)))
            start += len(frame)
            show(f"Wrote {start:,} of {n:,} rows")

    write_table(out, frames(), request.source)
    return f"Wrote {printable(str(out))}: your rows, with the columns {listed(names)}."


def _draw(request: Request, solution: Solution, data: PointSet, plot: Path) -> str:
    from coreset_bench.report import plot_solution

    plot_solution(
        plot,
        data.points,
        solution.centers,
        request.space,
        radius=None if request.objective.sums else solution.cost,
        scales=data.weights if request.space.scaled else None,
        witness=solution.witness,
        columns=data.columns,
        title=f"{Path(request.source.pattern).name}: {count_text(len(solution.centers), 'centre')}",
    )
    return f"Drew {printable(str(plot))}."


def _site_names(request: Request, data: PointSet, solution: Solution) -> dict[str, list[str]]:
    """Where centres are rows: the cell that names each new one, or else its number."""
    source, points = request.source, data.points
    if solution.indices is None or not len(rows := solution.indices[: solve_output.MAX_CENTERS]):
        return {}
    names = [name for name in source.left_out if name not in source.table.nested]
    if not names or len(points) > MAX_NAMED_ROWS:
        return {"row": [str(row) for row in rows]}
    kinds = dict(zip(source.table.names, source.table.kinds, strict=True))
    name = min(names, key=lambda name: kinds.get(name) != "text")
    wanted = np.unique(rows)
    cells = dict(zip(wanted, source.take(wanted, points[wanted])[name], strict=True))
    return {name: ["" if cells[row] is None else str(cells[row])[:40] for row in rows]}
