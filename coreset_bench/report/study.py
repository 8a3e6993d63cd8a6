"""One or more runs, read into the three tables that a report is made from."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import polars as pl

from coreset_bench import defaults
from coreset_bench.errors import InputError, unknown_name
from coreset_bench.model.bracket import alpha_range, refutes
from coreset_bench.report.averages import cells_of
from coreset_bench.report.figures.look import Style, styles_for
from coreset_bench.results import Run, StoredOptimum, open_run
from coreset_bench.results.labels import label, telling
from coreset_bench.results.measures import CLAIMED, MEASURES, Measure
from coreset_bench.results.schema import SCHEMA
from coreset_bench.wording import printable

DATA = ["dataset", "dataset_params", "hash"]
LABELS = ["label", "dataset_label", "space_label", "setting", "n_slice", "k_slice"]
ALIASES = {"dataset": "dataset_label", "space": "space_label", "algorithm": "config"}
CONFIG = ["algorithm", "written_params", "threads", "rival"]
EXTRA = "extra_"  # Before the name of a metric or a stat, which could be one of our columns' too.
SETTINGS = ["space", "space_params", "objective", "objective_params", "gamma", "slack", "centers"]


@dataclass(frozen=True, eq=False)
class Study:
    runs: list[Run]
    names: list[str]
    """Of the runs, all different."""
    problems: pl.DataFrame
    """Numbered by `problem`, with the tightest bracket that any run found, unless `refuted`."""
    trials: pl.DataFrame
    cells: pl.DataFrame
    optima: dict[int, StoredOptimum]
    """The best centres of any run, with the best lower bound of any."""
    styles: dict[str, Style]
    extras: dict[str, Measure]
    """The metrics and the algorithms' stats, by their columns here."""

    @property
    def measures(self) -> dict[str, Measure]:
        return MEASURES | self.extras

    @property
    def usual_measures(self) -> list[str]:
        """The names of those that a paper prints, unless others are asked for."""
        rated = {column: each.word for column, each in self.extras.items() if each.sign}
        names = {"error": "error", "alpha_min": "alpha", **rated, "seconds": "seconds"}
        return [name for column, name in names.items() if self.trials[column].count()]

    def only(self, **wanted: Sequence[Any]) -> "Study":
        """The trials with any of the given names or labels in each column. Colours stay."""
        trials = self.trials
        for column, values in wanted.items():
            names = pl.col({column, ALIASES.get(column, column)})
            known = set(self.trials.select(names).unique().unpivot()["value"])
            for value in values:
                if value not in known:
                    raise unknown_name(column, value, map(str, known))
            trials = trials.filter(pl.any_horizontal(names.is_in(values))) if values else trials
        if trials.is_empty():
            raise InputError("no trial matches all of these filters")
        return replace(
            self,
            problems=self.problems.join(trials, on="problem", how="semi", maintain_order="left"),
            trials=trials,
            cells=self.cells.join(trials, on="cell", how="semi", maintain_order="left"),
        )


def load_study(folders: Sequence[Path]) -> Study:
    runs = [open_run(folder) for folder in {path.resolve(): path for path in folders}.values()]
    names = _names(runs)
    trials = pl.concat([_trials_of(run, at) for at, run in enumerate(runs)], how="diagonal")
    if trials.is_empty():
        raise InputError(f"{folders[0]} holds no trials yet")
    identity = [*DATA, *SETTINGS, "k"]
    first_seen = pl.col("index").min().over(identity)
    trials = trials.with_row_index().with_columns(problem=first_seen.rank("dense") - 1)
    # A run is named only where another has the same algorithm on the same problem.
    is_rerun = pl.col("run").n_unique().over("problem", *CONFIG[:-1]) > 1
    trials = trials.with_columns(is_rerun=is_rerun).with_columns(
        rival=pl.when(pl.col("is_rerun").any().over(CONFIG[:-1])).then("run").otherwise(-1)
    )
    problems = _problems(trials)
    configs = _configs(trials, names)
    optima = _optima(trials, runs)
    trials = (
        trials.join(
            problems.select("problem", "lower", "upper", *LABELS),
            on="problem",
            maintain_order="left",
        )
        .join(configs, on=[*CONFIG, "params"], maintain_order="left")
        .sort("problem", "order", "seed")
        .with_columns(
            pl.col("algorithm").map_elements(printable, pl.String),
            cell=pl.struct("problem", "order").rle_id(),
        )
    )
    trials = _with_alphas(trials, optima)
    styles = styles_for(trials.sort("order")["algorithm"].unique(maintain_order=True))
    extras = _extras(runs)
    cells = cells_of(trials, MEASURES | extras)
    return Study(runs, names, problems, trials, cells, optima, styles, extras)


def _extras(runs: list[Run]) -> dict[str, Measure]:
    extras = {}
    for run in runs:
        for name in (name for name in run.frame.columns if name not in SCHEMA):
            extras[EXTRA + name] = Measure(name, name, claimed=False, sign=0)
            if info := run.info.metrics.get(name):
                sign: Literal[1, -1] = -1 if info.higher_is_better else 1
                extras[EXTRA + name] = Measure(
                    name, printable(info.title), claimed=False, sign=sign
                )
    return extras


def _names(runs: list[Run]) -> list[str]:
    """The configs' names if they differ, or else the folders' names, or else their paths."""
    choices = zip(
        *((run.info.name, run.folder.resolve().name, str(run.folder)) for run in runs), strict=True
    )
    return list(map(printable, next(names for names in choices if len(set(names)) == len(runs))))


def _trials_of(run: Run, index: int) -> pl.DataFrame:
    claims = [run.claims[name] for name in run.frame["trial_id"]]
    hashes = {name: problem.data_hash for name, problem in run.info.problems.items()}
    return run.frame.rename(lambda name: name if name in SCHEMA else EXTRA + name).with_columns(
        *(
            pl.Series(f"claimed_{name}", [getattr(each, name) for each in claims], pl.Float64)
            for name in CLAIMED
        ),
        **{
            f"certain_{name}": pl.Series(
                [each.is_certain(name) for each in claims], dtype=pl.Boolean
            )
            for name in CLAIMED
        },
        hash=pl.col("problem_id").replace_strict(hashes, default="", return_dtype=pl.String),
        run=pl.lit(index),
        is_reference=pl.col("algorithm").is_in(run.info.references),
    )


def _problems(trials: pl.DataFrame) -> pl.DataFrame:
    problems = (
        trials.sort("opt_upper", nulls_last=True, maintain_order=True)
        .group_by("problem")
        .agg(
            pl.col(*DATA, *SETTINGS, "k", "run", "problem_id").first(),
            pl.col("n", "d").max(),
            lower=pl.col("opt_lower").max(),
            upper=pl.col("opt_upper").min(),
            refuted=refutes(pl.col, pl.col("opt_lower").max()).any(),
        )
        .with_columns(lower=pl.when("refuted").then(0.0).otherwise("lower"))
        .sort("problem")
    )
    rows = problems.to_dicts()
    # The hash is named only where two runs read different data under one name.
    source = "dataset", "dataset_params", "space", "space_params"  # A space may reorder columns.
    changed = problems.select(pl.col("hash").n_unique().over(source) > 1)
    data = telling((row["dataset"], json.loads(row["dataset_params"])) for row in rows)
    labels = []
    for row, params, ambiguous in zip(rows, data, changed["hash"], strict=True):
        params |= {"hash": row["hash"][:8]} if ambiguous else {}
        dataset = label(row["dataset"], params)
        family = label(row["dataset"], {key: params[key] for key in params if key != "n"})
        space, k = label(row["space"], json.loads(row["space_params"])), f"k = {row['k']}"
        objective = label(row["objective"], json.loads(row["objective_params"]))
        rest = [
            objective * (row["objective"] != defaults.OBJECTIVE),
            f"γ = {row['gamma']:.12g}" * (row["gamma"] != 1),
            f"slack {row['slack']:.12g}" * (row["slack"] != 0),
            f"centres on {row['centers']}" * (row["centers"] != "free"),
        ]
        labels.append(
            {
                "dataset_label": dataset,
                "space_label": space,
                "setting": " · ".join(filter(None, [objective, *rest[1:]])),
                "label": " · ".join(filter(None, [dataset, space, k, *rest])),
                "k_slice": " · ".join(filter(None, [dataset, space, *rest])),
                "n_slice": " · ".join(filter(None, [family, space, k, *rest])),
            }
        )
    return problems.hstack(pl.DataFrame(labels))


def _optima(trials: pl.DataFrame, runs: list[Run]) -> dict[int, StoredOptimum]:
    optima: dict[int, StoredOptimum] = {}
    sources = trials.select("problem", "run", "problem_id").unique(maintain_order=True)
    for problem, index, name in sources.rows():
        if found := runs[index].optimum(name):
            both = optima.get(problem, found), found
            best = min(both, key=lambda each: each.upper)
            proof = max(both, key=lambda each: each.lower)
            optima[problem] = replace(proof, centers=best.centers, upper=best.upper)
    return optima


def _configs(trials: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    """Each algorithm with its parameters: `config` names it, `family` leaves out its ε, and
    `unsized` its size. A multiple of k is one configuration at every k.
    """
    configs = (
        trials.select(*CONFIG, "params")
        .unique(maintain_order=True)
        .with_row_index("order")
        .with_columns(pl.col("order").min().over(CONFIG))
    )
    rows = configs.to_dicts()
    full = [json.loads(row["params"]) for row in rows]
    short = telling(
        (
            row["algorithm"],
            json.loads(row["written_params"])
            | {"threads": row["threads"], "run": [*names, None][row["rival"]]},
        )
        for row in rows
    )
    columns: dict[str, list[Any]] = {}
    for column, without in (("config", ""), ("family", "eps"), ("unsized", "size")):
        columns[column] = [
            label(row["algorithm"], params | {without: None} if params.keys() - {without} else {})
            for row, params in zip(rows, short, strict=True)
        ]
    numbers = {
        column: pl.Series([_numeric(params, key) for params in full], dtype=pl.Float64)
        for column, key in (("eps", "eps"), ("asked_size", "size"), ("asked_beta", "beta"))
    }
    return configs.with_columns(**{key: pl.Series(columns[key]) for key in columns}, **numbers)


def _numeric(params: dict[str, Any], key: str) -> float | None:
    value = params.get(key)
    return float(value) if isinstance(value, int | float) else None


def _with_alphas(trials: pl.DataFrame, optima: dict[int, StoredOptimum]) -> pl.DataFrame:
    """Every α against its problem's one bracket, and farthest-first's with as many centres."""
    costs, exact = [], []
    for problem, count in trials.select("problem", "n_centers").rows():
        known = count and problem in optima
        cost, is_exact = optima[problem].reference_cost(count) if known else (None, False)
        costs.append(cost)
        exact.append(is_exact)
    trials = trials.with_columns(
        reference_cost=pl.Series(costs, dtype=pl.Float64), reference_exact=pl.Series(exact)
    )
    for prefix in ("", "reference_", "rough_"):
        rows = trials.select(f"{prefix}cost", "lower", "upper").rows()
        ranges = [(None, None) if None in row else alpha_range(*row) for row in rows]
        schema = {f"{prefix}alpha_min": pl.Float64, f"{prefix}alpha": pl.Float64}
        trials = trials.with_columns(pl.DataFrame(ranges, schema, orient="row"))
    return trials
