"""Which reader a file's name calls for. A reader's library loads only when it is opened."""

import re
from pathlib import Path

from coreset_bench.data.npy import ArrayTable
from coreset_bench.data.options import ReadOptions
from coreset_bench.data.table import NoRows, SourceTable
from coreset_bench.errors import InputError

ARRAYS = {".npy", ".npz"}
PARQUET = {".parquet", ".pq"}
ARROW = {".arrow", ".arrows", ".feather", ".ipc"}
JSON_LINES = {".jsonl", ".ndjson"}
GEOJSON = {".geojson", ".json"}
WORKBOOKS = {".xlsx", ".xlsm"}
NOT_READ = {".xls", ".ods", ".zip", ".h5", ".pkl"}


def format_of(path: Path) -> str:
    """The suffix, less any that tells of compression."""
    return Path(re.sub(r"\.gz$|(?<=\.parquet)\.(gzip|snappy|zstd?)$", "", path.name.lower())).suffix


def open_table(path: Path, options: ReadOptions, on_sphere: bool) -> SourceTable:
    suffix = format_of(path)
    if not path.stat().st_size:  # In a binary format, that is a write that failed.
        binary = suffix in ARRAYS | PARQUET | ARROW | WORKBOOKS
        raise (InputError if binary else NoRows)("the file is empty")
    if suffix in NOT_READ:
        raise InputError(f"{suffix} files are not read; save it as CSV, Parquet, xlsx or .npy")
    skips = options.skip_rows or options.skip_last
    if skips and suffix in ARRAYS | PARQUET | ARROW | JSON_LINES | GEOJSON:
        raise InputError(f"rows can be skipped in text and xlsx files, not in {suffix}")
    if suffix in ARRAYS:
        return ArrayTable(path, zipped=suffix == ".npz")
    if suffix in PARQUET | ARROW | JSON_LINES:
        from coreset_bench.data import columnar

        if suffix in PARQUET:
            return columnar.open_parquet(path, options)
        return (columnar.open_arrow if suffix in ARROW else columnar.open_json_lines)(path, options)
    if suffix in GEOJSON:
        from coreset_bench.data.geojson import GeojsonTable

        return GeojsonTable(path, options)
    if suffix in WORKBOOKS:
        from coreset_bench.data.workbook import SheetTable

        return SheetTable(path, options)
    return _open_text(path, suffix, options, on_sphere)


def _open_text(path: Path, suffix: str, options: ReadOptions, on_sphere: bool) -> SourceTable:
    from coreset_bench.data.arff import ArffTable
    from coreset_bench.data.ply import ply_refusal
    from coreset_bench.data.text import TextTable
    from coreset_bench.data.tsplib import TsplibTable

    whole = not options.skip_rows  # Below its own header, such a file is plain text.
    if suffix == ".tsp" or (suffix == ".vrp" and whole):
        return TsplibTable(path, options, on_sphere)
    if suffix == ".arff" and whole:
        return ArffTable(path, options)
    if suffix == ".ply" and whole:
        raise ply_refusal(path, options)
    return TextTable(path, options)
