"""What parts the cells of a text file, from its first lines."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import mode

from coreset_bench.data import checks, layout
from coreset_bench.data.block import Row
from coreset_bench.data.options import ReadOptions
from coreset_bench.data.passages import MAX_LINE, lines
from coreset_bench.data.table import SAMPLE_ROWS
from coreset_bench.errors import InputError

SEPARATORS = ["\t", ";", ",", "|"]  # Commas come late, since they can be decimal marks.
ONE_NUMBER = re.compile(r"\s*[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?\s*")


@dataclass(frozen=True)
class Dialect:
    separator: str
    """A space stands for any run of white space."""
    aligned: bool = False
    """A run of tabs is one separator."""
    row_names: bool = False
    """As R writes them: quoted, in a first column that the header leaves out."""


def find_dialect(path: Path, options: ReadOptions) -> Dialect:
    csv.field_size_limit(max(MAX_LINE, csv.field_size_limit()))
    with closing(lines(path, options)) as source:
        top = list(islice(filter(str.strip, source), SAMPLE_ROWS))
    named = {"tab": "\t", "space": " "}.get(options.separator or "", options.separator)
    separator = named or _separator(top, options)
    return Dialect(
        separator,
        aligned=separator == "\t" and _is_aligned(top),
        row_names=options.quotes is not False and _has_row_names(top[:2], separator),
    )


def _separator(top: Sequence[str], options: ReadOptions) -> str:
    if not top:
        return " "
    if stated := layout.STATED_SEPARATOR.match(top[0]):
        return stated[1]
    separator = _sniff(top[0], options)
    if not _is_table(top, separator, options):  # The first line may be a title.
        separator = mode(_sniff(line, options) for line in reversed(top))
    if separator == " " and layout.GEOMETRY.match(top[-1]):
        return ";"  # One column, whose spaces part no cells
    top = [line[:2000] for line in top]
    if separator != "," or not (options.decimal_comma and layout.has_decimal_commas(top)):
        return separator
    if layout.has_decimal_commas(top[:1]) or "," not in top[0]:
        return " "
    if all(map(checks.is_axis, top[0].split(","))):
        return ","
    raise InputError(
        "its commas could be decimal marks or part the cells; for one column use "
        f"{options.spell('separator', ';')}, and for two, {options.spell('separator', ',')}"
    )


def _sniff(line: str, options: ReadOptions) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = sorted(SEPARATORS, key=lambda mark: options.decimal_comma and mark == ",")
    try:
        return sniffer.sniff(line[:2000], "".join(SEPARATORS)).delimiter
    except csv.Error:
        return " "


def _is_table(top: Sequence[str], separator: str, options: ReadOptions) -> bool:
    """Parted so, the first lines are even rows, and the second has a number."""
    plain = (line.split(None if separator == " " else separator) for line in top)
    unsure = (options.skip_last or 0) + (len(top) == SAMPLE_ROWS)  # It may end inside a cell.
    for rows in (plain, _rows(top, separator)):
        filled = list(islice(filter(layout.extent, rows), 10 + unsure))
        if len(filled) - unsure < 2:
            return True
        first, *below = filled[: len(filled) - unsure]
        even = all(len(row) >= len(first) >= layout.extent(row) for row in below)
        if even and any(map(ONE_NUMBER.fullmatch, below[0])):
            return True
    return False


def _rows(some: Sequence[str], separator: str) -> Iterator[Row]:
    stripped = (line.strip(" \r\n") for line in some)
    with suppress(csv.Error):  # A cell is too long, which the reading proper will say.
        yield from csv.reader(stripped, delimiter=separator, skipinitialspace=True)


def _is_aligned(top: Sequence[str]) -> bool:
    """The lines differ in their tabs, but not in how many cells they fill."""
    rows = [line.rstrip().split("\t") for line in top]
    filled = {sum(bool(cell.strip()) for cell in row) for row in rows}
    return len(filled) == 1 and len({line.count("\t") for line in top}) > 1 < len({*map(len, rows)})


def _has_row_names(top: Sequence[str], separator: str) -> bool:
    if len(rows := list(_rows(top, separator))) < 2 or not all(
        line.startswith('"') for line in top
    ):
        return False
    bare_number = any(map(ONE_NUMBER.fullmatch, top[1].split(separator)))
    return bare_number and len(rows[0]) + 1 == len(rows[1]) == layout.extent(rows[1])
