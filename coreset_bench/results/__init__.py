"""The results folder. Opening one needs neither the data nor the plugins."""

from coreset_bench.model import Answer
from coreset_bench.results.folder import Run, open_run
from coreset_bench.results.kept import Preview, StoredOptimum
from coreset_bench.results.preview import make_preview
from coreset_bench.results.schema import FAILED, SCHEMA, DatasetInfo, Info, ProblemInfo

__all__ = [
    "FAILED",
    "SCHEMA",
    "Answer",
    "DatasetInfo",
    "Info",
    "Preview",
    "ProblemInfo",
    "Run",
    "StoredOptimum",
    "make_preview",
    "open_run",
]
