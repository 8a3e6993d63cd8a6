"""Weka's ARFF. Its rows go through the csv module: scipy's reader drops a row's extra cells."""

import csv
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from coreset_bench.data.block import Row, in_blocks
from coreset_bench.data.cells import CellTable
from coreset_bench.data.options import ReadOptions
from coreset_bench.data.passages import lines
from coreset_bench.errors import InputError

ATTRIBUTE = re.compile(r"""(?i)@attribute\s+(?:'(.*?)'|"(.*?)"|([^\s{]+))\s*(.*)""")
NUMERIC = re.compile(r"(?i)numeric|real|integer")


class ArffTable(CellTable):
    def __init__(self, path: Path, options: ReadOptions) -> None:
        options = replace(options, header=True, skip_last=options.skip_last or 0)
        self._types: list[str] = []
        super().__init__(lambda: in_blocks(self._records(path, options)), options)
        self.kinds = ["number" if NUMERIC.match(declared) else "id" for declared in self._types]

    def _records(self, path: Path, options: ReadOptions) -> Iterator[Row]:
        """A row for each line, so that messages count lines. The line of @data is the header."""
        attributes: list[tuple[str, str]] = []
        with closing(lines(path, options)) as source:
            numbered = enumerate(map(str.strip, source), 1)
            for _, line in numbered:
                if line.lower().startswith("@data") and attributes:
                    break
                if found := ATTRIBUTE.match(line):
                    attributes.append((found[1] or found[2] or found[3] or "", found[4]))
                yield []
            else:
                raise InputError("it lacks the @attribute and @data lines of an ARFF file")
            self._types = [declared for _, declared in attributes]
            yield [name for name, _ in attributes]
            for number, line in numbered:
                row = [] if line.startswith("%") else _cells(line, number)
                if row and len(row) != len(attributes):
                    raise InputError(
                        f"line {number} has {len(row)} values for {len(attributes)} attributes"
                    )
                yield row


def _cells(line: str, number: int) -> Row:
    if line.startswith("{"):
        raise InputError(f"line {number} is sparse ARFF, which is not read; save it as dense")
    quote = re.search("['\"]|$", line)
    try:
        [row] = csv.reader(
            [line],
            delimiter="\t" if "\t" in line and "," not in line else ",",
            quotechar=(quote and quote[0]) or "'",
            escapechar="\\",
            skipinitialspace=True,
        )
    except csv.Error as error:
        raise InputError(f"line {number} cannot be parted into values: {error}") from None
    return row
