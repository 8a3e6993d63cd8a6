"""`coreset-bench report`."""

from pathlib import Path

import click

FORMATS = ("svg", "pdf", "png", "tex", "md", "csv")


@click.command(short_help="Rebuild a report, export its tables, or compare runs.")
@click.argument(
    "folders", metavar="DIR...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The page.  [default: DIR/report.html; for several folders, comparison.html; "
    "with a filter, selection.html]",
)
@click.option(
    "--export",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write each figure and table into this folder, instead of the page.",
)
@click.option(
    "--format",
    "formats",
    type=click.Choice(FORMATS, case_sensitive=False),
    multiple=True,
    help="Export only this format; repeat for more.  [default: all]",
)
@click.option(
    "--measure",
    "measures",
    multiple=True,
    metavar="NAME",
    help="Export only a paper's table and figure of this column, such as error; repeat for more.",
)
@click.option(
    "--dpi", type=click.IntRange(36, 600), default=200, show_default=True, help="Of PNG files."
)
@click.option("--dataset", multiple=True, help="Keep only this data set; repeat for more.")
@click.option("--space", multiple=True, help="Keep only this space; repeat for more.")
@click.option("-k", type=int, multiple=True, help="Keep only this k; repeat for more.")
@click.option("--algorithm", multiple=True, help="Keep only this algorithm; repeat for more.")
def report(
    folders: tuple[Path, ...],
    out: Path | None,
    export: Path | None,
    formats: tuple[str, ...],
    measures: tuple[str, ...],
    dpi: int,
    **filters: tuple[object, ...],
) -> None:
    """Rebuild a run's report from its stored results, or compare several runs."""
    from coreset_bench.cli.render import progress
    from coreset_bench.report.export import Export
    from coreset_bench.report.page import write_page
    from coreset_bench.report.study import load_study

    if (formats or measures) and not export:
        raise click.UsageError(f"--{'format' if formats else 'measure'} needs --export FOLDER")
    study = load_study(folders).only(**filters)
    if out or not export:
        # A part of the results never takes the place of a run's whole report.
        click.echo(write_page(study, out or ("selection.html" if any(filters.values()) else None)))
    if export:
        files = Export(study, formats, measures)
        with progress() as show:
            for done, name in enumerate(files.write(export, dpi), 1):
                show(f"Wrote {name}", done, len(files))
        click.echo(export)
