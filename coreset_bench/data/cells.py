"""A table whose cells are text: delimited files, worksheets, TSPLIB and ARFF."""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import polars as pl

from coreset_bench.data import checks, layout, matrix, preamble, totals
from coreset_bench.data.block import Block, Blocks, Row
from coreset_bench.data.clean import Clean
from coreset_bench.data.layout import AMOUNT, MISSING
from coreset_bench.data.options import ReadOptions
from coreset_bench.data.series import to_decimals, to_numbers
from coreset_bench.data.table import SAMPLE_ROWS, Chunk, NoRows, Roles, SourceTable, brief
from coreset_bench.errors import InputError
from coreset_bench.model import Floats, Mask
from coreset_bench.model.inputs import MAX_DIMENSIONS

Batches: TypeAlias = Generator[Block | Clean, None, None]

MAX_FOOTER = 100  # rows


class CellTable(SourceTable):
    separator = ""

    def __init__(
        self, blocks: Callable[[], Blocks], options: ReadOptions, row_names: bool = False
    ) -> None:
        """`blocks` gives every row after `skip_rows`, empty ones too.

        With `row_names`, the first row has no cell for the first column.
        """
        self._blocks, self._options = blocks, options
        self._notes: dict[str, None] = {}
        top, sample = self._find_table(row_names)
        self._first_number, self._first = int(top.numbers[0]), sample[0]
        width = len(self._first)
        self._cells = max(width, len(sample[min(1, len(sample) - 1)]))
        """More than the first row has, where each line below it ends in a separator."""
        while len(sample) > 2 and self._is_note(sample[-1]):
            sample.pop()  # A pass refuses these, once it can tell how many there are.
        top = top.part(0, len(sample))
        if (uneven := self._uneven(top)).any():
            raise self._uneven_refusal(top, int(uneven.argmax()))
        sample, header = [row[:width] for row in sample], options.header
        if header is None:
            cells = Block.of(sample)
            values = self._numbers(cells, range(width), self._has_commas(cells, range(width)))
            header = layout.has_header(sample, values)
        if header is None:
            raise checks.unclear_header(self._first_number, options)
        self._has_header, self._top = header, Block.of(sample[header:])
        self.first_row = self._first_number + header
        self.names = layout.unique_names(self._first if header else [""] * width)
        kinds = [
            layout.kind_of_text(name, [row[column] for row in sample[header:]])
            for column, name in enumerate(self.names)
        ]
        index = layout.index_columns(self._first) if header else []
        self.kinds, self.sampled = layout.without_index(kinds, index), len(self._top)

    @property
    def notes(self) -> list[str]:
        return list(self._notes)

    def shows_decimal_commas(self, columns: Sequence[int]) -> bool:
        return self._has_commas(self._top, columns)

    def sample(self, columns: Sequence[int]) -> Floats:
        return self._numbers(self._top, columns, self.shows_decimal_commas(columns))

    def sample_text(self, column: int) -> list[str]:
        return self._top.down([column]).to_list()

    def chunks(self, choice: Roles) -> Iterator[Chunk]:
        count, total = 0, totals.RunningTotal(len(choice.coordinates))
        for rows, first, is_last in self._rows(self._batches(choice), MAX_FOOTER + 1):
            if isinstance(rows, Clean):
                total.add(rows, first, rows.points)
                count += len(rows)
                yield rows.points, rows.weights
            elif block := rows.only(rows.numbers >= self.first_row):
                body = block.part(0, self._footer_start(block, choice)) if is_last else block
                points, weights = self._checked(body, choice)
                if not count:
                    totals.refuse_subtotals(body, points)
                count += len(body)
                total.add(body, first, points[: len(body) - is_last])
                if is_last:
                    self._refuse_footer(block, points, total, choice)
                yield points, weights
        if count and self._options.header is None and not self._has_header:
            checks.refuse_counts(self._first_number, self._first, count - 1, self._options)

    def frames(self) -> Iterator[pl.DataFrame]:
        for block in self._data():
            cells, n = block.down(range(len(self.names))), len(block)
            yield pl.DataFrame({name: cells.slice(at * n, n) for at, name in enumerate(self.names)})

    def _batches(self, choice: Roles) -> Batches:
        """The rows of `blocks`, of which some may have been read as numbers already."""
        return self._blocks()

    def _find_table(self, row_names: bool) -> tuple[Block, list[Row]]:
        """Its first rows as the file has them, and as cells under a complete header."""
        top = self._top_rows(0)
        sample = [top.row(at) for at in range(len(top))]
        if (width := len(sample[0])) > MAX_DIMENSIONS:
            raise InputError(f"there are {width:,} columns; up to {MAX_DIMENSIONS:,} can work")
        if matrix.is_triangle(top.widths.tolist()):
            raise InputError(matrix.TRIANGLE)
        if row_names:
            sample[0].insert(0, "")
        start, first = preamble.table_start(sample, top.numbers.tolist(), self._options)
        if start:
            skipped = f"{start} rows above the table, from" if start > 1 else "the row"
            text = (self.separator or " ").join(sample[0][: layout.extent(sample[0])]).strip()
            self._notes[f"Skipped {skipped} {brief(text)}"] = None
            top = self._top_rows(int(top.numbers[start]))
            sample = [top.row(at) for at in range(len(top))]
        return top, [first, *sample[1:]]

    def _top_rows(self, first: int) -> Block:
        top = Block.of([])
        with closing(self._cell_rows()) as blocks:
            for block in blocks:
                some = block.only(block.numbers >= first).part(0, SAMPLE_ROWS)
                if len(top := Block.joined([top, some])) >= SAMPLE_ROWS:
                    break
        if not top:
            raise NoRows("there are no rows")
        return top.part(0, SAMPLE_ROWS)

    def _rows(
        self, batches: Batches, tail: int
    ) -> Generator[tuple[Block | Clean, int, bool], None, None]:
        """Numbered from 1, with no empty row, and without the last `skip_last`.

        With each come its first number and whether it is the last, which is a block of at least
        `tail` rows, if there are as many.
        """
        start, skip_last = self._options.skip_rows + 1, self._options.skip_last or 0
        held: deque[tuple[Block | Clean, int]] = deque()
        count = 0
        with closing(batches):
            for rows in batches:
                held.append((_numbered(rows, start) if isinstance(rows, Block) else rows, start))
                start, count = start + len(rows), count + len(held[-1][0])
                while held and count - len(held[0][0]) >= skip_last + tail:
                    count -= len(held[0][0])
                    yield *held.popleft(), False
        if held:
            cells = [r if isinstance(r, Block) else _numbered(r.cells(), at) for r, at in held]
            yield Block.joined(cells).part(0, max(0, count - skip_last)), held[0][1], True

    def _cell_rows(self) -> Blocks:
        with closing(self._rows(self._blocks(), 0)) as batches:
            yield from (rows for rows, _, _ in batches if isinstance(rows, Block))

    def _data(self) -> Iterator[Block]:
        for block in self._cell_rows():
            if data := block.only(block.numbers >= self.first_row):
                if (uneven := self._uneven(data)).any():
                    raise self._uneven_refusal(data, int(uneven.argmax()))
                yield data

    def _checked(self, block: Block, choice: Roles, hint: str = "") -> tuple[Floats, Floats | None]:
        """Points and weights. A `hint` replaces the usual one."""
        if (uneven := self._uneven(block)).any():
            raise self._uneven_refusal(block, int(uneven.argmax()), hint)
        d, values = len(choice.coordinates), self._numbers(block, choice.used, choice.decimal_comma)
        points, weights = values[:, :d], None if choice.weight is None else values[:, d]
        if bad := checks.first_unusable(points, weights):
            number, row, column = block.numbers[bad[0]], block.row(bad[0]), choice.used[bad[1]]
            hint = hint or self._hint(number, row, column, choice)
            raise checks.unusable(number, self.names[column], row[column], bad[1] == d, hint)
        if others := choice.presumed_text:
            late = np.argwhere(np.isfinite(self._numbers(block, others, choice.decimal_comma)))
            for at, column in late[:1]:
                name = self.names[others[column]]
                raise checks.late_numbers(block.numbers[at], name, self._options)
        return points, weights

    def _is_note(self, row: Row) -> bool:
        """It is no whole row, and could not be a point that a separator has broken."""
        if len(row) == self._cells:
            return False
        return len(row) < self._cells or sum(map(layout.is_number, row)) < 2

    def _footer_start(self, block: Block, choice: Roles) -> int:
        """Where the notes and labelled totals at the end begin."""
        if self._options.skip_last != 0:
            for at in range(len(block), max(0, len(block) - MAX_FOOTER - 1), -1):
                row = block.row(at - 1)
                if totals.has_label(row) or self._is_note(row):
                    continue
                if any(AMOUNT.match(row[column]) for column in choice.coordinates):
                    return at
        return len(block)

    def _refuse_footer(
        self, block: Block, points: Floats, total: totals.RunningTotal, choice: Roles
    ) -> None:
        """`points` are the block's down to its footer, and `total` adds up all but the last."""
        options, start = self._options, len(points)
        if options.skip_last != 0 and total.equals(points[-1]):
            if self._passes_for_point(block.row(start - 1), points):
                number = block.numbers[start - 1]
                self._notes[f"Kept row {number:,} as a point, though it adds up the others"] = None
            else:
                start -= 1
        if not (footer := block.part(start, len(block))):
            return
        first, last = footer.numbers[[0, -1]]
        skip = options.spell("skip_last", (options.skip_last or 0) + len(footer))
        keep = "" if options.skip_last else f", or keep it with {options.spell('skip_last', 0)}"
        if first == last:
            self._checked(footer, choice, f"if it is a note or totals row, use {skip}")
            raise InputError(
                f"the last row, {last}, looks like a totals row; leave it out with {skip}{keep}"
            )
        self._checked(footer, choice, f"if rows {first} to {last} are notes or totals, use {skip}")
        raise InputError(
            f"the last rows, {first} to {last}, look like totals rows; leave them out with "
            f"{skip}{keep.replace(' it ', ' them ')}"
        )

    def _passes_for_point(self, row: Row, points: Floats) -> bool:
        """The last row has a name, and does not stand out, as a total in any language would."""
        named = any(kind == "text" and row[at].strip() for at, kind in enumerate(self.kinds))
        return named and bool((abs(points[-1]) <= abs(points[:-1]).max(axis=0, initial=0)).all())

    def _uneven(self, block: Block) -> Mask:
        """A row that is longer than the first could have had its cells shifted."""
        width, odd = len(self._first), block.widths != self._cells
        if self._cells > width:
            odd |= block.rows_with(block.filled & (block.columns >= width))
        return np.asarray(odd & (block.numbers != self._first_number))

    def _uneven_refusal(self, block: Block, at: int, fix: str = "") -> InputError:
        row, spell = block.row(at), self._options.spell
        filled = [cell for cell in row if cell.strip()]
        if any(map(layout.LINE_END.search, row)):
            fix = f"quotes join lines in it; if they are plain text, use {spell('quotes', False)}"
        elif self.separator == "\t" and len(" ".join(row).split()) == len(filled) == self._cells:
            fix = f"if a run of tabs is one separator, use {spell('separator', 'space')}"
        elif len(row) < self._cells:
            fix = fix or "give it every cell, or delete it"
        else:
            fix = fix or "a cell that holds the separator, as a decimal comma may, needs quotes"
        cells = f"{len(row)} cell{'s' * (len(row) > 1)}"
        return InputError(f"row {block.numbers[at]} has {cells}, unlike the rows above it; {fix}")

    def _has_commas(self, block: Block, columns: Sequence[int]) -> bool:
        """Between semicolons, a number's comma is its decimal mark, unless it parts thousands."""
        if self.separator != ";" or self._options.decimal_comma:
            return False
        cells = block.down(columns)
        commas = cells.filter(cells.str.contains(",", literal=True))
        return to_decimals(commas, told=False).count() > 0

    def _numbers(self, block: Block, columns: Sequence[int], commas: bool) -> Floats:
        cells, told = block.down(columns), self._options.decimal_comma
        values = to_decimals(cells, told) if told or commas else to_numbers(cells)
        return values.to_numpy().reshape(len(columns), len(block)).T

    def _hint(self, number: int, row: Row, column: int, choice: Roles) -> str:
        cell, options = row[column], self._options
        if totals.has_label(row):
            return "if this is a totals row, delete it"
        if number == self._first_number + 1 and not any(map(AMOUNT.match, row)):
            return "if this is a row of units or notes, delete it"
        if choice.decimal_comma and layout.is_number(cell) and "." in cell:
            return "other numbers have decimal commas, so none may hold a point"
        if spelling := layout.spelling_hint(cell, options):
            return spelling
        if options.columns is None and not (column == choice.weight or MISSING.fullmatch(cell)):
            return (
                "that is not a plain number; if the column is no coordinate, "
                f"name those that are with {options.spell('columns', ['A', 'B'])}"
            )
        return ""


def _numbered(block: Block, start: int) -> Block:
    block = replace(block, numbers=np.arange(start, start + len(block)))
    return block.only(block.rows_with(block.filled))
