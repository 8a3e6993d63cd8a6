"""`coreset-bench reduce`."""

from pathlib import Path
from typing import Any

import click

from coreset_bench import defaults
from coreset_bench.cli.file_options import OUTPUT, file_options
from coreset_bench.errors import InputError


@click.command(short_help="Summarise your file in a few weighted rows.")
@click.option("-k", metavar="K", help="How many centres the summary is for.")
@click.option(
    "--radius", metavar="R", help="Instead of -k: drop rows within R of one that is kept."
)
@click.option(
    "--out",
    type=OUTPUT,
    metavar="FILE",
    help="Write the chosen rows with their number and weight: .csv, .xlsx, .parquet or .geojson.",
)
@click.option(
    "--algorithm",
    metavar="NAME",
    help=f"[default: {defaults.REDUCER}, or {defaults.COVERER} with --radius]",
)
@click.option("--scheduler", metavar="ADDRESS", help="Summarise the parts on this Dask scheduler.")
@file_options
def reduce(
    k: str | None, radius: str | None, out: Path | None, scheduler: str | None, **given: Any
) -> None:
    """Choose a few weighted rows of FILE, on which k centres cost about what they do on all.

    FILE is text, xlsx, Parquet, Arrow, JSON Lines, GeoJSON, .npy, ARFF or TSPLIB, or a quoted glob
    of them. It is read in chunks, so it may be larger than memory. --size sets how many rows.
    """
    from coreset_bench.cli.file_request import Request
    from coreset_bench.cli.reducing import summarise

    if (k is None) == (radius is None):
        raise InputError("give either -k, the number of centres, or --radius")
    given["algorithm"] = given["algorithm"] or (defaults.REDUCER if k else defaults.COVERER)
    click.echo(summarise(Request("reduce", given), k, radius, out, scheduler))
