"""Brings an older folder's run.json and table up to date, in memory. Its store needs no change."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from coreset_bench.results.schema import SCHEMA, TABLE_FILE

if TYPE_CHECKING:
    import polars as pl

# Format 1 left these to be known from the names of that release's own plugins.
_DRAWINGS = {"linf": "square", "euclidean": "disc", "sphere": "cap", "hyperplane": "line"}
_RADIUS, _REFERENCE = "max", "gonzalez"


def from_format_1(fields: dict[str, Any], folder: Path) -> dict[str, Any]:
    import polars as pl

    try:
        table = pl.read_parquet((folder / TABLE_FILE).read_bytes())
        objectives = dict(table.select("problem_id", "objective").rows())
    except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException):
        objectives = {}  # A damaged table is refused by its reader, and rebuilt by a run.
    for id, problem in fields["problems"].items():
        drawing, sums = _DRAWINGS.get(problem["shape"]), objectives.get(id) != _RADIUS
        problem |= {"drawing": drawing, "unit": "km" * (drawing == "cap"), "sums": sums}
    return {"source": None, "references": [_REFERENCE], **fields}


def with_format_3_columns(table: "pl.DataFrame") -> "pl.DataFrame":
    """Before it, no objective had parameters, no number was a multiple of k, and none was rough."""
    import polars as pl

    rough = dict.fromkeys(("rough_cost", "rough_alpha", "rough_beta"), pl.lit(None, pl.Float64))
    return table.with_columns(
        objective_params=pl.lit("{}"), written_params="params", **rough
    ).select(*SCHEMA)
