"""From records to the rows of the table."""

from typing import Any

from coreset_bench.model.bracket import alpha_range, refutes
from coreset_bench.results import FAILED, SCHEMA
from coreset_bench.results.schema import STAT
from coreset_bench.results.store import Record
from coreset_bench.sweep.jobs import Job, Rating, Trial
from coreset_bench.sweep.plan import Planned


def planned_row(problem: Planned, job: Job) -> dict[str, Any]:
    """The columns that are known before the trial runs."""
    assert isinstance(job.task, Trial)
    return {
        "trial_id": job.id,
        **problem.columns,
        "algorithm": job.task.algorithm.name,
        "params": job.task.algorithm.params,
        "written_params": job.task.written,
        "seed": job.task.seed,
        "threads": job.threads,
    }


def finished_rows(problem: Planned, done: dict[str, Record]) -> list[dict[str, Any]]:
    """A cost below the lower bound shows that it is false, and so is every α over it."""
    optimum = done.get(problem.optimum.id)
    rows = [
        _rated(_row(problem, job, done[job.id], optimum), problem.ratings.get(job.id, []), done)
        for job in problem.trials
        if job.id in done
    ]
    if not any(map(shows_false_bound, rows)):
        return rows
    note = "no α: a cost is below opt_lower, so that bound is wrong"
    unknown = {"alpha": None, "rough_alpha": None}
    return [_noted(row | unknown, note) if row["status"] == "ok" else row for row in rows]


def shows_false_bound(row: dict[str, Any]) -> bool:
    return row["opt_lower"] is not None and refutes(row.get, row["opt_lower"])


def _row(problem: Planned, job: Job, record: Record, optimum: Record | None) -> dict[str, Any]:
    """Only a row that is ok has the bracket, so no row depends on which others ran."""
    row: dict[str, Any] = {name: record.facts.get(name) for name in SCHEMA}
    row |= planned_row(problem, job)
    row |= {"status": record.status, "message": record.message}
    row["claimed_beta"] = record.facts.get("claims", {}).get("beta")  # Only for the terminal.
    row["more"] = {STAT + name: value for name, value in record.facts.get("stats", {}).items()}
    if record.status != "ok" or optimum is None:
        return row
    if optimum.status != "ok":
        fault = "failed" if optimum.status in FAILED else "is unknown"
        return _noted(row, f"no α, since the optimum {fault}: {optimum.message}")
    lower, upper = optimum.facts["lower"], optimum.facts["upper"]
    least, most = alpha_range(row["cost"], lower, upper)
    row |= {"opt_lower": lower, "opt_upper": upper, "alpha_min": least, "alpha": most}
    if row["rough_cost"] is not None:
        row["rough_alpha"] = alpha_range(row["rough_cost"], lower, upper)[1]
    return _noted(row, "no α: no lower bound above 0 was proved") if most is None else row


def _rated(row: dict[str, Any], ratings: list[Job], done: dict[str, Record]) -> dict[str, Any]:
    for job in ratings:
        assert isinstance(job.task, Rating)
        record, name = done.get(job.id), job.task.metric
        row["more"][name] = record.facts.get("value") if record else None
        if record and record.status != "ok":
            row = _noted(
                row, f"no {name}{', which failed' * (record.status in FAILED)}: {record.message}"
            )
    return row


def _noted(row: dict[str, Any], note: str) -> dict[str, Any]:
    return row | {"message": "; ".join(filter(None, [row["message"], note]))}
