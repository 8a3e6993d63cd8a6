"""The steps of `solve`: read, search, write."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from coreset_bench.api import Solution, solve
from coreset_bench.api.request import RADIUS, TIME_LIMIT
from coreset_bench.api.solution import FIGURES
from coreset_bench.api.solve import checked_range
from coreset_bench.cli import solve_output
from coreset_bench.cli.file_request import Request, as_json, beside, description, origin
from coreset_bench.cli.render import progress
from coreset_bench.cli.solve_files import Answer
from coreset_bench.data.beside import Beside, Listed, read_listed
from coreset_bench.errors import InputError, Unreached
from coreset_bench.model import PointSet
from coreset_bench.model.problem import SETTINGS
from coreset_bench.optimum import Progress, watch
from coreset_bench.wording import count_text, number_text, span_text

OUTPUTS = "out", "plot", "certificate", "centers_out"
MAX_JSON_LABELS = 1_000_000


@dataclass(frozen=True)
class Question:
    k: int | range | None
    radius: float | None
    time_limit: float
    fixed: Beside | None
    sites: Beside | None
    out: Path | None
    plot: Path | None
    certificate: Path | None
    centers_out: Path | None
    witness: bool

    @classmethod
    def parse(cls, given: dict[str, Any]) -> "Question":
        k, radius = given["k"], given["radius"]
        if k is None and radius is None:
            raise InputError("give -k, the number of centres, or --radius, or both")
        if k is not None:
            first, *last = map(SETTINGS["k"].check, k.split("..", 1))
            if last and any(given[name] for name in OUTPUTS):
                raise InputError(
                    "--out, --centers-out, --plot and --certificate need a single k, not a range"
                )
            k = checked_range(range(first, last[0] + 1)) if last else first
        if given["witness"] and not given["plot"]:
            raise InputError("--witness marks rows in a picture, and so needs --plot")
        files = beside("fixed", given), beside("sites", given)
        radius = RADIUS.check(radius) if k is None else None  # With k, it is the objective's.
        outputs = (given[name] for name in (*OUTPUTS, "witness"))
        return cls(k, radius, TIME_LIMIT.check(given["time_limit"]), *files, *outputs)

    @property
    def outputs(self) -> list[Path]:
        return [path for name in OUTPUTS if (path := getattr(self, name))]


def answer(request: Request, question: Question) -> tuple[str, bool]:
    """What to print, and whether Ctrl-C cut the search short."""
    out, plot, certificate = question.out, question.plot, question.certificate
    fixed, sites = (
        each and read_listed(each, request.source, request.space)
        for each in (question.fixed, question.sites)
    )
    notes = [
        f"{kind}: {count_text(len(each.points), noun)} from {origin(each)}"
        for kind, noun, each in (("Sites", "place", sites), ("Fixed", "centre", fixed))
        if each
    ]
    _check_outputs(request, question, [each for each in (fixed, sites) if each])
    halves = request.algorithm.needs.float16 and request.space.reads_float16 and not plot
    with progress() as show:
        data = request.source.load(lambda rows: show(f"Read {rows:,} rows"), float16=halves)
        n = len(data.points)
        if out:
            from coreset_bench.data.writing import check_table

            check_table(out, request.source, request.space, n)
        show("Searching")
        with watch(lambda now: show(_progress_text(now))):
            solutions = _search(request, question, data, fixed, sites)
        ks = question.k if isinstance(question.k, range) else [question.k]
        is_range = ks is question.k
        last, n_fixed = solutions[-1], len(fixed.points) if fixed else 0
        files = Answer(request, data, last, fixed, sites)
        written = [files.write_rows(out, show)] if out else []
        written += [files.write_centers(question.centers_out)] if question.centers_out else []
        written += [files.draw(plot, question.witness)] if plot else []
        words, claim = solve_output.Words(request, data, n_fixed, bool(sites)), None
        if certificate:
            show("Writing the certificate")
            claim = last.save_certificate(certificate, {"reading": json.dumps(request.reading)})
            refuted = question.radius if (last.at_least or 0) > 1 else None
            written.append(words.certificate(certificate, claim, refuted or last.lower_bound))
        if request.as_json:
            certified = {} if claim is None else {"certified_bound": claim}
            results = [
                request.facts(n)
                | _attributes(k, solution, n_fixed, not is_range, n)
                | certified
                | words.figures(solution)
                | replace(files, solution=solution).site_names()
                for k, solution in zip(ks, solutions, strict=False)
            ]
            return as_json(results if is_range else results[0]), last.interrupted
        if is_range:
            body = words.curve(ks, solutions)
        else:
            names = files.names(solve_output.MAX_CENTERS)
            body = words.solution(last, ks[0], question.radius, names)
        heading = description(request.source, request.space, n)
        return "\n".join([*heading, *notes, "", *body, *written]), last.interrupted


def _check_outputs(request: Request, question: Question, others: list[Listed]) -> None:
    if not (paths := question.outputs):
        return
    from coreset_bench.data.writing import check_table, check_target

    for path in paths:
        check_target(path, [request.source, *(each.source for each in others)])
        if sum(path.resolve() == other.resolve() for other in paths) > 1:
            raise InputError(f"{path} is given for two outputs; choose another name for one")
    for table in filter(None, (question.out, question.centers_out)):
        check_table(table, request.source, request.space)
    if question.centers_out:
        for each in others:
            check_table(question.centers_out, each.source, None)
    if question.plot and request.space.lookup:
        raise InputError(f"--plot needs coordinates, and the space {request.space.name} has none")
    if question.plot:
        from coreset_bench.report import check_plot_path

        check_plot_path(question.plot)


def _search(
    request: Request, question: Question, data: PointSet, fixed: Listed | None, sites: Listed | None
) -> list[Solution]:
    try:
        found = solve(
            data.points,
            question.k,
            *request.plugins_on(data),
            weights=data.weights,
            sites=sites.points if sites else None,
            fixed=fixed.points if fixed else None,
            radius=question.radius,
            time_limit=None,  # The algorithm has it already.
            **request.settings,
        )
    except Unreached as error:
        names = Listed(request.source, data.points).names(np.array([error.row]))
        raise InputError(error.naming(repr(names[0])) if names else error) from None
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
