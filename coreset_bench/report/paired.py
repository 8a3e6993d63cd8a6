"""Which differences between algorithms exceed chance."""

from collections.abc import Sequence

import polars as pl

from coreset_bench.model.bracket import PROVED_GAP
from coreset_bench.report.averages import ERROR, OK, standard_error
from coreset_bench.report.stats import LEVEL, margin, p_value
from coreset_bench.report.table import Table, by_problem, span

GROUP = ("problem", "measure", "among", "budget")
"""The cells that are ranked together."""
PAIR = ("problem", "label", "cell", "algorithm", "config", "basis", "against", "tests")


def against_best(trials: pl.DataFrame, ranked: pl.DataFrame) -> pl.DataFrame:
    """Each ranked cell against the best of its group, over the seeds that both have."""
    by_cost, entrants = pl.col("measure") == "cost", pl.col("entrants")
    budget = pl.col("budget").round_sig_figs(9).cast(pl.String).str.strip_suffix(".0")
    pairs = (
        ranked.drop_nulls("rank")
        .with_columns(
            best=pl.col("cell").first().over(GROUP),
            against=pl.col("config").first().over(GROUP),
            basis=pl.when(by_cost)
            .then(pl.format("cost at β = {}", budget))
            .otherwise(pl.format("{} at size {}", "measure", budget)),
            # The best was picked from the data, so every pair of the group counts as a test.
            tests=entrants * (entrants - 1) / 2,
        )
        .filter(pl.col("cell") != pl.col("best"))
        .select(*PAIR, "best", "measure")
    )
    runs = trials.filter(OK).select("cell", "seed", "cost", error=ERROR)
    return paired_tests(
        pairs.join(runs, on="cell", maintain_order="left")
        .join(runs, left_on=["best", "seed"], right_on=["cell", "seed"], maintain_order="left")
        .with_columns(
            mine=pl.when(by_cost).then("cost").otherwise("error"),
            theirs=pl.when(by_cost).then("cost_right").otherwise("error_right"),
        )
    )


def against_farthest_first(trials: pl.DataFrame) -> pl.DataFrame:
    """Each cell with more than k centres, against farthest-first with as many on each seed."""
    mine, theirs = pl.col("cost"), pl.col("reference_cost")
    # Past its curve's end, farthest-first's cost has only a ceiling, which can only show a win.
    known = (pl.col("reference_exact") | (theirs < mine)).all().over("cell")
    return paired_tests(
        trials.filter(OK, ~pl.col("is_reference"), theirs.is_not_null())
        .filter(known, pl.col("beta").max().over("cell") > 1)
        .with_columns(
            mine=mine,
            theirs=theirs,
            basis=pl.lit("cost at equal centres"),
            against=pl.lit("farthest-first"),
            tests=pl.col("cell").n_unique().over("problem").cast(pl.Float64),
        )
    )


def paired_tests(
    runs: pl.DataFrame, pair: Sequence[str] = PAIR, noise: float = 0.0
) -> pl.DataFrame:
    """From `mine` and `theirs` on each seed to a paired t-test for each pair."""
    mine, theirs = pl.col("mine"), pl.col("theirs")
    # Differences at the level of rounding are none, however steady they are.
    gaps = (
        pl.when(mine.is_close(theirs, rel_tol=PROVED_GAP, abs_tol=noise))
        .then(0.0)
        .otherwise(mine - theirs)
    )
    gap, spread, freedom = pl.col("gap"), pl.col("spread"), pl.col("shared") - 1
    return (
        runs.with_columns(gap=gaps)
        .group_by(pair, maintain_order=True)
        .agg(
            gap.mean(),
            base=theirs.mean(),
            spread=standard_error(gap),
            shared=pl.len().cast(pl.Int64),
            lost=(gap > 0).sum(),
        )
        .with_columns(
            margin=margin(spread, freedom),
            p=(p_value(gap, spread, freedom) * pl.col("tests")).clip(0, 1),
        )
    )


def paired_table(pairs: pl.DataFrame) -> Table:
    def percent(difference: pl.Expr) -> pl.Expr:
        share = 100 * difference / pl.col("base")
        return pl.when(difference == 0).then(0.0).otherwise(share).fill_nan(None)

    gap, half, p = pl.col("gap"), pl.col("margin"), pl.col("p")
    frame = by_problem(
        pairs,
        {
            "Compared by": "basis",
            "Algorithm": "config",
            "Against": "against",
            "Shared seeds": "shared",
            "Higher by, %": percent(gap),
            "95% interval, %": span(percent(gap - half), percent(gap + half)),
            "Adjusted p": p.round(12),
            "Reading": pl.when(p.is_null())
            .then(pl.lit("no test"))
            .when(p >= LEVEL)
            .then(pl.lit("not told apart"))
            .when(gap > 0)
            .then(pl.lit("worse"))
            .otherwise(pl.lit("better")),
        },
    )
    note = (
        "Against the best of each ranking, and against farthest-first. Two-sided paired t-tests "
        "over the shared seeds, on the cost or the error itself, so no bracket on OPT enters. "
        "p has Bonferroni's correction, for all pairs of a ranking or all tests against "
        "farthest-first; each interval stands alone. A test needs two seeds and finite values."
    )
    return Table("paired", "trust", "Paired comparisons", note, frame, digits=3)
