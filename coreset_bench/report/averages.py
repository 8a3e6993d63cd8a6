"""A cell is one configuration of an algorithm on one problem, over all its seeds."""

from itertools import product

import numpy as np
import polars as pl

from coreset_bench.model.bracket import PROVED_GAP, WIDE
from coreset_bench.report.stats import frontier, margin
from coreset_bench.report.table import span
from coreset_bench.results.measures import MEASURES, Measure

OK = pl.col("status") == "ok"
SKIPPED = pl.col("status") == "skipped"
FAILED = ~OK & ~SKIPPED
# An exact summary's error is rounding, and nothing should be ranked by it.
ERROR = pl.when(pl.col("error") <= PROVED_GAP).then(0.0).otherwise("error")
SUMMARY_TIME = "A summary's time leaves out the search for centres on it."
LOW_ENDS = {"alpha_min": "alpha", "rough_alpha_min": "rough_alpha"}
FRONTIERS = (
    ("alpha", "beta"),
    ("alpha", "seconds", "beta"),
    ("error", "size"),
    ("error", "seconds", "size"),
    ("alpha", "size"),
)
"""Each chart's criteria. Time is traded only against what has no more centres or points."""
AGAINST_ROUGH = tuple(product(("size", "error"), ("rough_alpha", "rough_beta")))
"""Charts of what a rough stage leads to. Its figures are causes, so these have no frontier."""


def rough_columns(rows: pl.DataFrame) -> dict[str, pl.Expr]:
    """For a table, if any of its rows has a rough stage."""
    if not rows["rough_beta"].count():
        return {}
    return {"Rough α": span("rough_alpha_min", "rough_alpha"), "Rough β": pl.col("rough_beta")}


def standard_error(values: pl.Expr) -> pl.Expr:
    return values.std() / values.count().sqrt()


def cells_of(trials: pl.DataFrame, measures: dict[str, Measure]) -> pl.DataFrame:
    """Means over the finished seeds (for time, the median), with the least and the greatest."""
    measured = {name: pl.col(name).cast(pl.Float64) for name in measures}
    # With no lower bound on OPT, the only figure that α has is its own lower end.
    measured["alpha"] = pl.coalesce("alpha", "alpha_min")
    measured["error"] = ERROR
    for name in measures.keys() - MEASURES.keys():  # A mean of some seeds leaves the hard ones out.
        measured[name] = pl.when(measured[name].is_not_null().all().over("cell")).then(
            measured[name]
        )
    tried = trials.group_by("cell").agg(tried=(~SKIPPED).sum())
    of_problem = "problem", "label", "n_slice", "k_slice", "k", "n"
    of_config = "run", "params", "algorithm", "config", "family", "unsized", "eps", "is_reference"
    spread = ["alpha_min", "alpha_max", "error", *(measures.keys() - MEASURES.keys())]
    cells = (
        trials.filter(OK)
        .with_columns(alpha_max="alpha", **measured)
        .group_by("cell", maintain_order=True)
        .agg(
            pl.col(*of_problem, *of_config, "error_kind", "asked_size", "asked_beta").first(),
            *(getattr(pl.col(name), each.over_seeds)() for name, each in measures.items()),
            pl.col(*LOW_ENDS, "alpha_max", "cost", "^reference_alpha.*$").mean(),
            pl.col(*measures, *LOW_ENDS).min().name.suffix("_least"),
            pl.col(*measures, *LOW_ENDS).max().name.suffix("_most"),
            pl.col("^claimed_.*$").max(),
            standard_error(pl.col(spread)).name.suffix("_margin"),
            pl.col("reference_exact").all(),
            wide=(pl.col("upper") > WIDE * pl.col("lower")).any(),
            kept_all=(pl.col("size") >= pl.col("n")).any(),
            seeds=pl.len().cast(pl.Int64),
        )
        .join(tried, on="cell", maintain_order="left")
        .with_columns(
            **{
                name: margin(pl.col(name), pl.col("seeds") - 1)
                for name in (f"{each}_margin" for each in spread)
            },
            alpha_open=pl.when(pl.col("alpha_min") < 0.999 * pl.col("alpha")).then("alpha_min"),
            complete=pl.col("seeds") == pl.col("tried"),
        )
    )
    return cells.with_columns(
        # A summary of every row has summarised nothing.
        competes=pl.col("complete") & ~pl.col("kept_all"),
        beta_budget=pl.when(pl.col("beta_most") <= 1).then(1.0).otherwise(_budget("beta")),
        size_budget=_budget("size"),
        # A net's range error and a sample's are different quantities under one name.
        error_group=pl.when(pl.col("error_kind") == "range")
        .then("algorithm")
        .otherwise(pl.lit("")),
    )


def as_drawn(cells: pl.DataFrame) -> pl.DataFrame:
    """One figure's cells. If any bracket is wide, every α is the cost over the best known."""
    if not cells["wide"].any():
        return cells
    ends = product(LOW_ENDS.items(), ("", "_least", "_most"))
    proven = pl.when(pl.col("alpha_min") < 0.999 * pl.col("alpha_max")).then("alpha_max")
    leading = {name + end: low + end for (low, name), end in ends}
    return cells.with_columns(**leading, alpha_open=proven, wide=True)


def _budget(name: str) -> pl.Expr:
    """What the algorithm was allowed and kept to, or else what it used on every seed."""
    asked, least, most = (pl.col(c) for c in (f"asked_{name}", f"{name}_least", f"{name}_most"))
    return pl.when(most <= asked).then(asked).when(least == most).then(most)


def on_frontier(criteria: tuple[str, ...], sign: int = 1) -> pl.Expr:
    """A cell that failed on some seeds is never on it: its mean leaves the hard runs out.

    `sign` is that of the first criterion's measure.
    """
    if criteria in AGAINST_ROUGH or not sign:
        return pl.lit(False)

    def mark(cells: pl.Series) -> pl.Series:
        values = cells.struct.unnest().to_numpy() * [sign, *[1] * (len(criteria) - 1)]
        eligible = np.isfinite(values).all(axis=1)
        eligible[eligible] = frontier(values[eligible])
        return pl.Series(eligible)

    values = pl.struct(pl.when("competes").then(pl.col(criteria).round_sig_figs(9)))
    marked = values.map_batches(mark, pl.Boolean)
    if criteria == ("alpha", "beta"):  # Farthest-first's curve competes too.
        beaten = pl.col("reference_alpha_min") < pl.col("alpha_min") * (1 - PROVED_GAP)
        return marked & ~beaten.fill_null(False)
    if criteria[1:] == ("seconds", "beta"):  # A summary's time is only part of its answer's.
        return marked.over(pl.col("size").is_null())
    return marked.over("error_group") if "error" in criteria else marked
