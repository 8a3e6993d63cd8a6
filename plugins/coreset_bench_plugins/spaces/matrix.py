"""Distances given as a table: rows to be served, against columns that are sites."""

from coreset_bench.kernels.columns import COLUMNS
from coreset_bench.model import Lookup, Space

MATRIX = Space(
    "matrix", COLUMNS.distance, kernel=COLUMNS, shape="matrix", lookup=Lookup(), about=__doc__
)
