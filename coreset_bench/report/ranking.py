"""Which algorithm is best, among those given as many centres or points."""

import polars as pl

from coreset_bench.report.averages import SUMMARY_TIME, rough_columns
from coreset_bench.report.paired import GROUP, against_best, against_farthest_first, paired_table
from coreset_bench.report.stats import LEVEL
from coreset_bench.report.study import Study
from coreset_bench.report.table import Table, by_problem, span
from coreset_bench.results.measures import BELOW_ONE_NOTE, KEPT_EVERY_ROW, Measure
from coreset_bench.score.measure import EXACT

ALPHA = span("alpha_min", "alpha_max")
NAME = pl.when("is_reference").then(pl.col("config") + " (farthest-first)").otherwise("config")
RANK = (
    pl.when("kept_all")
    .then(pl.lit(KEPT_EVERY_ROW))
    .when(pl.col("rank") > 0)
    .then(pl.format("{} of {}", "rank", "entrants"))
)


def ranking_tables(study: Study) -> list[Table]:
    cells = study.cells
    by_beta = _ranked(cells.with_columns(measure=pl.lit("cost"), among=pl.lit("")), "cost", "beta")
    summaries = cells.drop_nulls("size").with_columns(
        measure=pl.format("{} error", "error_kind"), among="error_group"
    )
    by_size = _ranked(summaries, "error", "size")
    reference = against_farthest_first(study.trials)
    pairs = against_best(study.trials, pl.concat([by_beta, by_size]))
    losses = reference.select("cell", lost=pl.format("{} of {} seeds", "lost", "shared"))
    return [
        _overview(study, by_beta, by_size, reference),
        _centres_table(by_beta.join(losses, on="cell", how="left", maintain_order="left")),
        _summaries_table(by_size),
        *(_metric_table(cells, column, each) for column, each in study.extras.items() if each.sign),
        paired_table(pl.concat([pairs, reference]).sort("problem", maintain_order=True)),
    ]


def _ranked(cells: pl.DataFrame, value: str, spent: str) -> pl.DataFrame:
    """Ranks by mean within each group of equal budget, best first. A group of one has none."""
    entered = pl.when(pl.col("competes") & pl.col("budget").is_not_null()).then(value)
    rank = entered.round_sig_figs(9).rank("min").over(GROUP)
    allowed = pl.coalesce("budget", spent)
    return (
        cells.with_columns(budget=f"{spent}_budget")
        .with_columns(entrants=entered.count().over(GROUP))
        .with_columns(rank=pl.when(pl.col("entrants") > 1).then(rank))
        .sort("problem", "measure", allowed, "rank", "size", "seconds", nulls_last=True)
    )


def _overview(
    study: Study, by_beta: pl.DataFrame, by_size: pl.DataFrame, reference: pl.DataFrame
) -> Table:
    plain = by_beta.filter(pl.col("budget") == 1, "competes")
    direct = pl.col("size").is_null()
    ties = pl.col("cost").round_sig_figs(9).rank("max").first().cast(pl.Int64) - 1
    config = NAME.first()
    best = pl.when(ties > 0).then(pl.format("{} and {} more", config, ties)).otherwise(config)
    least_errors = (
        by_size.filter(pl.col("rank") == 1, pl.col("error_kind").is_in(["cost", EXACT]))
        .drop_nulls("asked_size")
        .group_by("problem", "budget", maintain_order=True)
        .agg(pl.col("config").str.join(" = "))
        .group_by("problem")
        .agg(least_error=pl.col("config").str.join("; "))
    )
    parts = [
        plain.group_by("problem").agg(
            pl.col("size").first().round(), best=best, alpha=ALPHA.first()
        ),
        plain.filter(direct, ~direct.first().over("problem"))
        .group_by("problem")
        .agg(direct=pl.format("{}, rank {}", best, RANK.first()), direct_alpha=ALPHA.first()),
        least_errors,
        _beaten(reference),
    ]
    found = pl.concat(parts, how="align").join(study.problems, on="problem", maintain_order="left")
    columns = {
        "Best with k centres": "best",
        "α": "alpha",
        "Through a summary of size": "size",
        "Best with no summary": "direct",
        "Its α": "direct_alpha",
        "Lowest error at each shared size": "least_error",
        "Beaten by farthest-first with as many centres": "beaten",
    }
    note = "By mean over the seeds. The paired comparisons say which differences exceed chance."
    note += f" {BELOW_ONE_NOTE}" * bool(study.problems["slack"].max())
    frame = by_problem(found, columns)
    title = "Each problem in a line"
    return Table("overview", "choice", title, note, frame, across_problems=True, leads=True)


def _beaten(reference: pl.DataFrame) -> pl.DataFrame:
    """For each problem, the algorithms that lose to farthest-first with any of their settings."""
    worse = pl.col("gap") > 0
    losers = reference.group_by("problem", "algorithm", maintain_order=True).agg(
        worse=worse.any(), clearly=(worse & (pl.col("p") < LEVEL)).any()
    )
    clear = pl.col("algorithm").filter("clearly").str.join(", ")
    unclear = pl.col("algorithm").filter("worse", ~pl.col("clearly")).str.join(", ")
    texts = (
        pl.col("clear").replace("", None),
        "on the mean only: " + pl.col("unclear").replace("", None),
    )
    return (
        losers.group_by("problem")
        .agg(clear=clear, unclear=unclear)
        .select(
            "problem",
            beaten=pl.concat_str(texts, separator="; ", ignore_nulls=True).replace("", "none"),
        )
    )


def _entry() -> dict[str, pl.Expr]:
    seeds = pl.format("{} of {}", "seeds", "tried")
    return {
        "Algorithm": pl.col("config"),
        "Seeds": pl.when("complete").then(pl.col("seeds").cast(pl.String)).otherwise(seeds),
    }


def _interval(low: str, high: str) -> pl.Expr:
    return span(
        (pl.col(low) - pl.col(f"{low}_margin")).clip(0), pl.col(high) + pl.col(f"{high}_margin")
    )


def _centres_table(ranked: pl.DataFrame) -> Table:
    reference = span(pl.when("reference_exact").then("reference_alpha_min"), "reference_alpha")
    frame = by_problem(
        ranked,
        {
            **_entry(),
            "β": "beta",
            "Summary's size": pl.col("size").round(),
            "Rank": RANK,
            "α": ALPHA,
            "95% interval": _interval("alpha_min", "alpha_max"),
            "Seconds": "seconds",
            "Farthest-first α": reference,
            "Beaten by it on": "lost",
        },
    )
    note = (
        "Means over the seeds, with Student's t interval; seconds is the median. Ranks are by "
        "cost, among algorithms allowed as many centres that finished every seed. Where OPT is "
        "only bracketed, α is an interval."
    )
    if ranked["size"].count():
        note += f" A summary's α is that of k centres found on it. {SUMMARY_TIME}"
    if ranked["reference_alpha"].count():
        note += " The column of farthest-first starts at the first row, with as many centres."
    if references := ranked.filter("is_reference")["algorithm"].unique().sort().to_list():
        note += (
            f" {' and '.join(references)} is farthest-first too, from a row that the seed picks."
        )
    return Table("ranking-beta", "choice", "Ranking at equal β", note, frame, leads=True)


def _metric_table(cells: pl.DataFrame, column: str, measure: Measure) -> Table:
    rated = cells.drop_nulls(column).with_columns(
        measure=pl.lit(""),
        among=pl.col("size_budget").cast(pl.String),
        signed=measure.sign * pl.col(column),
    )
    value, half = pl.col(column), pl.col(f"{column}_margin")
    columns: dict[str, pl.Expr | str] = {
        **_entry(),
        "β": "beta",
        "Summary's size": pl.col("size").round(),
        "Rank": RANK,
        "Mean": column,
        "95% interval": span(value - half, value + half),
    }
    note = (
        f"{'Lower' if measure.sign > 0 else 'Higher'} is better. Ranks are among algorithms that "
        "were allowed as many centres, and summaries as many points."
    )
    frame = by_problem(
        _ranked(rated, "signed", "beta").sort("problem", "size_budget", maintain_order=True),
        columns,
    )
    return Table(f"ranking-by-{measure.word}", "choice", f"Ranking by {measure.title}", note, frame)


def _summaries_table(ranked: pl.DataFrame) -> Table:
    frame = by_problem(
        ranked,
        {
            **_entry(),
            **rough_columns(ranked),
            "Allowed": "asked_size",
            "Size": pl.col("size").round().cast(pl.Int64),
            "Rank": RANK,
            "Error of": "error_kind",
            "Error": "error",
            "95% interval": _interval("error", "error"),
            "α": ALPHA,
            "Seconds": "seconds",
        },
    )
    note = (
        "Means over the seeds, with Student's t interval. Ranks are by error, among summaries "
        "allowed as many points. Unless it is exact, the error is the worst that a search found: a "
        "lower estimate."
    )
    if "range" in ranked["error_kind"]:
        note += " A net's range error and a sample's differ in kind, so they share no ranking."
    return Table("ranking-size", "choice", "Summaries at equal size", note, frame)
