"""`reduce` and `solve` on a Parquet file of 100 million × 3 rows: memory, time and growth.

    python benchmarks/large_files.py [ROWS]
    python benchmarks/large_files.py --csv [ROWS]

The second times `read_points` on clean CSV files of 10 million rows, against polars' `read_csv`.

The first needs 50 bytes of temporary disk a row, and 24 of memory for polars' own read. Commands
are timed whole, start-up included, and polars for its one call. Each is the best of three runs.
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import numpy as np
import polars as pl
import psutil
from common import Table

COMMAND = [sys.executable, "-c", "from coreset_bench.cli import main; main()"]
POLARS = (
    "import sys, time, polars; start = time.perf_counter();"
    "frame = polars.read_parquet(sys.argv[1]); print(time.perf_counter() - start)"
)
CSV_READERS = {
    "polars": "from polars import read_csv as read",
    "ours": "import coreset_bench.data.text; from coreset_bench.data import read_points as read",
}
TIMED_READ = (
    "; import sys, time; start = time.perf_counter();"
    "table = read(sys.argv[1]); print(time.perf_counter() - start)"
)
BATCH = 1_000_000
RUNS = 3


def write_points(path: Path, rows: int) -> None:
    """Twenty Gaussian clusters, in float64, with polars' default compression."""
    rng = np.random.default_rng(0)
    means = rng.uniform(-20, 20, (20, 3))

    def batches(*_):
        for start in range(0, rows, BATCH):
            count = min(BATCH, rows - start)
            points = means[rng.integers(20, size=count)] + rng.standard_normal((count, 3))
            yield pl.DataFrame(points, ["x", "y", "z"], orient="row")

    schema = dict.fromkeys("xyz", pl.Float64)
    pl.io.plugins.register_io_source(batches, schema=schema).sink_parquet(path)


def run(command: list) -> tuple[float, float, object]:
    """Seconds, the most gigabytes resident that no file backs, and the JSON that was printed."""
    with TemporaryFile() as output:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), stdout=output, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            memory = process.memory_info()
            peak = max(peak, memory.rss - memory.shared)
            time.sleep(0.01)
        seconds = time.perf_counter() - start
        if process.returncode:
            sys.exit(f"{command} failed")
        output.seek(0)
        return seconds, peak / 1e9, json.load(output)


def measure(folder: Path, rows: int) -> dict[str, tuple[float, float, object]]:
    """The least time, the most memory and the output, for each command and for polars."""
    write_points(path := folder / "points.parquet", rows)
    read = min(run([sys.executable, "-c", POLARS, path])[2] for _ in range(RUNS))
    commands = {
        "reduce": ["-k", 10, "--out", folder / "summary.parquet"],
        "solve": ["-k", 5, "--space", "linf", "--time-limit", 60],
    }
    figures = {"polars": (read, 0.0, None)}
    for name, options in commands.items():
        runs = [run([*COMMAND, name, path, "--json", *options]) for _ in range(RUNS)]
        seconds, peaks, results = zip(*runs, strict=True)
        assert results[0]["n"] == rows
        figures[name] = min(seconds), max(peaks), results[0]
    return figures


def compare_csv(rows: int) -> Table:
    """Each read is one call in a new process. The readers take turns, five times each."""
    table = Table(f"{rows:,} rows of CSV", "Figure", "Measured", "Target")
    with TemporaryDirectory() as folder:
        write_points(Path(folder, "points.parquet"), rows)
        points, path = pl.scan_parquet(Path(folder, "points.parquet")), Path(folder, "points.csv")
        name = pl.format("site {}", pl.int_range(pl.len())).alias("name")
        files = {
            "x, y, z in full": points,
            "a name, and x, y to 5 places": points.select(name, pl.col("x", "y").round(5)),
        }
        for label, frame in files.items():
            frame.sink_csv(path)
            calls = [
                [sys.executable, "-c", each + TIMED_READ, path] for each in CSV_READERS.values()
            ]
            theirs, ours = np.min([[run(call)[2] for call in calls] for _ in range(5)], axis=0)
            peak = run([*COMMAND, "reduce", path, "--json", "-k", 10])[1]
            table.row(f"{label}: polars' read, seconds", theirs, "")
            table.row(f"{label}: ours over that", ours / theirs, "≤ 1.5", met=ours <= 1.5 * theirs)
            table.row(f"{label}: reduce, GB of memory", peak, "< 1", met=peak < 1)
    return table


def compare_parquet(rows: int) -> Table:
    with TemporaryDirectory() as folder:
        small, large = (measure(Path(folder), size) for size in (rows // 10, rows))
    table = Table(f"{rows:,} × 3 rows of Parquet", "Figure", "Measured", "Target")
    table.row("polars' read, seconds", large["polars"][0], "")
    for name in ("reduce", "solve"):
        seconds, peak, _ = large[name]
        growth = seconds / small[name][0]
        table.row(f"{name}, seconds", seconds, "")
        table.row(f"{name}, GB of memory", peak, "< 1", met=peak < 1)
        table.row(
            f"{name}, time over that of a tenth of the rows", growth, "≤ 10", met=growth <= 10
        )
    ratio, solution = large["reduce"][0] / large["polars"][0], large["solve"][2]
    table.row("reduce over polars' read", ratio, "≤ 3", met=ratio <= 3)
    table.row("solve, cost over lower bound", solution["cost"] / solution["lower_bound"], "")
    return table


def main() -> None:
    given = [int(float(word)) for word in sys.argv[1:] if word != "--csv"]
    compare, rows = (compare_csv, 10**7) if "--csv" in sys.argv else (compare_parquet, 10**8)
    sys.exit(compare(given[0] if given else rows).missed > 0)


if __name__ == "__main__":
    main()
