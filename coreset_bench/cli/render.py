"""What every command draws in the terminal: tables, and progress on standard error."""

import io
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from coreset_bench.wording import printable

WIDTH = 100
LOG_SECONDS = 2.0


def table(columns: Sequence[tuple[str, Sequence[str]]], names_first: bool = False) -> list[str]:
    """Figures to the right, and never cut. With `names_first`, that column wraps to fit.

    A column with no heading is a bar, and starts at the left.
    """
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    texts = [[Text(printable(cell)) for cell in (name, *cells)] for name, cells in columns]
    widths = [max(cell.cell_len for cell in column) for column in texts]
    if names_first:
        widths[0] = min(widths[0], max(24, WIDTH - sum(widths[1:]) - 2 * len(widths)))
    grid = Table(box=None, padding=(0, 0, 0, 2))
    for at, column in enumerate(texts):
        named = (names_first and at == 0) or not columns[at][0]
        grid.add_column(
            column[0], justify="left" if named else "right", width=widths[at], overflow="fold"
        )
    for row in zip(*(column[1:] for column in texts), strict=True):
        grid.add_row(*row)
    text = io.StringIO()
    Console(file=text, width=sum(widths) + 2 * len(widths), color_system=None).print(grid)
    return [line.rstrip() for line in text.getvalue().splitlines()]


@contextmanager
def progress(animated: bool = True) -> Iterator[Callable[..., None]]:
    """`show(text, done, total)`: a bar on a terminal; elsewhere a line now and then."""
    if animated and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

        columns = BarColumn(10), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
        with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task("Starting", total=None)
            yield lambda text, done=0, total=None: bar.update(
                task, description=text, completed=done, total=total
            )
        return
    start = time.monotonic()
    due = start + LOG_SECONDS

    def log(text: str, done: int = 0, total: int | None = None) -> None:
        nonlocal due
        if (now := time.monotonic()) >= due:
            due = now + max(LOG_SECONDS, (now - start) / 10)
            print(text, file=sys.stderr, flush=True)

    yield log
