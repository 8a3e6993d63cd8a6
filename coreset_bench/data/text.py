"""Delimited text. The standard library's csv module reads whatever holds a quote."""

import csv
import io
import re
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl

from coreset_bench.data import layout
from coreset_bench.data.block import Block, Blocks, Row, in_blocks
from coreset_bench.data.cells import Batches, CellTable
from coreset_bench.data.clean import MAX_WIDTH, Clean, CleanReader
from coreset_bench.data.dialect import Dialect, find_dialect
from coreset_bench.data.options import ReadOptions
from coreset_bench.data.passages import decoded, lines_of, passages
from coreset_bench.data.table import Roles
from coreset_bench.errors import InputError


class TextTable(CellTable):
    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._path, self._dialect = path, find_dialect(path, options)
        self.separator = self._dialect.separator
        self._splitter = Splitter(self._dialect, options)
        super().__init__(lambda: self._splitter.blocks(path), options, self._dialect.row_names)

    @property
    def notes(self) -> list[str]:
        notes = super().notes
        if self._dialect.aligned:
            notes.append("Read each run of tabs as one")
        if line := self._splitter.first_stray:
            notes.append(f"Read quotes that enclose no cell as plain text, first in line {line:,}")
        return notes

    def _batches(self, choice: Roles) -> Batches:
        width, options, splitter = len(self.names), self._options, self._splitter
        # polars parts cells at one byte, so it would not see a tab or a wide space in a name.
        by_runs = self._dialect.aligned or (self.separator == " " and len(choice.used) < width)
        if by_runs or not self.separator.isascii() or not self._cells == width <= MAX_WIDTH:
            return self._blocks()
        quotes = options.quotes is not False
        reader = CleanReader(
            self.separator, quotes, width, choice, options.decimal_comma, splitter.whole
        )
        return splitter.batches(reader.ahead(passages(self._path, options)))


class Splitter:
    """Passages into cells."""

    def __init__(self, dialect: Dialect, options: ReadOptions) -> None:
        self._dialect, self._separator, self._options = dialect, dialect.separator, options
        self.first_stray: int | None = None
        """A line whose quotes could only be plain text."""

    def blocks(self, path: Path) -> Blocks:
        with closing(passages(path, self._options)) as source:
            for batch in self.batches((data, None) for data in source):
                assert isinstance(batch, Block)
                yield batch

    def batches(self, source: Generator[tuple[bytes, Clean | None], None, None]) -> Batches:
        number = self._options.skip_rows + 1

        def text_of(data: bytes) -> str:
            nonlocal number
            text = decoded(data, number, self._options)
            number += _with_line_feeds(text).count("\n")
            return text

        with closing(source):
            for data, clean in source:
                if clean is None:
                    yield from self._cut(number, text_of(data), (text_of(d) for d, _ in source))
                else:
                    number += len(clean)
                    yield clean

    def whole(self, data: bytes) -> Block:
        """A clean passage, in which nothing is refused, so that its lines need no numbers."""
        return Block.joined(list(self._cut(1, data.decode(), iter(()))))

    def _cut(self, number: int, text: str, later: Iterator[str]) -> Iterator[Block]:
        quoted = self._options.quotes is not False and '"' in text
        if self._separator == " ":
            some = lines_of(text)
            numbers = range(number, number + len(some))
            yield Block.of(map(self._words, some, numbers) if quoted else map(str.split, some))
        elif quoted:
            rows = self._quoted_rows(number, text, later)
            yield from in_blocks(map(_filled, rows) if self._dialect.aligned else rows)
        elif self._dialect.aligned:
            yield Block.of(_filled(self._plain(line)) for line in lines_of(text))
        else:
            yield _split(text, self._separator)

    def _words(self, line: str, number: int) -> Row:
        if '"' in line:
            spaced, escape = re.sub(r"\s", " ", line.strip()), "\\" if '\\"' in line else None
            with suppress(csv.Error):
                [row] = csv.reader(
                    [spaced], delimiter=" ", escapechar=escape, skipinitialspace=True, strict=True
                )
                return row
            self.first_stray = self.first_stray or number
        return line.split()

    def _plain(self, line: str) -> Row:
        return [cell.lstrip(" ") for cell in line.rstrip("\r\n").split(self._separator)]

    def _quoted_rows(self, number: int, text: str, later: Iterator[str]) -> Iterator[Row]:
        """The rows of a passage, and of later ones until a row and a passage end together."""
        held, done, spell = lines_of(text), 0, self._options.spell
        as_text = f"if quotes are plain text here, use {spell('quotes', False)}"

        def more() -> Iterator[str]:
            for passage in later:
                held.extend(some := lines_of(passage))
                yield from some

        while done < len(held):
            first, feed = done, chain(map(held.__getitem__, range(done, len(held))), more())
            reader = csv.reader(feed, delimiter=self._separator, skipinitialspace=True, strict=True)
            try:
                for row in reader:
                    start, done = done, first + reader.line_num
                    unsure = done > start + 1 and self._options.quotes is None
                    if unsure and layout.joins_rows(row, self._separator):
                        raise InputError(
                            f"quotes join lines {number + start} to {number + done - 1}, which "
                            f"look like rows; {as_text}, or to keep them as one row, "
                            f"{spell('quotes', True)}"
                        )
                    yield row
                    if done == len(held):
                        return
            except csv.Error as error:
                if self._options.quotes:
                    line = number - 1 + first + reader.line_num
                    cause = str(error).replace("\t", "\\t")
                    raise InputError(
                        f"a quote is out of place at or above line {line}: {cause}; {as_text}"
                    ) from None
                # Its quotes enclose no cell. As plain text, it must still be as wide as the rest.
                self.first_stray = self.first_stray or number + done
                yield self._plain(held[done])
                done += 1
            # What is done with is dropped, or quotes that keep reaching on would hold the file.
            if done > len(held) // 2:
                del held[:done]
                number, done = number + done, 0


def _filled(row: Row) -> Row:
    return [cell for cell in row if cell.strip()]


def _with_line_feeds(text: str) -> str:
    return io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)


def _split(text: str, separator: str) -> Block:
    """Without quotes, every line is a row and every separator parts two cells."""
    whole = pl.Series([_with_line_feeds(text).removesuffix("\n")])
    rows = whole.str.split("\n")[0].str.split(separator)
    cells = rows.explode().str.strip_chars_start(" ") if " " in text else rows.explode()
    return Block(cells, rows.list.len().to_numpy().astype(np.int64), np.arange(len(rows)))
