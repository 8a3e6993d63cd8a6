"""The options that the commands share for a user's file."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click

from coreset_bench import defaults
from coreset_bench.cli.plugin_option import param_option, plugin_option
from coreset_bench.errors import InputError

Command = TypeVar("Command", bound=Callable[..., Any])

OUTPUT = click.Path(path_type=Path)


class NamesPlugins(click.Option):
    """Its help lists the installed plugins, which are loaded only when it is shown."""

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        from coreset_bench.registry import load_registry

        registry = load_registry()
        names = {shelf.kind: ", ".join(shelf.entries) for shelf in registry.shelves.values()}
        flags, text = super().get_help_record(ctx) or ("", "")
        return flags, text.format(**names, scaled=registry.scaled_space())


naming_option = partial(click.option, cls=NamesPlugins, metavar="NAME")


def _one_file(context: click.Context, parameter: click.Parameter, names: tuple[str, ...]) -> str:
    if len(names) > 1:
        raise InputError(
            f"give one file, not {names[0]!r} and {names[1]!r}; to join several, "
            "put a glob in quotes, as in 'parts/*.parquet'"
        )
    return names[0]


COLUMNS = [
    click.option(
        "--columns",
        metavar="A,B",
        help="The coordinates: names, or positions and ranges from 1, as in 2-5. In a list of "
        "distances: the row, the site and the distance.",
    ),
    naming_option(
        "--weight",
        metavar="COLUMN",
        help="How many copies a row counts as; with --space {scaled}, a factor on its distance.",
    ),
]
READING = [
    click.option("--skip-rows", default="0", metavar="N", help="Skip this many lines at the top."),
    click.option(
        "--skip-last", metavar="N", help="Skip this many rows at the end, such as totals."
    ),
    click.option("--header/--no-header", default=None, help="Whether the first row holds names."),
    click.option("--separator", metavar="CHAR", help="Between cells: a character, tab or space."),
    click.option("--quotes/--no-quotes", default=None, help="Whether quotes enclose cells."),
    click.option("--decimal-comma", is_flag=True, help="Numbers are written as 1,5."),
    click.option("--encoding", default="utf-8", show_default=True, metavar="NAME"),
    click.option("--sheet", metavar="NAME", help="The worksheet, by name or position."),
    click.option(
        "--layout",
        metavar="FORM",
        help="Of a matrix of distances: wide (a column for each site) or long (a line a pair).",
    ),
    click.option(
        "--zero-diagonal/--no-zero-diagonal",
        default=None,
        help="Whether a row is at 0 from the site of its own name, if the matrix does not say.",
    ),
    click.option(
        "--exact-names", is_flag=True, help="In a list of pairs, Ab and AB are different places."
    ),
]
ROWS = [
    click.option(
        "--rows",
        metavar="FILE",
        help="In a matrix or a graph: the rows to be served, by name, with any --weight column.",
    ),
    click.option("--rows-columns", metavar="NAME", help="The column of their names."),
]
SITES = [
    click.option("--sites", metavar="FILE", help="The only places where a centre may stand."),
    click.option("--sites-columns", metavar="A,B", help="Their coordinates or names."),
]
DIRECTED = click.option(
    "--directed", is_flag=True, default=None, help="A graph's edges lead one way only."
)
FILE = click.argument("file", nargs=-1, required=True, metavar="FILE", callback=_one_file)
_OPTIONS = [
    FILE,
    naming_option("--space", default=defaults.SPACE, show_default=True, help="One of {space}."),
    naming_option("--objective", help="One of {objective}.  [default: the algorithm's own]"),
    *COLUMNS,
    click.option(
        "--gamma",
        default="1",
        metavar="SHARE",
        help="Count only the closest share: 0.95 gives up 5%.",
    ),
    click.option("--slack", default="0", metavar="SHARE", help="Leave out this much of gamma too."),
    click.option(
        "--centers",
        default="free",
        show_default=True,
        metavar="WHERE",
        help="free (anywhere) or points (only at rows of the file).",
    ),
    naming_option("--base", help="What --space {scaled} multiplies; `list` shows the default."),
    click.option("--z", metavar="POWER", help="The objective's power, if it has one."),
    click.option("--j", metavar="N", help="The dimension of a space's centres, if it has one."),
    click.option("--rough", metavar="NAME", help="The algorithm whose centres a summary rests on."),
    click.option("--size", metavar="ROWS", help="The algorithm's size, if it has one."),
    click.option("--eps", metavar="NUMBER", help="The algorithm's ε, if it has one."),
    param_option,
    click.option("--seed", default="0", metavar="N", show_default=True),
    plugin_option,
    click.option("--json", "as_json", is_flag=True, help="Print the result as JSON."),
    *READING,
]


def with_options(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


file_options = with_options(*_OPTIONS)
