"""Checks the certificates that a sweep kept, on its data sets loaded afresh."""

import io
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from coreset_bench.api.verify import verify_with
from coreset_bench.errors import InputError
from coreset_bench.model import Problem
from coreset_bench.optimum import is_proved
from coreset_bench.optimum.certificate import statement
from coreset_bench.registry import Registry
from coreset_bench.results import Run, open_run
from coreset_bench.results.names import Names
from coreset_bench.sweep.config import Config, bundled_configs, load_config, parse_config
from coreset_bench.sweep.fingerprint import Fingerprints
from coreset_bench.sweep.plan import plan
from coreset_bench.verify.reader import Certificate


class CheckedOptimum(NamedTuple):
    problem: str
    problem_id: str
    opt_lower: float
    opt_upper: float
    verdict: str
    """whole, in part, failed, or no certificate."""
    cost: float | None = None
    lower_bound: float | None = None
    fault: str | None = None


def checked_optima(
    folder: Path, config: str | None, registry: Registry
) -> Iterator[CheckedOptimum]:
    """For each bracket in the folder's table. `config` stands in for the one that the run had."""
    run = open_run(folder)
    brackets = run.frame.drop_nulls("opt_upper").unique(
        ["problem_id", "opt_lower", "opt_upper"], maintain_order=True
    )
    rows = brackets.to_dicts()
    if not any(run.certificate(row["problem_id"]) for row in rows):
        raise InputError(f"{folder} holds no certificates; run its sweep again")
    left = list(zip(map(Names(rows).problem, rows), rows, strict=True))
    chosen = _config_of(run, config, registry)
    for loaded in plan(chosen, Fingerprints(registry)):
        for planned in loaded.problems:
            columns = planned.columns
            objective = chosen.objectives[columns["objective"], columns["objective_params"]].item
            problem = replace(
                loaded.problem, k=columns["k"], gamma=columns["gamma"], objective=objective
            )
            if columns["centers"] == "points":
                given = bool(problem.space.lookup)
                problem = replace(problem, sites=problem.points, sites_given=given)
            own = (e for e in left if run.stored_as(e[1]["problem_id"]) == planned.optimum.id)
            for label, row in list(own):
                left.remove((label, row))
                yield _checked(_unchecked(label, row), run, problem, registry)
    for label, row in left:
        fault = "the config no longer poses it; its data set may have changed since the run"
        yield _unchecked(label, row)._replace(verdict="failed", fault=fault)


def _config_of(run: Run, given: str | None, registry: Registry) -> Config:
    if given:
        return load_config(Path(given), registry, problems_only=True)
    source = run.info.source or ""
    path = bundled_configs().get(source, (run.folder.resolve() / source).resolve())
    return parse_config(path, run.info.config, registry, problems_only=True)


def _unchecked(label: str, row: dict[str, Any]) -> CheckedOptimum:
    return CheckedOptimum(
        label, row["problem_id"], row["opt_lower"], row["opt_upper"], "no certificate"
    )


def _checked(
    optimum: CheckedOptimum, run: Run, problem: Problem, registry: Registry
) -> CheckedOptimum:
    if not (content := run.certificate(optimum.problem_id)):
        return optimum
    try:
        data = problem.points, problem.column, problem.sites if problem.sites_given else None
        graph = problem.space if problem.space.is_on_edges else None
        checked = verify_with(registry, io.BytesIO(content), *data, graph)
        posed = statement(problem, checked.centers)
        stated = Certificate.read(io.BytesIO(content), 8 * problem.points.size, ("format", *posed))
        if not stated.states(posed):
            raise InputError("its certificate is for another problem")
        if len(checked.centers) > problem.k or not _agrees(
            checked.cost, optimum.opt_upper, problem
        ):
            raise InputError(
                f"its certificate's centres do not cost the table's {optimum.opt_upper:.9g}"
            )
    except InputError as error:
        return optimum._replace(verdict="failed", fault=str(error))
    verdict = "whole" if is_proved(checked.lower_bound, optimum.opt_lower) else "in part"
    return optimum._replace(verdict=verdict, cost=checked.cost, lower_bound=checked.lower_bound)


def _agrees(cost: float, stored: float, problem: Problem) -> bool:
    """A perfect fit's cost is only rounding, which depends on the order of the arithmetic."""
    if problem.space.lookup or problem.objective.within is not None:
        return math.isclose(cost, stored, rel_tol=1e-9)
    size = max(problem.points.max(), -problem.points.min())
    noise = problem.objective.cost(1e-12 * float(size) * problem.scales, problem.weights)
    return math.isclose(cost, stored, rel_tol=1e-6, abs_tol=noise)
