"""What the first rows of text show: the header, the columns' kinds, and how numbers are spelt."""

import re
from collections import Counter
from collections.abc import Container, Sequence

import numpy as np

from coreset_bench.data import checks
from coreset_bench.data.block import Row
from coreset_bench.data.options import ReadOptions
from coreset_bench.data.table import Kind
from coreset_bench.model import Floats

NUMBER = re.compile(r"\s*[-+−]?[.,]?\d[\d.,]*([eE][-+]?\d+)?\s*")
DECIMAL_COMMA = re.compile(r"\s*[-+−]?\d*,\d+([eE][-+]?\d+)?\s*")
GROUPED = re.compile(r"\s*[-+−]?[1-9]\d{0,2}([.,'\u2019\s]\d{3})+([.,]\d+)?\s*")
AMOUNT = re.compile(r"\W*\d")  # Also "$1,200" and "12 km", which are refused, not left out.
GEOMETRY = re.compile(
    r"(?i)\s*(SRID=\d+;|<\S+> )?\s*(MULTI)?"
    r"(POINT|LINE(STRING|ARRING)|POLYGON|TRIANGLE|TIN|\w*(CURVE|SURFACE|STRING|COLLECTION|POLYGON))"
    r"\s*[ZM]{0,2}\s*\([A-Z\s(]*[-+.\dE]+\s+[-+.\d]"  # WKT
    r"|(01(0[1-7]00|E[9A-F]03)00[02468ACE]0|00[02468ACE]000000[1-7])[\dA-F]{32,}$"  # WKB, in hex
    r'|\s*\{.*"coordinates"\s*:\s*\['  # GeoJSON
)
STATED_SEPARATOR = re.compile(r'(?i)"?sep=([^\r\n"])')  # For Excel
LINE_END = re.compile(r"[\r\n]")
MISSING = re.compile(r"(?i)\s*#[a-z].*|\W*+(n/?a|nan|null|none|missing|unknown|inf(inity)?)?\W*")


def has_header(rows: Sequence[Row], values: Floats) -> bool | None:
    """Whether the first row has words where those below have numbers. None: it could be either."""
    first, *below = rows
    if any(map(GEOMETRY.match, first)):
        return False
    numeric = [
        column
        for column in range(len(first))
        if 2 * sum(is_number(row[column]) for row in below) >= max(len(below), 1)
    ]
    if not numeric:
        return not any(map(is_number, first))
    cells = [first[column] for column in numeric if not MISSING.fullmatch(first[column])]
    numbers = sum(map(is_number, cells))
    if numbers == len(cells):
        if not first[0].strip() and first[1:] == [str(at) for at in range(len(first) - 1)]:
            return None  # pandas heads its index with nothing, and unnamed columns with 0, 1, 2.
        return None if _numbers_columns(values[0, numeric], values[1:, numeric]) else False
    if (numbers and not any(map(checks.is_axis, cells))) or all(map(AMOUNT.match, cells)):
        return None
    return True


def _numbers_columns(first: Floats, below: Floats) -> bool:
    """The first row runs 0, 1, 2 or through years, as some headers do."""
    first = first[np.isfinite(first)]
    if len(first) < 2 or (first[1:] != first[:-1] + 1).any():
        return False
    unlike = len(first) > 3 or (below.round() != below).mean() > 0.5
    return bool(1900 <= first[0] <= 2100 or (first[0] == 0 and unlike))


def joins_rows(row: Row, separator: str) -> bool:
    """Its quotes span lines that would each pass for such a row: as wide, with numbers alike."""
    text = separator.join(
        cell if LINE_END.search(cell) else cell.replace(separator, "") for cell in row
    )
    lines = [line.split(separator) for line in LINE_END.split(text)]
    columns = zip(row, *(cells for cells in lines if len(cells) == len(row)), strict=True)
    return any(is_number(cell) and sum(map(is_number, cells)) > 1 for cell, *cells in columns)


def has_decimal_commas(lines: Sequence[str]) -> bool:
    """Most lines with a comma have it only inside numbers, and no such number needed quotes."""
    words = [[word for word in line.split() if "," in word] for line in lines if "," in line]
    decimal = sum(all(map(DECIMAL_COMMA.fullmatch, some)) for some in words)
    quoted = any(DECIMAL_COMMA.fullmatch(cell) for line in lines for cell in line.split('"')[1::2])
    return 2 * decimal >= max(len(words), 1) and not quoted


def spelling_hint(cell: str, options: ReadOptions) -> str:
    """What to do about a cell that looks like a number, but was not read as one."""
    commas = options.spell("decimal_comma", True)
    may_be_decimal = DECIMAL_COMMA.fullmatch(cell) and not options.decimal_comma
    if GROUPED.fullmatch(cell):
        otherwise = f", or if that is a decimal comma, use {commas}" if may_be_decimal else ""
        return f"save numbers without thousands separators{otherwise}"
    if may_be_decimal:
        return f"for decimal commas, use {commas}"
    if is_number(cell) and "." in cell and options.decimal_comma:
        return f"with {commas}, no number may hold a point"
    if found := re.search(r"\d([;\t|])+-?\d", cell):
        separator = options.spell("separator", found[1].replace("\t", "tab"))
        return f"if that is several cells, say what parts them: {separator}"
    return ""


def is_number(cell: str) -> bool:
    return NUMBER.fullmatch(cell) is not None


def extent(row: Row) -> int:
    """Its width, without empty cells at the end."""
    return next((at for at in range(len(row), 0, -1) if row[at - 1].strip()), 0)


def kind_of_text(name: str, cells: Sequence[str]) -> Kind:
    present = [cell for cell in cells if not MISSING.fullmatch(cell)]
    if not present:
        return "number" if checks.is_axis(name) or any(map(str.strip, cells)) else "text"
    if any(map(GEOMETRY.match, present[:5])):
        return "geometry"
    amounts = sum(AMOUNT.match(cell) is not None for cell in present)
    numeric = checks.is_axis(name) or 2 * amounts > len(present) or any(map(is_number, present))
    return "number" if numeric else "text"


def index_columns(headings: Sequence[str]) -> list[int]:
    """Those without a heading at the left, where pandas and R write the rows' labels."""
    first = next((at for at, heading in enumerate(headings) if heading.strip()), 0)
    named = [at for at, name in enumerate(headings) if name and checks.is_index(name)]
    return [*range(first), *named]


def without_index(kinds: Sequence[Kind], index: Container[int]) -> list[Kind]:
    return ["id" if kind == "number" and at in index else kind for at, kind in enumerate(kinds)]


def unique_names(headings: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    copies: Counter[str] = Counter()
    for position, heading in enumerate(headings, 1):
        name = base = str(heading) if heading.strip() else f"column {position}"
        while name in names:
            copies[base] += 1
            name = f"{base} ({copies[base] + 1})"
        names[name] = None
    return list(names)
