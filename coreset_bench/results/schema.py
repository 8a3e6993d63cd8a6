"""The files of a results folder, the table's columns, and what is known of the run."""

from dataclasses import dataclass, field, replace
from typing import Any

from coreset_bench.model.space import Drawing

FORMAT = 4

INFO_FILE = "run.json"
TABLE_FILE = "results.parquet"
STORE_FILE = "store.sqlite"
REPORT_FILE = "report.html"

FAILED = ("timeout", "crashed", "error", "invalid")
"""The statuses besides `ok` and `skipped`."""

SCHEMA: dict[str, type] = {
    "trial_id": str,
    "problem_id": str,
    "dataset": str,
    "dataset_params": str,
    "n": int,
    "d": int,
    "space": str,
    "space_params": str,
    "objective": str,
    "objective_params": str,
    "k": int,
    "gamma": float,
    "slack": float,
    "centers": str,
    "algorithm": str,
    "params": str,
    "written_params": str,
    "seed": int,
    "threads": int,
    "status": str,
    "message": str,
    "cost": float,
    "opt_lower": float,
    "opt_upper": float,
    "alpha": float,
    "alpha_min": float,
    "n_centers": int,
    "beta": float,
    "rounds": int,
    "size": int,
    "error": float,
    "error_kind": str,
    "rough_cost": float,
    "rough_alpha": float,
    "rough_beta": float,
    "seconds": float,
    "peak_mb": float,
}
"""After these come a column of floats for each metric, and for each of the algorithms' stats."""
STAT = "stat_"


@dataclass(frozen=True)
class DatasetInfo:
    name: str
    params: str
    hash: str
    """Of the points, weights and column names that the trials saw."""
    n: int
    d: int


@dataclass(frozen=True)
class ProblemInfo:
    data_hash: str
    shape: str | None
    scaled: bool
    preview_id: str | None
    drawing: Drawing | None
    unit: str
    sums: bool
    """Whether the objective does; if not, the cost is a radius."""
    optimum_id: str | None = None
    """Where the optimum is stored: problems that differ only in slack share it."""


@dataclass(frozen=True)
class MetricInfo:
    title: str
    higher_is_better: bool


@dataclass(frozen=True)
class Info:
    name: str
    config: str
    """The config file's text."""
    planned: int
    """The config's trials. The table has fewer rows if the sweep was cut short."""
    versions: dict[str, str]
    cpu: str
    """Of the machines that ran the trials."""
    datasets: list[DatasetInfo]
    problems: dict[str, ProblemInfo]
    references: list[str]
    """The algorithms that are farthest-first."""
    source: str | None
    """The config file's path from the results folder, or a bundled config's name."""
    metrics: dict[str, MetricInfo] = field(default_factory=dict)
    format: int = FORMAT

    @classmethod
    def of(cls, fields: dict[str, Any]) -> "Info":
        datasets = [DatasetInfo(**each) for each in fields["datasets"]]
        problems = {id: ProblemInfo(**each) for id, each in fields["problems"].items()}
        metrics = {name: MetricInfo(**each) for name, each in fields.get("metrics", {}).items()}
        return replace(cls(**fields), datasets=datasets, problems=problems, metrics=metrics)
