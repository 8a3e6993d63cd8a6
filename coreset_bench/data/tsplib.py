"""The NODE_COORD_SECTION of a TSPLIB file, and the demands of a routing problem."""

import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from coreset_bench.data.block import Row, in_blocks
from coreset_bench.data.cells import CellTable
from coreset_bench.data.options import ReadOptions
from coreset_bench.data.passages import lines
from coreset_bench.errors import InputError


class TsplibTable(CellTable):
    def __init__(self, path: Path, options: ReadOptions, on_sphere: bool) -> None:
        options = replace(options, header=True, skip_last=0)
        demands = _demands(path, options) if ".vrp" in path.name.lower() else {}

        def rows() -> Iterator[Row]:
            for row in _records(path, options, on_sphere):
                yield [*row, demands.get(row[0], "")] if row and demands else row

        super().__init__(lambda: in_blocks(rows()), options)
        self.kinds = ["id" if name in ("node", "demand") else "number" for name in self.names]


def _demands(path: Path, options: ReadOptions) -> dict[str, str]:
    """The cell for each node, and for the header."""
    with closing(lines(path, options)) as source:
        rows = filter(None, map(str.split, source))
        if not any(row[0].upper().startswith("DEMAND_SECTION") for row in rows):
            return {}
        section = takewhile(lambda row: not row[0][0].isalpha(), rows)
        return {node: " ".join(demand) for node, *demand in section} | {"node": "demand"}


def _records(path: Path, options: ReadOptions, on_sphere: bool) -> Iterator[Row]:
    """A row for each line, so that messages count lines. The section's line is the header."""
    keywords: dict[str, str] = {}
    with closing(lines(path, options)) as source:
        for line in source:
            keyword, _, value = (part.strip().upper() for part in line.partition(":"))
            if keyword == "NODE_COORD_SECTION":
                break
            if keyword[:1].isalpha():
                keywords[keyword] = value
            yield []
        else:
            matrix = ", only a matrix of distances" if "EDGE_WEIGHT_SECTION" in keywords else ""
            raise InputError(f"it has no coordinates (no NODE_COORD_SECTION){matrix}")
        distance = keywords.get("EDGE_WEIGHT_TYPE", "")
        in_minutes = on_sphere and distance == "GEO"
        solid = distance.endswith("3D") or keywords.get("NODE_COORD_TYPE") == "THREED_COORDS"
        yield ["node", *(("latitude", "longitude") if in_minutes else "xyz"[: 2 + solid])]
        nodes = 0
        for cells in map(str.split, source):
            if cells and cells[0][0].isalpha():  # EOF, which is optional, or another section
                break
            nodes += bool(cells)
            yield cells[:1] + [_degrees(cell) for cell in cells[1:]] if in_minutes else cells
    if (stated := keywords.get("DIMENSION", str(nodes))).lstrip("0") != str(nodes):
        raise InputError(f"its DIMENSION is {stated[:20]!r}, but it lists {nodes} nodes")


def _degrees(cell: str) -> str:
    """GEO writes 37 degrees and 44 minutes as 37.44."""
    try:
        minutes, degrees = math.modf(float(cell))
    except ValueError:
        return cell
    return repr(degrees + minutes * 100 / 60)
