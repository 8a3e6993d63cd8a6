"""`coreset-bench assign`."""

from typing import Any

import click

from coreset_bench import defaults
from coreset_bench.cli.file_options import (
    COLUMNS,
    DIRECTED,
    FILE,
    OUTPUT,
    READING,
    ROWS,
    naming_option,
    with_options,
)
from coreset_bench.cli.plugin_option import param_option, plugin_option


@click.command(short_help="Label each row of your file with its nearest centre.")
@FILE
@click.option("--to", required=True, metavar="FILE", help="The centres, as --centers-out has them.")
@click.option("--to-columns", metavar="A,B", help="Their coordinates or names.")
@click.option(
    "--out",
    type=OUTPUT,
    metavar="FILE",
    help="Write the rows with their centre and distance: .csv, .xlsx, .parquet or .geojson.",
)
@naming_option(
    "--space", help=f"One of {{space}}.  [default: the centres' own, or else {defaults.SPACE}]"
)
@param_option
@plugin_option
@click.option("--json", "as_json", is_flag=True, help="Print the labels and distances as JSON.")
@with_options(*COLUMNS, *ROWS, DIRECTED, *READING)
def assign(**given: Any) -> None:
    """Find the nearest of the given centres to each row of FILE."""
    from coreset_bench.cli.assigning import assigned

    click.echo(assigned(given))
