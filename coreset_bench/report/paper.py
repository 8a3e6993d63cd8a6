"""The table that papers print: problems down, algorithms across, and the best in bold."""

from functools import partial
from typing import NamedTuple

import polars as pl

from coreset_bench.errors import InputError, unknown_name
from coreset_bench.model.bracket import PROVED_GAP
from coreset_bench.report.averages import ERROR, OK
from coreset_bench.report.figures.brackets import BEST_KNOWN
from coreset_bench.report.paired import paired_tests
from coreset_bench.report.stats import LEVEL
from coreset_bench.report.study import EXTRA, Study
from coreset_bench.report.table import NOT_COMPARED, Table
from coreset_bench.report.trust import proofs
from coreset_bench.results.measures import Measure
from coreset_bench.wording import ceiling

MAX_COLUMNS = 40
ROW = "problem", "allowed"
OTHERS = {"cost": Measure("cost", "cost", 4), "peak_mb": Measure("memory", "peak MB")}
BUDGETS = "beta", "size", "rounds", "seconds", "peak_mb", "rough_beta"  # The rest are qualities.


class Comparison(NamedTuple):
    name: str
    measure: Measure
    entries: pl.DataFrame
    """For each ROW and `entrant`: its `mean` and `sd`, and if it is `compared`, and `best`."""
    is_bracketed: bool
    """It is α, and some optimum is not proved."""

    @property
    def fits(self) -> bool:
        return 0 < self.entries["entrant"].n_unique() <= MAX_COLUMNS


def comparison(study: Study, name: str) -> Comparison:
    """Summaries of several sizes get a row for each size, so that only equals are compared."""
    measures = study.measures | OTHERS
    known = {column.removeprefix(EXTRA): column for column in measures}
    if name not in known:
        raise unknown_name("measure", name, known)
    measure, is_bracketed = (
        measures[known[name]],
        name == "alpha" and {*proofs(study)} != {"proved"},
    )
    value = {"alpha": pl.col("alpha_min"), "error": ERROR}.get(name, pl.col(known[name]))
    if is_bracketed:
        measure = measure._replace(title=BEST_KNOWN)
    runs = study.trials.filter(OK).select("cell", "seed", value=value.cast(pl.Float64)).drop_nulls()
    means = runs.group_by("cell").agg(
        mean=pl.col("value").mean(), sd=pl.col("value").std().fill_nan(None), valued=pl.len()
    )
    entries = _in_rows(study.cells.join(means, on="cell", maintain_order="left"))
    compared = pl.col("competes")
    if name not in BUDGETS:
        is_sized = pl.col("size").is_null() | pl.col("asked_size").is_not_null()
        compared &= (pl.col("beta_most") <= 1) & (
            is_sized | pl.col("asked_size").is_null().all().over(ROW)
        )
    if name == "error":
        compared &= pl.col("error_kind") != "range"
    has_every_seed = pl.col("valued") == pl.col("tried")
    entries = entries.with_columns(compared=(compared | (measure.sign == 0)) & has_every_seed)
    return Comparison(name, measure, _with_best(entries, runs, measure.sign), is_bracketed)


def chosen_comparison(study: Study, name: str) -> Comparison:
    """One that the user has asked for, and so must be told if there is none."""
    if (found := comparison(study, name)).entries.is_empty():
        raise InputError(f"no finished trial has a value of {name}")
    if not found.fits:
        raise InputError(
            f"a table has up to {MAX_COLUMNS} algorithms; choose some with --algorithm"
        )
    return found


def _in_rows(cells: pl.DataFrame) -> pl.DataFrame:
    """An algorithm with no size stands in each of its problem's rows."""
    if not cells.select(
        (pl.col("asked_size").drop_nulls().n_unique().over("problem") > 1).any()
    ).item():
        return cells.with_columns(allowed=pl.lit(0.0), entrant="config")
    sizes = pl.col("asked_size").drop_nulls().unique().sort().implode().over("problem")
    own = (
        pl.when(pl.col("asked_size").is_null()).then(sizes).otherwise(pl.concat_list("asked_size"))
    )
    is_sized = pl.col("asked_size").is_not_null()
    has_namesake = ~is_sized & is_sized.any().over("unsized")
    entrant = pl.when(has_namesake).then(pl.format("{}, default size", "unsized"))
    return (
        cells.with_columns(allowed=own, entrant=entrant.otherwise("unsized"))
        .explode("allowed", empty_as_null=True)
        .with_columns(pl.col("allowed").fill_null(0.0))
        .unique([*ROW, "entrant"], keep="first", maintain_order=True)
    )


def _with_best(entries: pl.DataFrame, runs: pl.DataFrame, sign: int) -> pl.DataFrame:
    """The best mean of a row, and those that a paired test cannot tell from it."""
    count = pl.len().over(ROW).cast(pl.Float64)
    rivals = (
        entries.filter("compared", sign != 0)
        .filter(count > 1)
        .sort(sign * pl.col("mean"), maintain_order=True)
        .select(
            *ROW, "cell", leader=pl.col("cell").first().over(ROW), tests=count * (count - 1) / 2
        )
    )
    pairs = rivals.join(runs.rename({"value": "mine"}), on="cell").join(
        runs.rename({"cell": "leader", "value": "theirs"}), on=["leader", "seed"]
    )
    # Errors and times differ by factors, and a far worse one would hide behind its own spread.
    values = pl.col("mine", "theirs")
    is_positive = pl.all_horizontal(values > 0).all().over(*ROW, "cell")
    pairs = pairs.with_columns(pl.when(is_positive).then(values.log()).otherwise(values))
    is_best = (pl.col("gap") == 0) | (pl.col("p") >= LEVEL)
    best = paired_tests(pairs, [*ROW, "cell", "tests"], PROVED_GAP).select(
        *ROW, "cell", best=is_best
    )
    joined = entries.join(best, on=[*ROW, "cell"], how="left", maintain_order="left")
    return joined.with_columns(pl.col("best").fill_null(False) & pl.col("mean").is_finite())


def paper_table(study: Study, found: Comparison) -> Table:
    entries, measure = found.entries, found.measure
    rows = entries.select(ROW).unique().join(study.problems, on="problem")
    first = pl.col("problem").min().over("k_slice")
    rows = rows.sort(first, "k", "allowed")
    keys = {"Data set": pl.col("dataset_label")}
    for heading, column in (("Space", "space_label"), ("Setting", "setting")):
        keys |= {heading: pl.col(column)} if rows[column].n_unique() > 1 else {}
    keys["k"] = pl.col("k")
    keys |= {"Size": pl.col("allowed").replace(0, None)} if rows["allowed"].max() else {}
    if found.is_bracketed:
        ratio = (pl.col("upper") / pl.col("lower") / (1 + PROVED_GAP)).fill_nan(1.0)
        rounded_up = partial(ceiling, digits=measure.digits)
        keys["OPT: upper / lower"] = ratio.map_elements(rounded_up, pl.Float64)
    frame = rows.select(problems=pl.concat_list("problem"), **keys)
    for (entrant,), own in entries.group_by("entrant", maintain_order=True):
        cells = rows.select(ROW).join(own, on=ROW, how="left", maintain_order="left")
        heading = f"{entrant}{' ' * (entrant in frame.columns)}"
        frame = frame.with_columns(
            cells.select("mean", "sd", "compared", "best").to_struct(heading)
        )
    note = "Mean ± standard deviation over the seeds."
    if measure.sign:
        note += (
            f" Bold: the {'lowest' if measure.sign > 0 else 'highest'} of a row, and those that a "
            f"paired t-test cannot tell from it at {LEVEL:.0%}, with Bonferroni's correction, "
            "on the logarithms where all values are positive."
        )
    if not entries["compared"].all():
        note += (
            f" {NOT_COMPARED} Not compared: it failed on a seed, kept every row, had more than k "
            "centres or no set size, or has an error of another kind."
        )
    if found.is_bracketed:
        note += " The true α lies between each figure and that times upper / lower."
    title = (
        measure.title[:1].upper() + measure.title[1:] if measure.title.isascii() else measure.title
    )
    return Table(
        f"paper-{found.name}",
        "paper",
        title,
        note,
        frame,
        across_problems=True,
        digits=measure.digits,
    )
