"""`coreset-bench solve`."""

import sys
from typing import Any

import click

from coreset_bench import defaults
from coreset_bench.cli.file_options import DIRECTED, OUTPUT, ROWS, SITES, file_options, with_options


@click.command(short_help="Find k centres for the rows of your file.")
@click.option("-k", metavar="K", help="How many centres; 2..20 gives the cost for each number.")
@click.option(
    "--radius",
    metavar="R",
    help="Alone: the fewest centres that cover within R. With -k: the most weight within R.",
)
@with_options(*SITES, *ROWS, DIRECTED)
@click.option("--fixed", metavar="FILE", help="Centres that exist already; k more are added.")
@click.option("--fixed-columns", metavar="A,B", help="Their coordinates or names.")
@click.option(
    "--out",
    type=OUTPUT,
    metavar="FILE",
    help="Write the rows with their centre, distance and outlier flag: .csv, .xlsx, .parquet "
    "or .geojson.",
)
@click.option(
    "--centers-out",
    type=OUTPUT,
    metavar="FILE",
    help="Write the centres, with their own rows' cells and their loads, in the same formats.",
)
@click.option("--plot", type=OUTPUT, metavar="FILE", help="Draw the answer: .svg, .pdf or .png.")
@click.option(
    "--witness", is_flag=True, help="In that picture, mark the rows that prove the bound."
)
@click.option(
    "--certificate",
    type=OUTPUT,
    metavar="FILE",
    help="Write the proof of the lower bound, as .npz, for `verify` to check.",
)
@click.option(
    "--time-limit", default="10", show_default=True, metavar="SECONDS", help="For each k."
)
@click.option("--algorithm", default=defaults.SOLVER, show_default=True, metavar="NAME")
@file_options
def solve(**given: Any) -> None:
    """Find k centres for the rows of FILE, and say how far from optimal they can be.

    FILE is text, xlsx, Parquet, Arrow, JSON Lines, GeoJSON, .npy, ARFF or TSPLIB, or a quoted glob
    of them. In a space that takes distances, it is a matrix or a list of edges.
    Ctrl-C during the search keeps the best answer so far.
    """
    from coreset_bench.cli.file_request import Request
    from coreset_bench.cli.solving import Question, answer

    question = Question.parse(given)
    text, interrupted = answer(Request("solve", given, question.time_limit), question)
    click.echo(text)
    sys.exit(130 if interrupted else 0)
