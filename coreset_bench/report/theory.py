"""Claims set against measurements, and how time grows."""

import polars as pl

from coreset_bench.report.averages import ERROR, OK, standard_error
from coreset_bench.report.stats import fit_exponents, margin
from coreset_bench.report.study import Study
from coreset_bench.report.table import Table, by_problem, span
from coreset_bench.results.measures import CLAIMED
from coreset_bench.score import verdict
from coreset_bench.score.measure import EXACT

VERDICTS = ("broken", "undecided", "not refuted", "held", "estimate")
LEAST_SEEDS = 5  # To call a claim broken that a single run is allowed to miss.

SERIES = {"n": ["n_slice", "config"], "k": ["k_slice", "config"], "eps": ["label", "family"]}
"""For each variable, what is held fixed while it varies."""
VARIABLES = {"n": "n", "k": "k", "eps": "ε"}


def judge_claims(trials: pl.DataFrame) -> pl.DataFrame:
    """A row for each cell and claimed quantity, with its `verdict`."""
    # What each trial proves: the true value lies in [low, high]. A search only finds errors.
    ends = {name: (pl.col(name), pl.col(name)) for name in CLAIMED}
    exact_error = pl.when(pl.col("error_kind") == EXACT).then(ERROR)
    ends |= {"alpha": (pl.col("alpha_min"), pl.col("alpha")), "error": (ERROR, exact_error)}
    runs = pl.concat(
        trials.filter(OK).select(
            "cell",
            certain=f"certain_{name}",
            quantity=pl.lit(name),
            claim=f"claimed_{name}",
            low=low.cast(pl.Float64),
            high=high.cast(pl.Float64),
        )
        for name, (low, high) in ends.items()
    ).drop_nulls(["claim", "low"])
    each = [verdict(*row) for row in runs.select("claim", "high", "low").rows()]
    over, seeds = pl.col("over"), pl.col("seeds")
    # Such a claim is about the mean or about most runs; it is broken only if both are beyond it.
    mean_beyond = pl.col("mean") - margin(pl.col("spread"), seeds - 1) > pl.col("claim")
    refuted = (seeds >= LEAST_SEEDS) & (2 * over > seeds)
    refuted &= mean_beyond | pl.col("mean").is_infinite()
    return (
        runs.with_columns(each=pl.Series(each, dtype=pl.String))
        .group_by("cell", "quantity", maintain_order=True)
        .agg(
            pl.col("certain").all(),
            pl.col("claim", "low", "high").max(),
            mean=pl.col("low").mean(),
            mean_high=pl.col("high").mean(),
            spread=standard_error(pl.col("low")),
            seeds=pl.len().cast(pl.Int64),
            over=(pl.col("each") == "broken").sum().cast(pl.Int64),
            held=(pl.col("each") == "held").all(),
        )
        .with_columns(
            verdict=pl.when(pl.col("quantity") == "rounds")
            .then(pl.lit("estimate"))
            .when("held")
            .then(pl.lit("held"))
            .when(pl.when("certain").then(over > 0).otherwise(refuted))
            .then(pl.lit("broken"))
            .when(pl.col("quantity") == "error", over == 0)
            .then(pl.lit("not refuted"))
            .otherwise(pl.lit("undecided"))
        )
    )


def theory_tables(study: Study, judged: pl.DataFrame) -> list[Table]:
    claims = (
        judged.join(study.cells, on="cell")
        .with_columns(pl.col("quantity").replace(CLAIMED).cast(pl.Enum(CLAIMED.values())))
        .sort(pl.col("verdict") != "broken", pl.col("verdict") != "undecided", "cell", "quantity")
    )
    return [_verdicts_table(claims), _claims_table(claims), _exponents_table(study)]


def _verdicts_table(claims: pl.DataFrame) -> Table:
    def count(name: str) -> pl.Expr:
        return (pl.col("verdict") == name).sum().replace(0, None)

    def share(end: pl.Expr) -> pl.Expr:
        value = pl.when(pl.col("quantity") == "rounds").then("mean").otherwise(end)
        return pl.when(pl.col("claim") > 0).then(value / pl.col("claim"))

    least, most = share(pl.col("low")).min(), share(pl.coalesce("high", "low")).max()
    frame = (
        claims.group_by(Algorithm="algorithm", Quantity="quantity", maintain_order=True)
        .agg(
            Verdict=pl.col("verdict").cast(pl.Enum(VERDICTS)).min(),
            **{name.capitalize(): count(name) for name in reversed(VERDICTS[:-1])},
            **{"Measured / claimed": span(least, most)},
        )
        .sort(pl.col("Verdict") != "broken", "Algorithm", "Quantity")
    )
    note = (
        "The worst verdict, and counts of problems and settings, over the whole report. The last "
        "column is the range of the worst seed's value (for rounds, the mean) over the claim."
    )
    return Table("verdicts", "theory", "Verdicts", note, frame, leads=True, digits=3)


def _claims_table(claims: pl.DataFrame) -> Table:
    limit = pl.col("quantity") != "rounds"
    frame = by_problem(
        claims,
        {
            "Algorithm": "config",
            "Quantity": "quantity",
            "Verdict": "verdict",
            "Claimed": "claim",
            "Promised": pl.when(~limit)
            .then(pl.lit("about"))
            .when("certain")
            .then(pl.lit("always"))
            .otherwise(pl.lit("probably")),
            "Mean": span("mean", "mean_high"),
            "Worst seed": span("low", "high"),
            "Seeds over": pl.when(limit).then(pl.format("{} of {}", "over", "seeds")),
        },
    )
    note = (
        "Held: every seed is surely within the claim. Broken: one seed is surely beyond it; or, "
        f"for a claim that is only probable, most of at least {LEAST_SEEDS} seeds are, and so is "
        "the 95% t interval of the mean. Not refuted: a search found no error beyond it, which "
        "is not a proof. Otherwise undecided. Rounds are an estimate, not a limit."
    )
    return Table("claims", "theory", "Every claim", note, frame)


def _exponents_table(study: Study) -> Table:
    runs = study.trials.filter(OK)
    parts = []
    for variable, series in SERIES.items():
        x = 1 / pl.col("eps") if variable == "eps" else pl.col(variable)
        points = runs.with_columns(x=x.cast(pl.Float64)).sort("cell")
        about = points.group_by(series).agg(
            problems=pl.col("problem").unique(),
            range=span(pl.col("x").min(), pl.col("x").max()),
            values=pl.col("x").n_unique(),
        )
        fits = fit_exponents(points, series, "x", "seconds")
        exponent, half = pl.col("exponent"), pl.col("margin")
        parts.append(
            fits.join(about, on=series, maintain_order="left").select(
                "problems",
                **{
                    "Held fixed": pl.col(series[0]),
                    "Algorithm": pl.col(series[1]),
                    "x": pl.lit("1/ε" if variable == "eps" else variable),
                    "Range of x": pl.col("range"),
                    "Values of x": pl.col("values"),
                    "Exponent": exponent,
                    "95% interval": span(exponent - half, exponent + half),
                },
            )
        )
    note = (
        "The exponent e of seconds = c · x^e, by least squares on the logarithms of all trials, "
        "with Student's t interval. It describes the range measured, where fixed costs can "
        "flatten it; two values of x cannot show whether a power law fits."
    )
    frame = pl.concat(parts)
    return Table("exponents", "theory", "Time exponents", note, frame, digits=3)
