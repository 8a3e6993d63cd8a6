"""What the commands call a problem and an algorithm."""

import json
from typing import Any, TypeAlias

from coreset_bench.results.labels import label, telling

Row: TypeAlias = dict[str, Any]


class Names:
    """Names data sets and algorithms with the parameters that tell them apart in this run."""

    def __init__(self, rows: list[Row]) -> None:
        self._datasets = _varying(rows, "dataset", "dataset_params")
        self._algorithms = _varying(rows, "algorithm", "written_params")
        self._threads = len({row["threads"] for row in rows}) > 1

    def problem(self, row: Row) -> str:
        params = self._datasets[row["dataset"], row["dataset_params"]]
        parts = [
            label(row["dataset"], {key: params[key] for key in params if key not in ("n", "d")}),
            f"{row['n']:,} × {row['d']}",
            label(row["space"], json.loads(row["space_params"])),
            label(row["objective"], json.loads(row["objective_params"])),
            f"k = {row['k']}",
        ]
        usual = {"gamma": 1, "slack": 0, "centers": "free"}
        parts += [f"{key} = {row[key]}" for key, value in usual.items() if row[key] != value]
        return ", ".join(parts)

    def algorithm(self, row: Row) -> str:
        params = self._algorithms[row["algorithm"], row["written_params"]]
        threads = {"threads": row["threads"]} if self._threads else {}
        return label(row["algorithm"], params | threads)


def _varying(rows: list[Row], name: str, params: str) -> dict[tuple[str, str], dict[str, Any]]:
    entries = list({(row[name], row[params]) for row in rows})
    return dict(zip(entries, telling((n, json.loads(text)) for n, text in entries), strict=True))
