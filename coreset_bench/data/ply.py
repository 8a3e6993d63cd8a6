"""PLY meshes have no reader. The vertices of one that is text can be read as a table."""

import re
from pathlib import Path

from coreset_bench.data.options import ReadOptions
from coreset_bench.errors import InputError

MAX_HEADER = 1 << 16  # bytes


def ply_refusal(path: Path, options: ReadOptions) -> InputError:
    with path.open("rb") as file:
        header, found, _ = file.read(MAX_HEADER).decode("latin-1").partition("end_header")
    elements = re.findall(r"(?m)^element (\w+) (\d{1,12})\s+((?:(?!element).*\n)*)", header)
    fix = "save its vertices as CSV or .npy"
    if found and "format ascii" in header and elements and elements[0][0] == "vertex":
        names = re.findall(r"(?m)^property .* (\w+)\s*$", elements[0][2])
        others = sum(int(count) for _, count, _ in elements[1:])
        if {*"xyz"} <= {*names} and others <= 1_000_000:
            spelt = [
                options.spell("skip_rows", header.count("\n") + 1),
                options.spell("skip_last", others),
                options.spell("columns", [str(names.index(axis) + 1) for axis in "xyz"]),
                options.spell("header", False),
            ]
            fix = f"read its vertices as text, with {' '.join(spelt)}"
    return InputError(f"this is a PLY mesh, not a table; {fix}")
