"""What the figures rest on: the optima, the trials that gave none, the data and the software."""

import json

import polars as pl

from coreset_bench.optimum import is_proved
from coreset_bench.report.averages import FAILED, OK, SKIPPED, rough_columns
from coreset_bench.report.study import Study
from coreset_bench.report.table import Table, by_problem, span
from coreset_bench.results import StoredOptimum
from coreset_bench.results.labels import params_text
from coreset_bench.wording import floor_text

MAX_REASON = 300
MAX_TRACEBACKS = 20
MAX_LISTING = 20_000
REASON = (
    pl.when(pl.col("message").str.len_chars() > MAX_REASON)
    .then(pl.col("message").str.head(MAX_REASON) + "…")
    .otherwise("message")
)


def proofs(study: Study) -> list[str]:
    """For each problem, what is known of its optimum."""
    return [
        "not found" if upper is None
        else "refuted" if refuted
        else "proved" if is_proved(lower, upper)
        else "bracket" if lower > 0
        else "no lower bound"
        for lower, upper, refuted in study.problems.select("lower", "upper", "refuted").rows()
    ]  # fmt: skip


def optima_table(study: Study) -> Table:
    found = [study.optima.get(problem) for problem in study.problems["problem"]]
    witnesses = [each.witness if each else None for each in found]
    frame = by_problem(
        study.problems,
        {
            "Status": pl.Series(proofs(study)),
            "OPT": span("lower", "upper"),
            "Upper / lower": pl.when(pl.col("lower") > 0).then(pl.col("upper") / pl.col("lower")),
            "Lower bound by": pl.Series([each and each.proof for each in found], dtype=pl.String),
            "Certificate": pl.Series(
                [each and _certified(each) for each in found], dtype=pl.String
            ),
            "Witness points": pl.Series(
                [None if rows is None else len(rows) for rows in witnesses], dtype=pl.Int64
            ),
        },
    )
    note = (
        "Every α divides by these. Proved: the two bounds met. Otherwise OPT lies in the bracket. "
        "Witness points are a few rows whose own optimum, with as much weight left out as "
        "γ allows the whole, is at least the lower end. A certificate is a proof that "
        "`coreset-bench verify` can check with the data; this page has not checked it."
    )
    return Table("optima", "trust", "Optima", note, frame, leads=True, digits=6)


def _certified(optimum: StoredOptimum) -> str:
    if not optimum.certified:
        return "none"
    return (
        "yes"
        if is_proved(optimum.certified, optimum.lower)
        else f"of {floor_text(optimum.certified)}"
    )


def failures_table(study: Study) -> Table:
    frame = (
        study.trials.filter(~OK | (pl.col("message") != ""))
        .group_by("problem", "config", "status", REASON, maintain_order=True)
        .agg(pl.col("label").first(), count=pl.len())
        .sort(OK, SKIPPED, maintain_order=True)
        .pipe(
            by_problem,
            {"Algorithm": "config", "Status": "status", "Trials": "count", "Reason": "message"},
        )
    )
    note = (
        "Failed and skipped trials are in no mean, and an algorithm that failed on any seed of a "
        "problem is not ranked there. A message on a finished trial is the algorithm's own note."
    )
    return Table(
        "failures", "trust", "Failed and skipped trials, and notes", note, frame, leads=True
    )


def provenance_tables(study: Study) -> list[Table]:
    def spelled(column: str) -> pl.Expr:
        return pl.col(column).map_elements(lambda text: params_text(json.loads(text)), pl.String)

    data = (
        study.problems.group_by("dataset_label", "hash", maintain_order=True)
        .agg(pl.col("dataset_params", "n", "d").first(), problems="problem")
        .select(
            "problems",
            **{"Data set": pl.col("dataset_label"), "Parameters": spelled("dataset_params")},
            n="n",
            d="d",
            Hash="hash",
        )
    )
    configs = (
        study.trials.sort("order")
        .unique("order", keep="first", maintain_order=True)
        .select(Algorithm="config", Parameters=spelled("written_params"), Threads="threads")
    )
    runs = pl.DataFrame(
        {
            "Run": name,
            "Trials": f"{len(run.frame):,} of {run.info.planned:,}",
            "CPU": run.info.cpu,
            "Versions": ", ".join(map(" ".join, run.info.versions.items())),
        }
        for name, run in zip(study.names, study.runs, strict=True)
    )
    hashed = "The hash covers the points and their weights, with the columns in the space's order."
    return [
        Table("data", "trust", "Data", hashed, data),
        Table("parameters", "trust", "Parameters", "In full, with the defaults.", configs),
        Table("software", "trust", "Software and hardware", "As each run recorded them.", runs),
    ]


def trials_table(study: Study) -> Table:
    frame = by_problem(
        study.trials,
        {
            "Algorithm": "config",
            "Seed": "seed",
            "Status": "status",
            "Cost": "cost",
            "α": span("alpha_min", "alpha"),
            "β": "beta",
            "Rounds": "rounds",
            "Size": "size",
            "Error": "error",
            **rough_columns(study.trials),
            **{
                each.word + " " * each.word[0].isupper(): column
                for column, each in study.extras.items()
            },
            "Seconds": "seconds",
            "Peak MB": "peak_mb",
        },
    )
    return Table(
        "trials", "rows", "Trials", "Seconds count the algorithm alone.", frame, leads=True
    )


def listings(study: Study) -> list[tuple[str, str]]:
    """Titles and texts: each config, and a traceback for each of the first kinds of failure."""
    found = [
        (f"The config of {name}", run.info.config[:MAX_LISTING])
        for name, run in zip(study.names, study.runs, strict=True)
    ]
    kinds = study.trials.filter(FAILED).unique(["algorithm", "message"], maintain_order=True)
    for trial in kinds.head(MAX_TRACEBACKS).to_dicts():
        if text := study.runs[trial["run"]].traceback(trial["trial_id"]):
            found.append((f"Traceback: {trial['config']}, seed {trial['seed']}", text[-3000:]))
    return found
