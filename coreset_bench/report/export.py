"""A report's figures and tables, each as a file."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from coreset_bench.data.writing import save
from coreset_bench.errors import InputError
from coreset_bench.report.contents import FIGURE_SECTIONS, Contents
from coreset_bench.report.figures.figure import FIGURE_FORMATS, Figure
from coreset_bench.report.figures.panels import paper_figures
from coreset_bench.report.paper import chosen_comparison, paper_table
from coreset_bench.report.study import Study
from coreset_bench.report.table_formats import TABLE_FORMATS, markdown_text

MAX_FIGURES = 2000


class Export:
    def __init__(
        self, study: Study, formats: Sequence[str] = (), measures: Sequence[str] = ()
    ) -> None:
        """With `measures`, only a paper's table and figures of each."""
        formats = formats or [*TABLE_FORMATS, *FIGURE_FORMATS]
        self.table_formats = [kind for kind in TABLE_FORMATS if kind in formats]
        self.figure_formats = [kind for kind in FIGURE_FORMATS if kind in formats]
        figures: Iterable[Figure]
        if measures:
            chosen = [chosen_comparison(study, name) for name in dict.fromkeys(measures)]
            self.tables = [paper_table(study, each) for each in chosen]
            figures = (figure for each in chosen for figure in paper_figures(study, each))
        else:
            self.tables = (contents := Contents(study)).tables()
            figures = _every_figure(contents)
        self.figures = _named(figures) if self.figure_formats else {}

    def __len__(self) -> int:
        return len(self.tables) + len(self.figures)

    def write(self, folder: Path, dpi: int = 200) -> Iterator[str]:
        """Yields the name of each table and figure once its files are there."""
        for table in self.tables:
            for kind in self.table_formats:
                save(
                    folder / "tables" / f"{table.name}.{kind}", TABLE_FORMATS[kind](table).encode()
                )
            yield table.name
        if self.figures:
            captions = (f"- `{name}`: {_caption(each)}\n" for name, each in self.figures.items())
            save(folder / "figures" / "captions.md", "".join(captions).encode())
        for name, figure in self.figures.items():
            paths = (folder / "figures" / f"{name}.{kind}" for kind in self.figure_formats)
            figure.save(*paths, dpi=dpi)
            yield name


def _caption(figure: Figure) -> str:
    about = f"{figure.title}; {figure.subtitle}. " * figure.is_titled
    return markdown_text(about + figure.caption)


def _every_figure(contents: Contents) -> Iterator[Figure]:
    yield from contents.paper_figures()
    for problem in contents.study.problems.iter_rows(named=True):
        for section in FIGURE_SECTIONS:
            yield from contents.figures(section, problem, still=True)


def _named(figures: Iterable[Figure]) -> dict[str, Figure]:
    distinct = {}
    for figure in figures:
        distinct[figure.title, figure.subtitle] = figure
        if len(distinct) > MAX_FIGURES:
            raise InputError(
                f"this would export over {MAX_FIGURES:,} figures; choose some with --dataset, "
                "--space, -k or --algorithm, or only tables with --format"
            )
    named: dict[str, Figure] = {}
    for figure in distinct.values():
        named[f"{figure.name}_{len(named)}" if figure.name in named else figure.name] = figure
    return named
